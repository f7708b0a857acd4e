"""Steps that the conversions share: checking input, and carrying groupings along."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simbench.base.errors import SimbenchError
from simbench.base.types import Array, Indices
from simbench.data.constraints import Constraints
from simbench.data.rows import DERIVED_GROUPINGS

Groups = Mapping[str, Any] | None
RESERVED = ("odd_one_out", "ranking", "item", *DERIVED_GROUPINGS)


def item_rows(given: ArrayLike, width: int) -> Indices:
    """Check that each judgement is `width` different item indices."""
    rows = np.asarray(given)
    if rows.size == 0:
        return np.empty((0, width), dtype=np.int64)
    whole = rows.dtype.kind in "iu" or (rows.dtype.kind == "f" and np.isfinite(rows).all() and (rows % 1 == 0).all())
    if rows.ndim != 2 or rows.shape[1] != width or not whole or rows.min() < 0:
        raise SimbenchError(f"judgements must be rows of {width} item indices, counted from 0.")
    for left, right in zip(*np.triu_indices(width, 1), strict=True):
        if (twice := rows[:, left] == rows[:, right]).any():
            raise SimbenchError(f"judgement {twice.argmax()} names item {rows[twice.argmax(), left]} twice.")
    return rows.astype(np.int64, copy=False)


def amounts(given: ArrayLike, shape: tuple[int, ...], what: str) -> Array:
    """Check weights or counts."""
    values = np.asarray(given, dtype=float)
    if values.size == 0 and 0 in shape:
        return values.reshape(shape)
    if values.shape != shape or not (np.isfinite(values) & (values >= 0)).all():
        raise SimbenchError(f"{what} must be {' × '.join(map(str, shape))} finite numbers, none negative.")
    return values


def coded(groups: Groups, judgements: int) -> tuple[dict[str, Indices], dict[str, list[str]]]:
    """A caller's groupings as numbers, and the texts that those stand for."""
    numbers: dict[str, Indices] = {}
    levels = {}
    for given, values in (groups or {}).items():
        name = f"{given}_column" if given in RESERVED else given
        if np.shape(values) != (judgements,):
            raise SimbenchError(f'the grouping "{given}" needs one value for each of the {judgements} judgements.')
        if hasattr(values, "categories"):
            texts, values = values.categories, values.codes
        elif np.asarray(values).dtype.kind not in "iu":
            texts, values = np.unique(values, return_inverse=True)
        else:
            texts = None
        numbers[name] = np.asarray(values, dtype=np.int64)
        if texts is not None:
            levels[name] = [str(text) for text in texts.tolist()]
    return numbers, levels


def assemble(
    triplets: Indices,
    source: Indices | slice,
    groups: Groups,
    judgements: int,
    own: Mapping[str, Indices] | None = None,
    **rest: Any,
) -> Constraints:
    """Constraints that take their groupings from the judgements `source`, beside simbench's `own` groupings."""
    numbers, levels = coded(groups, judgements)
    carried = {name: values[source] for name, values in numbers.items()}
    return Constraints(triplets, groups={**(own or {}), **carried}, levels=levels, **rest)
