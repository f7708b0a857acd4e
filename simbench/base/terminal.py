"""The one way out to the terminal. Users' text stays text there, and no fault in printing stops the work."""

import codecs
import errno
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from rich.progress import Progress

COLOUR = re.compile(r"\x1b\[[\d;]*m")
# A carriage return that starts or ends a line hides nothing, and is how a plugin redraws a counter.
CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]|(?<=.)\r(?=.)")
SPELLED = dict(zip("−–‘’“”×", "--''\"\"x", strict=True)) | {"±": "+/-", "ρ": "rho", "τ": "tau", "→": "->", "…": "..."}
READER_LEFT = (errno.EPIPE, errno.EINVAL, errno.EIO)  # a closed pipe, the same on Windows, and a closed terminal


def harmless(text: str) -> str:
    """Without colours, and with every other character that a terminal would obey written as its escape."""
    return CONTROL.sub(lambda found: ascii(found[0])[1:-1], COLOUR.sub("", text))


def _spell(error: Any) -> tuple[str, int]:
    lacking = error.object[error.start : error.end]
    return "".join(SPELLED.get(character) or ascii(character)[1:-1] for character in lacking), error.end


codecs.register_error("simbench.spell", _spell)


class Guarded:
    """A stream that takes any text. Once a write has failed, it discards the rest and keeps the `fault`."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.fault: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def isatty(self) -> bool:
        """No library should try to draw here. Our own bars go through `progress_bar`."""
        return False

    def write(self, text: str) -> int:
        encoding = getattr(self.stream, "encoding", None) or "utf-8"
        with self._surviving():
            self.stream.write(harmless(text).encode(encoding, "simbench.spell").decode(encoding))
        return len(text)

    def write_utf8(self, text: str) -> None:
        """For a file format that is UTF-8 whatever the terminal's encoding."""
        with self._surviving():
            self.stream.flush()
            self.stream.buffer.write(harmless(text).encode(errors="backslashreplace"))

    def writelines(self, lines: Any) -> None:
        self.write("".join(lines))

    def flush(self) -> None:
        with self._surviving():
            self.stream.flush()

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.fault = None if error.errno in READER_LEFT else error
            with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self.stream.fileno())  # Python flushes once more when it exits


@contextmanager
def guarded() -> Iterator[Guarded]:
    """Send all that is printed inside through `Guarded`: ours, a plugin's, and warnings. Yields standard output."""
    before = sys.stdout, sys.stderr
    with open(os.devnull, "w", encoding="utf-8") as nowhere:  # noqa: PTH123
        out, err = (Guarded(stream or nowhere) for stream in before)
        sys.stdout, sys.stderr = out, err
        try:
            yield out
        finally:
            out.flush()
            err.flush()
            sys.stdout, sys.stderr = before


def progress_bar(*columns: Any, shown: bool = True) -> Progress:
    """A bar on standard error, disabled in a log. It is not guarded, so pass users' text through `harmless`."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    if isinstance(sys.stderr, Guarded) and sys.stderr.stream.isatty():
        sys.stderr.reconfigure(errors="simbench.spell")
        console = Console(file=sys.stderr.stream)
    return Progress(
        *columns,
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not (shown and (console.is_terminal or console.is_jupyter)),
        redirect_stdout=False,  # or what is printed meanwhile would pass by the guard
        redirect_stderr=False,
    )
