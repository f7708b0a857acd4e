"""The version of the files that outlive a release: cubes and models."""

from simbench.base.errors import SimbenchError

FORMAT_VERSION = 1


def check_version(found: object, what: str) -> None:
    """Refuse a cube or model that a later release wrote."""
    if found != FORMAT_VERSION:
        raise SimbenchError(
            f"{what} has format version {found}, and this simbench reads version {FORMAT_VERSION}. Upgrade simbench."
        )
