"""Finding the item that a cell names."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simbench import Indices, suggest
from simbench.tables import folded

UNKNOWN = -1
SOUND_SUFFIX = re.compile(r"\.(wav|aiff?|aifc|flac|mp3|ogg|oga|opus|m4a|au|caf)$")
WHOLE_FLOAT = re.compile(r"-?\d{1,15}\.0+|-?\d\.\d+e\+0?\d")


@dataclass(frozen=True)
class Ids:
    """The items' ids, where they came from, and whether they are only row numbers."""

    names: list[str]
    origin: str
    numbered: bool = False

    def __len__(self) -> int:
        return len(self.names)

    def find(self, texts: Iterable[str]) -> Indices:
        """Each text's item, or UNKNOWN."""
        exact = self._exact
        return np.array([exact[text] if text in exact else self._nearly(text) for text in texts], dtype=np.int64)

    def knows(self, text: str) -> bool:
        return bool(self.find([text])[0] != UNKNOWN)

    def complaint(self, text: str) -> str:
        """Say that a text names no item, with what it may have meant."""
        start = f'item "{text[:80]}" is not in {self.origin}'
        if self.numbered:
            return f"{start}, whose rows are numbered {self.names[0]} to {self.names[-1]}."
        if padded := [name for name in self.names if name.lstrip("0") == text.lstrip("0")]:
            return f'{start}, which has "{padded[0]}".'
        return f"{start}.{'' if text.isdigit() else suggest(text, self.names[:20_000])}"

    def _nearly(self, text: str) -> int:
        """Another spelling, or a path with more or fewer folders in front, counts if it fits one item alone."""
        plain = _plain(text)
        if plain in self._by_plain:
            return self._by_plain[plain]
        item = self._by_file.get(_file(text), UNKNOWN)
        shorter, longer = sorted([plain, _plain(self.names[item])], key=len)
        return item if longer.endswith(f"/{shorter}") else UNKNOWN

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {name: item for item, name in enumerate(self.names)}

    @cached_property
    def _by_plain(self) -> dict[str, int]:
        return self._unique(_plain)

    @cached_property
    def _by_file(self) -> dict[str, int]:
        return self._unique(_file)

    def _unique(self, form: Callable[[str], str]) -> dict[str, int]:
        if self.numbered:  # a row number has only one spelling
            return self._exact
        found: dict[str, int] = {}
        for item, key in enumerate(map(form, self.names)):
            found[key] = UNKNOWN if key in found else item
        return found


def _plain(text: str) -> str:
    """An id without letter case, a sound's suffix, or the ".0" that a column of floats gives a whole number."""
    text = folded(text).replace("\\", "/")
    if WHOLE_FLOAT.fullmatch(text) and float(text).is_integer():
        return str(int(float(text)))
    return SOUND_SUFFIX.sub("", text)


def _file(text: str) -> str:
    return _plain(text).rpartition("/")[2]
