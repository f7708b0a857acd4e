"""The parts of a feature set whose importance is measured."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from simbench.base.errors import SimbenchError
from simbench.base.types import Indices
from simbench.core.study import Step
from simbench.data.dataset import Block
from simbench.features.facets import columns_of, distinct_names
from simbench.features.transforms import Choice, choose

FEW = 40  # parts, up to which blocks are divided into their columns
MOST = 100
PROMISING = 12  # columns that are tried alone, of the parts that are too wide to be divided


class Part(NamedTuple):
    """Columns that are shuffled together. `divisible` if they also mean something one by one."""

    name: str
    choice: Choice
    divisible: bool = False

    @property
    def width(self) -> int:
        return sum(map(len, self.choice.values()))


def parts_of(blocks: Mapping[str, Block], facets: Sequence[Step], encoded: Sequence[str] = ()) -> list[Part]:
    """The spec's facets, or else the blocks. The narrowest fall into their columns, as far as that leaves few parts."""
    parts = _facets(blocks, facets) or [
        Part(name, choose(blocks, [name], None), not _is_category(block)) for name, block in blocks.items()
    ]
    parts = [part._replace(divisible=part.divisible and set(part.choice).isdisjoint(encoded)) for part in parts]
    widths = [part.width for part in parts if part.divisible and part.width > 1]
    room = (MOST if len(widths) == 1 else FEW) - len(parts)
    widest = max((most for most in widths if sum(width - 1 for width in widths if width <= most) <= room), default=1)
    named = []
    for part in parts:
        if part.divisible and 1 < part.width <= widest:
            columns = [(name, k) for name, positions in part.choice.items() for k in positions]
            named += [((part.name, blocks[name].columns[k]), {name: [k]}, False) for name, k in columns]
        else:
            named.append((("", part.name), part.choice, part.divisible and part.width > 1))
    names, choices, divisible = zip(*named, strict=True)
    parts = list(map(Part, distinct_names(names), choices, divisible, strict=True))
    step = -(-len(parts) // MOST)
    return [_joined(parts[start : start + step]) for start in range(0, len(parts), step)]


def promising(blocks: Mapping[str, Block], parts: Sequence[Part], triplets: Indices) -> list[Part]:
    """Those columns of the parts that stayed whole which, alone, satisfy these training constraints most clearly."""
    found: dict[tuple[str, int], tuple[float, str]] = {}
    for part in parts:
        for name, positions in part.choice.items() if part.divisible else ():
            anchor, near, far = blocks[name].values[:, positions].astype(np.float32)[triplets.T]
            near, far = np.abs(anchor - near), np.abs(anchor - far)
            right, wrong = np.count_nonzero(far > near, axis=0), np.count_nonzero(far < near, axis=0)
            clearness = (right - wrong) / np.sqrt(right + wrong + 1)
            for k in np.argsort(-clearness, kind="stable")[:PROMISING]:
                found[name, positions[k]] = clearness[k], f"{part.name}: {blocks[name].columns[positions[k]]}"
    best = sorted(found, key=lambda column: -found[column][0])[:PROMISING]
    return [Part(found[name, k][1], {name: [k]}) for name, k in best]


def _facets(blocks: Mapping[str, Block], facets: Sequence[Step]) -> list[Part]:
    """None, if they compare columns that only the transforms make."""
    parts = []
    for step in facets:
        try:
            choice = columns_of(blocks, step)
        except SimbenchError:
            return []
        row = np.nan_to_num(np.hstack([blocks[name].values[:1, positions] for name, positions in choice.items()]))
        parts.append(Part(step.name, choice, step.per_column or np.shape(step.plugin(row, row)) == row.shape))
    return parts


def _is_category(block: Block) -> bool:
    """Whether each item has a 1 in at most one column. Shuffling one of them alone would make impossible items."""
    values = np.nan_to_num(block.values)
    return bool(((values == 0) | (values == 1)).all() and values.sum(axis=1).max() <= 1)


def _joined(parts: Sequence[Part]) -> Part:
    if len(parts) == 1:
        return parts[0]
    choice: Choice = {}
    for part in parts:
        for name, positions in part.choice.items():
            choice[name] = sorted({*choice.get(name, ()), *positions})
    return Part(f"{parts[0].name} to {parts[-1].name}", choice)
