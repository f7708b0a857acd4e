"""A Python caller's values as the plain data that a spec file would hold."""

import json
import os
from collections.abc import Mapping
from typing import Any

from simbench.base.errors import SimbenchError

FRAME = "\0frame"


def is_frame(value: Any) -> bool:
    """Whether it is a pandas data frame, without importing pandas."""
    return hasattr(value, "columns") and hasattr(value, "iloc")


def plain(spec: Mapping[str, Any]) -> Any:
    """With arrays, NumPy numbers and paths as lists, numbers and text. Data frames stay, in place of files."""
    frames: list[Any] = []

    def convert(value: Any) -> Any:
        if is_frame(value):
            frames.append(value)
            return {FRAME: len(frames) - 1}
        if hasattr(value, "tolist"):
            return value.tolist()
        if isinstance(value, Mapping | range):
            return dict(value) if isinstance(value, Mapping) else list(value)
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        raise SimbenchError(f'a spec holds only data, not {value!r:.60}. Name a function as "file.py:function".')

    text = json.dumps(spec, default=convert)
    return json.loads(text, object_hook=lambda table: frames[table[FRAME]] if FRAME in table else table)


def as_written(value: Any) -> str:
    """What a resolved spec says for a value that JSON cannot hold. A data frame's cells stay out of it."""
    return f"a data frame of {len(value)} rows" if is_frame(value) else repr(value)
