"""Text as people save and type it."""

from pathlib import Path

from simbench.base.errors import SimbenchError

# An open choice misreads short Western files as Baltic or Chinese code pages.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_text(path: Path) -> str:
    """Read a text file saved as UTF-8, UTF-16, UTF-32 or Windows-1252, with or without a byte-order mark."""
    import charset_normalizer

    try:
        match = charset_normalizer.from_path(path, cp_isolation=ENCODINGS, threshold=1.0).best()
    except OSError as error:
        raise SimbenchError(f"{path}: cannot read it ({error.strerror}).") from error
    if match is None:
        raise SimbenchError(f"{path}: this is not text in a known encoding. Save it as UTF-8.")
    return str(match)
