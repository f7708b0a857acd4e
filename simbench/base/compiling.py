"""The one way in which a loop is compiled."""

from collections.abc import Callable
from typing import Any


def compiled(function: Callable[..., Any], *signatures: str, **options: Any) -> Any:
    """`numba.njit`, cached once per installation, or compiled in each process if no folder can be written.

    With signatures it compiles now, and else at the first call.
    """
    import numba

    try:
        return numba.njit(list(signatures) or None, cache=True, **options)(function)
    except RuntimeError, OSError:  # numba found no folder for its cache, or that one is full
        return numba.njit(list(signatures) or None, **options)(function)
