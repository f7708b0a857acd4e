"""The one error that users see, and help in wording it."""

import difflib
import importlib
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from simbench.base.terminal import harmless


class SimbenchError(ValueError):
    """A fault in the input. The message says where, what and what to do; the command shows it without a traceback."""

    def __str__(self) -> str:
        return harmless(super().__str__())


class DataError(SimbenchError):
    """A fault in the data. Its message names the place, so the part of the spec that came across it is not added."""


def suggest(name: str, known: Iterable[str]) -> str:
    """Give " Did you mean X?" for the known name nearest to `name`, or "" if none is near."""
    by_lower = {candidate.lower(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.lower()[:100], by_lower, n=1, cutoff=0.5)
    return f" Did you mean {by_lower[nearest[0]]}?" if nearest else ""


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Word the complaint about a name that is not among the known ones."""
    names = list(known)
    listed = ", ".join(names[:20]) + (f" and {len(names) - 20} more" if len(names) > 20 else "")
    return f'unknown {what} "{name}".{suggest(name, names)} There are: {listed or "none"}.'


def describe(error: BaseException) -> str:
    """Our own errors speak for themselves; a stranger's needs its type."""
    return str(error) if isinstance(error, SimbenchError) else harmless(f"{type(error).__name__}: {error}")


@contextmanager
def located(where: str) -> Iterator[None]:
    """Turn whatever goes wrong inside, in a plugin too, into an error that starts with `where`."""
    try:
        yield
    except DataError:
        raise
    except (Exception, SystemExit) as error:
        raise SimbenchError(f"{where}: {describe(error)}") from error


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with an optional extra, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        if wanted := os.environ.get("SIMBENCH_WANTED_EXTRAS"):  # try.py installs what this file lists
            Path(wanted).write_text(extra)
        raise SimbenchError(
            f"this needs the `{extra}` extra ({error}). "
            f'In the simbench folder, run: {sys.executable} -m pip install ".[{extra}]"'
        ) from error
