"""The version of the files that outlive a release: cubes and models."""

from simbench.base.errors import SimbenchError

FORMAT_VERSION = 2


def check_version(found: object, what: str) -> None:
    """Refuse a cube or model that a later release wrote."""
    if found not in range(1, FORMAT_VERSION + 1):
        raise SimbenchError(
            f"{what} has format version {found}, and this simbench reads up to {FORMAT_VERSION}. Upgrade simbench."
        )
