"""Finding the item that a cell names."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from urllib.parse import unquote

import numpy as np

from simbench import Indices, SimbenchError, suggest
from simbench.tables import folded, natural, unwrapped
from simbench_plugins.datasets.tables.options import toml

UNKNOWN = -1
SUFFIX = re.compile(
    r"\.(wav|aiff?|aifc|flac|mp3|ogg|oga|opus|m4a|au|caf|w64|png|jpe?g|gif|bmp|tiff?|webp|avif|heic|p[gp]m|svg|txt"
    r"|mp4|webm|mov|avi)$"
)
SEVERAL_FILES = re.compile(r"([;|>]|\.\w{2,4}[ ,]|/.*,).*/")  # a list of paths must not pass for its last one
WHOLE_FLOAT = re.compile(r"-?\d{1,15}\.0+|-?\d\.\d+e\+0?\d")
# What programs write where nothing was shown or answered.
BLANKS = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None", "undefined", "[]"})
BLANKS |= {"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"}


@dataclass(frozen=True)
class Ids:
    """The items' ids, and where they came from.

    numbered: they are only row numbers. `assumed`: and the spec does not say where those start.
    files: they are the names of files, without suffix.
    rivals: the cells of other columns that could be the ids, by the columns' names. `column` is the one taken.
    """

    names: list[str]
    origin: str
    numbered: bool = False
    assumed: bool = False
    files: bool = False
    column: str = ""
    rivals: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.names)

    @staticmethod
    def of_cells(texts: Iterable[str]) -> Ids:
        """Without a table of items, every name that the judgements use is one, however its letters are cased."""
        spellings: dict[str, str] = {}
        for text in texts:
            if (name := _whole(unwrapped(text))) not in BLANKS and name != "-1":
                # "a" and "A" may be two letters to compare.
                spellings.setdefault(folded(name) if len(name) > 2 else name, name)
        return Ids(sorted(spellings.values(), key=natural), "the judgements")

    def find(self, texts: Iterable[str]) -> Indices:
        """Each text's item, or UNKNOWN."""
        texts = list(texts)
        items = np.fromiter(map(self._exact.get, texts, repeat(UNKNOWN)), np.int64, len(texts))
        for place in np.flatnonzero(items == UNKNOWN).tolist():
            items[place] = self._nearly(texts[place])
        return items

    def knows(self, text: str) -> bool:
        return text in self._exact or self._nearly(text) != UNKNOWN

    def complaint(self, text: str) -> str:
        """Say that a text names no item, with what it may have meant."""
        start = f'item "{text[:80]}" is not in {self.origin}'
        if len(self) == 1:
            return f"{start}, which has 1 row."
        if self.numbered:
            return f"{start}, whose {len(self):,} rows are numbered {self.names[0]} to {self.names[-1]}."
        if padded := [name for name in self.names if name.lstrip("0") == text.lstrip("0")]:
            return f'{start}, which has "{padded[0]}".'
        return f"{start}.{'' if text.isdigit() else suggest(text, self.names[:20_000])}"

    def doubt(self, texts: Sequence[str]) -> str:
        """Why the items that judgements name with these texts could be other ones; or nothing, if they could not."""
        if not (self.rivals or self._is_range):
            return ""
        found = self.find(texts)
        for name, cells in self.rivals.items():
            other = Ids(list(cells), "").find(texts)
            if (other != UNKNOWN).sum() >= max((found != UNKNOWN).sum(), 1) and (other != found).any():
                return (
                    f"In {self.origin}, both {self.column or 'the row numbers'} and {name} could be the ids. If the "
                    f"judgements name items by {name}, set id = {toml(name)}; otherwise set "
                    f"id = {toml(self.column or False)}."
                )
        if not self._is_range or len(self) < 3:
            return ""
        first, outside = (
            int(self.names[0]),
            {_whole(texts[place]) for place in np.flatnonzero(found == UNKNOWN).tolist()},
        )
        below, above = (str(first + at) in outside for at in (-1, len(self)))
        lowest, highest = (bool((found == item).any()) for item in (0, len(self) - 1))
        shift = 1 if above and not lowest else -1 if below and first > 0 and not highest else 0
        if shift and self.numbered:
            return f"If the ids start from {first + shift}, set first_id = {first + shift}."
        if shift and first + shift in (0, 1):
            return (
                f"The judgements seem to count from {first + shift}, and {self.origin} from {first}. If they name its "
                f"rows in order, set id = false, labels = [{toml(self.column)}] and first_id = {first + shift}."
            )
        if self.assumed and not lowest and (found != UNKNOWN).any():
            return (
                f"No judgement names item 0, so their ids could count the rows of {self.origin} from 0 or from 1. "
                "Set first_id = 1 if 1 is the first row, or else first_id = 0."
            )
        return ""

    def require_certain(self, texts: Sequence[str], where: object) -> None:
        if doubt := self.doubt(texts):
            raise SimbenchError(f"{where}: {doubt[0].lower()}{doubt[1:]}")

    def _nearly(self, text: str) -> int:
        """Another spelling, or a file with more or fewer folders in front, counts if it fits one item alone."""
        if text[:1] in "[({" or "<" in text:
            text = unwrapped(text)
        if text in BLANKS or text in self._exact:
            return self._exact.get(text, UNKNOWN)
        plain = _plain(text)
        if plain in self._by_plain:
            return self._by_plain[plain]
        item = UNKNOWN if SEVERAL_FILES.search(plain) else self._by_file.get(_file(text), UNKNOWN)
        # Without a suffix on either side, "and/or" is a word and no path.
        if item == UNKNOWN or not (self.files or any(SUFFIX.search(_path(one)) for one in (text, self.names[item]))):
            return UNKNOWN
        shorter, longer = sorted([plain, _plain(self.names[item])], key=len)
        return item if longer.endswith(f"/{shorter}") else UNKNOWN

    @cached_property
    def _is_range(self) -> bool:
        first = int(self.names[0]) if self.names and re.fullmatch(r"-?\d{1,9}", self.names[0]) else None
        return first is not None and self.names == [*map(str, range(first, first + len(self)))]

    @cached_property
    def _exact(self) -> dict[str, int]:
        return dict(zip(self.names, range(len(self)), strict=True))

    @cached_property
    def _by_plain(self) -> dict[str, int]:
        return self._unique(_plain)

    @cached_property
    def _by_file(self) -> dict[str, int]:
        return self._unique(_file) if any("/" in name for name in self._by_plain) else self._by_plain

    def _unique(self, form: Callable[[str], str]) -> dict[str, int]:
        if self.numbered:  # a row number has only one spelling
            return self._exact
        found: dict[str, int] = {}
        for item, key in enumerate(map(form, self.names)):
            found[key] = UNKNOWN if key in found or not key else item
        return found


def _whole(text: str) -> str:
    """Without the ".0" that a column of floats gives a whole number."""
    return str(int(float(text))) if WHOLE_FLOAT.fullmatch(text) and float(text).is_integer() else text


def _path(text: str) -> str:
    address = unquote(text.partition("?")[0]) if "://" in text else text
    return folded(address).replace("\\", "/")


def _plain(text: str) -> str:
    """An id without letter case, or the suffix of a sound or picture."""
    return text.lower() if text.isascii() and text.replace("_", "").isalnum() else SUFFIX.sub("", _whole(_path(text)))


def _file(text: str) -> str:
    return _plain(text).rpartition("/")[2]
