"""The program `simbench`, and `python -m simbench`."""

import gc

from simbench.cli import main


def program() -> int:
    """Most of what a command allocates is its libraries, in which looking for garbage takes a sixth of a short run."""
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    raise SystemExit(program())
