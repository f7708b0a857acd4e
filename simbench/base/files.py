"""Writing files so that no crash, full disk or second run damages what was there."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from simbench.base.errors import SimbenchError


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a sibling of `path` to write, and move it into place once it is whole.

    `durable` waits for the disk first, which a cache entry that can be made again need not do.
    """
    partial = path.with_name(f".{uuid.uuid4().hex}.partial{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            if durable:
                with partial.open("r+b") as file:
                    os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise SimbenchError(f"{path}: cannot write it ({error.strerror or error}). Nothing was overwritten.") from error


def cache_folder(name: str) -> Path:
    """A folder in the user's cache (or below `SIMBENCH_CACHE`), for what outlives one study. It may not exist yet."""
    import platformdirs

    return Path(os.environ.get("SIMBENCH_CACHE") or platformdirs.user_cache_dir("simbench-triplets")) / name
