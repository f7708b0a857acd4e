"""Content hashes, for cache keys and seeds."""

import hashlib
import json
from pathlib import Path
from typing import Any

from simbench.base.errors import SimbenchError


def digest(*parts: Any) -> str:
    """Hash bytes, arrays and whatever JSON can hold, nested in any way."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_plain).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    """Hash a file's content, however large."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise SimbenchError(f"{path}: cannot read it ({error.strerror}).") from error


def seed_from(*parts: Any) -> int:
    """A seed that depends on nothing but these parts."""
    return int(digest(*parts), 16)


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    if isinstance(value, set | frozenset):
        return sorted(map(digest, value))
    if hasattr(value, "tobytes"):
        return [str(value.dtype), value.shape, value.tobytes()]
    return repr(value)
