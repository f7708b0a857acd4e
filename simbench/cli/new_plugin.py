"""`simbench new-plugin NAME`."""

from pathlib import Path


def new_plugin(name: str, /, *, out: Path | None = None) -> None:
    """Write an installable package with a working learner, its test and a spec.

    Parameters
    ----------
    name
        The learner's name in specs, such as my-learner.
    out
        The package's folder. By default a new one of that name.
    """
    from simbench.authoring.scaffold import write_package

    folder = write_package(name, out)
    print(f"Wrote {folder}. Next:\n  pip install -e {folder.absolute()}\n  simbench {folder / 'example.toml'}")
    print("Then see where it stands on the public benchmark:")
    print(f"  simbench public --algorithm {name.removeprefix('simbench-')}")
