"""Cells to numbers, written with decimal points or decimal commas."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from simbench.base.types import Array, Mask

if TYPE_CHECKING:
    import pyarrow as pa

MISSING = r"(?i)^(|na|n/a|n\.a\.|#n/a|<na>|nan|null|none|[-–—.?])$"
# Other ways to write a number, and the plain way: minus signs, apostrophes, currencies and accountants' negatives.
SPELLINGS = (("[−–]", "-"), ("’", "'"), (" ?[$€£¥] ?", ""), (r"^\((.+)\)$", r"-\1"), (r"^(.*\d)-$", r"-\1"))
EITHER = "either"
GROUPING = {".": ",", ",": "."}
NUMBER = {
    mark: rf"^[+-]?((\d+|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)? ?%?$"
    for mark, group in GROUPING.items()
}


def is_text(cells: pa.Array) -> bool:
    return type(cells).__name__ == "StringArray"  # comparing Arrow's types is slow, and a matrix has many columns


def as_text(cells: pa.Array) -> pa.Array:
    """Any cells as text, a missing one as ""."""
    return cells.cast("string").fill_null("")


def filled(cells: pa.Array) -> Mask:
    """Which cells are not empty."""
    import pyarrow.compute as pc

    if is_text(cells) and len(cells) and not cells.null_count:
        ends = np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1, 4 * cells.offset)
        return np.asarray(ends[1:] > ends[:-1])
    return _mask(pc.not_equal(as_text(cells), "") if is_text(cells) else pc.invert(cells.is_null(nan_is_null=True)))


def decimal_mark(columns: Sequence[pa.Array]) -> str | None:
    """The decimal mark that the cells leave no doubt about: 1,5 and 0,125 settle it, and 1,125 does not."""
    import pyarrow as pa

    point, comma = _readable(pa.chunked_array(list(filter(is_text, columns)), "string").combine_chunks())
    sure = [mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()]
    return sure[0] if len(sure) == 1 else None


def parse(cells: pa.Array, mark: str | None) -> tuple[Array, Mask, Mask]:
    """The numbers, which cells are neither a number nor missing, and which could be read as two different numbers.

    mark: the decimal mark for such cells, unless the others in the column settle it. Without one, 1.250 has a
        decimal point and 1,250 is unclear; with EITHER, both are unclear.
    """
    import pyarrow.compute as pc

    if not is_text(cells):
        return _finite(_floats(cells))
    if mark == "," and not pc.any(pc.match_substring(cells, ".")).as_py():
        plain = _plain(pc.replace_substring(cells, ",", "."))
    else:
        plain = _plain(cells) if mark in (".", None) else None
    if plain is not None:
        return _finite(plain)
    if mark in (".", None) and len(cells) > 10_000:  # a few words among many numbers, as on a matrix's diagonal
        usual = _mask(pc.match_substring_regex(cells, r"^-?\d+(\.\d+)?$"))
        rest = cells.filter(~usual)
        if not pc.any(pc.match_substring(rest, ",")).as_py():
            values, other, unclear = np.empty(len(cells)), np.zeros_like(usual), np.zeros_like(usual)
            values[usual], other[usual], _ = _finite(_floats(cells.filter(usual)))
            values[~usual], other[~usual], _ = _spelled(rest, mark)
            return values, other, unclear
    return _spelled(cells, mark)


def _plain(cells: pa.Array) -> Array | None:
    """The numbers, if each cell is one as programs write them, or is empty."""
    import pyarrow as pa
    import pyarrow.compute as pc

    # A cast that fails costs far more than one that works, so a few cells are tried first.
    with suppress(pa.ArrowInvalid):
        blank = pc.is_in(cells, pa.array(["", "NA"]))
        held = pc.if_else(blank, None, cells) if blank.true_count else cells
        _floats(held[:3000] if len(held) > 10_000 else held[:0])
        return _floats(held)
    return None


def _finite(values: Array) -> tuple[Array, Mask, Mask]:
    return np.where(np.isinf(values), np.nan, values), np.isinf(values), np.zeros(len(values), dtype=bool)


def _spelled(cells: pa.Array, mark: str | None) -> tuple[Array, Mask, Mask]:
    """As `parse`, for numbers in any spelling."""
    import pyarrow.compute as pc

    encoded = cells.dictionary_encode()
    texts = pc.utf8_normalize(encoded.dictionary, "NFKC")
    for pattern, plain in SPELLINGS:
        texts = pc.replace_substring_regex(texts, pattern, plain)
    point, comma = _readable(texts)
    mark = decimal_mark([texts]) or mark
    readings = []
    for decimal, readable in ((".", point), (",", comma)):
        digits = pc.replace_substring_regex(pc.if_else(readable, texts, None), f"[{GROUPING[decimal]} '%]", "")
        readings.append(_floats(pc.replace_substring(digits, ",", ".")))
    doubted = _mask(pc.match_substring_regex(texts, "[.,]" if mark == EITHER else ","))
    unclear = point & comma & doubted & (mark in (None, EITHER))
    values = np.where(comma & (~point | (mark == ",")), readings[1], readings[0])
    values = np.where(np.isinf(values), np.nan, values) / np.where(_mask(pc.ends_with(texts, "%")), 100, 1)
    other = np.isnan(values) & ~_mask(pc.match_substring_regex(texts, MISSING))
    rows = encoded.indices.to_numpy()
    return values[rows], other[rows], unclear[rows]


def _readable(texts: pa.Array) -> list[Mask]:
    import pyarrow.compute as pc

    return [_mask(pc.match_substring_regex(texts, pattern)) for pattern in NUMBER.values()]


def _floats(cells: pa.Array) -> Array:
    return cells.cast("float64", safe=False).to_numpy(zero_copy_only=False)


def _mask(flags: pa.Array) -> Mask:
    return flags.to_numpy(zero_copy_only=False)
