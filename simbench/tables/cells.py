"""Single cells: names as people type them, and lists as programs write them."""

import ast
import html
import json
import re
import unicodedata
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

LIST_SEPARATOR = re.compile(r"[;|,]")
MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>")
SOURCE = re.compile(r"""\bsrc\s*=\s*["']?([^"'>\s][^"'>]*?)(?:["'>]|\s+\w+=)""")
BRACKETS = ("[]", "()", "{}")
LONGEST_LITERAL = 100_000


def folded(text: str) -> str:
    """A name without what varies as people type it: letter case, spacing, Unicode forms and a final full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def shown(value: Any) -> str:
    """A Python value as a cell's text. A list is written so that `listed` gives it back."""
    if isinstance(value, str):
        return value.strip()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or (isinstance(value, float) and value != value):
        return ""
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    if isinstance(value, set | frozenset):
        value = sorted(map(shown, value))
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str) if value else ""
    return str(value)


def enclosed(text: str) -> list[str] | None:
    """The entries of a list in brackets, as JSON, Python or NumPy write it, or what a piece of HTML shows or plays."""
    if text[:1] + text[-1:] not in BRACKETS or len(text) > LONGEST_LITERAL:
        if "<" in text and MARKUP.search(text):
            return [html.unescape(source) for source in SOURCE.findall(text)] or [_without_markup(text)]
        return None
    if not re.search(r"""['"] +['"]""", text):  # Python would join NumPy's ['a' 'b'] into one text
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return _entries(parse(text))
    inner = text[1:-1]
    quoted = [double or single for double, single in re.findall(r'"([^"]*)"|\'([^\']*)\'', inner)]
    return quoted or [part.strip() for part in (inner.split(",") if "," in inner else inner.split())]


def listed(text: str, separator: re.Pattern[str] = LIST_SEPARATOR) -> list[str]:
    """The entries of a cell such as `rock; live` or `["rock", "live"]`."""
    entries = enclosed(text) if text[:1] in "[({" else None
    return [entry.strip() for entry in (separator.split(text) if entries is None else entries) if entry.strip()]


def unwrapped(text: str) -> str:
    """The one value in a cell such as `['f']`, `{"Q0": 3}` or `<img src="a.png">`; any other cell as it is."""
    entries = enclosed(text)
    return text if entries is None or len(entries) > 1 else "".join(entries)


def _entries(value: Any) -> list[str]:
    if isinstance(value, dict):
        flags = len(value) > 1 and all(isinstance(flag, bool) for flag in value.values())
        value = [key for key, flag in value.items() if flag] if flags else list(value.values())
    if isinstance(value, set):
        value = sorted(map(shown, value))
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [entry for inner in value for entry in _entries(inner)]
    return [shown(value)]


def _without_markup(text: str) -> str:
    return " ".join(html.unescape(MARKUP.sub(" ", text)).split())
