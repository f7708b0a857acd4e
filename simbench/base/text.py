"""Text as people save and type it."""

from pathlib import Path

from simbench.base.errors import SimbenchError


def read_text(path: Path) -> str:
    """Read a text file saved as UTF-8, as Windows-1252, or as UTF-16 or UTF-32 with a byte-order mark."""
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise SimbenchError(f"{path}: cannot read it ({error.strerror}).") from error


def decode(data: bytes) -> str:
    """Bytes as text. Whatever is valid UTF-8 is read as UTF-8."""
    from bs4 import UnicodeDammit

    return (data and UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup) or ""
