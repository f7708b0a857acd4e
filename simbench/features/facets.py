"""A feature set's facets, tied to the columns that they compare."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from simbench.base.errors import SimbenchError, located
from simbench.base.types import Array, Indices
from simbench.core.study import Step
from simbench.data.dataset import Block
from simbench.data.pairs import PairFunction, Pairs, squared_differences
from simbench.data.rows import Rows
from simbench.features.transforms import Choice, choose, gather


@dataclass(frozen=True)
class Part:
    step: Step
    columns: list[int]

    def __call__(self, left: Array, right: Array) -> Array:
        groups = [[column] for column in self.columns] if self.step.per_column else [self.columns]
        with located(self.step.where):
            values = np.column_stack([self.step.plugin(left[:, group], right[:, group]) for group in groups])
            if len(values) != len(left) or not np.isfinite(values).all():
                raise SimbenchError(f"{self.step.plugin.name} must give finite values, one row for each pair.")
        return values


@dataclass(frozen=True)
class Facets:
    """All facets as one function, each divided by its scale."""

    parts: Sequence[Part]
    divisors: Array

    def __call__(self, left: Array, right: Array) -> Array:
        return np.hstack([part(left, right) for part in self.parts]) / self.divisors


def lay_out(
    blocks: Mapping[str, Block], steps: Sequence[Step], ids: Sequence[str]
) -> tuple[Array, list[str], list[Part]]:
    """The items as vectors of the columns that the facets use, those columns' names, and each facet's share of them."""
    if not blocks:
        return np.empty((len(ids), 0)), [], []
    choices = [columns_of(blocks, step) for step in steps] or [choose(blocks, None, None)]
    used = {name: sorted({k for choice in choices for k in choice.get(name, ())}) for name in blocks}
    places = [(name, k) for name, positions in used.items() for k in positions]
    if not places:
        raise SimbenchError("there are no feature columns.")
    position = {place: index for index, place in enumerate(places)}
    parts = [
        Part(step, [position[name, k] for name, positions in choice.items() for k in positions])
        for step, choice in zip(steps, choices, strict=False)
    ]
    return gather(blocks, used, ids), distinct_names([(name, blocks[name].columns[k]) for name, k in places]), parts


def bind_facets(
    parts: Sequence[Part], vectors: Array, columns: list[str], table: Rows, train: Indices
) -> tuple[PairFunction, list[str]]:
    """The facets and their names. Those with `scale` are divided by their mean over the training pairs."""
    if not parts:
        return squared_differences, columns
    # By content, so that neither the order nor the names of the spec's lines changes a number.
    parts = sorted(parts, key=lambda p: (p.columns, p.step.plugin.identity, p.step.per_column, p.step.scale))
    names, scaled = [], []
    for part in parts:
        width, own = part(vectors[:1], vectors[-1:]).shape[1], part.step.name
        if width == len(part.columns) and (width > 1 or part.step.per_column):
            names += [(own, columns[column]) for column in part.columns]
        else:
            names += [("", own)] if width == 1 else [("", f"{own}_{k + 1}") for k in range(width)]
        scaled += [part.step.scale] * width
    facets = Facets(parts, np.ones(len(names)))
    if any(scaled):
        left, right, position = table.pairs
        compared = np.unique(position[:, train])
        chunks = np.array_split(compared, -(-len(compared) // 10_000))
        mean = sum(Pairs(vectors, left[rows], right[rows]).map(facets).sum(axis=0) for rows in chunks) / len(compared)
        facets = Facets(parts, np.where(np.array(scaled) & (mean > 0), mean, 1.0))
    return facets, distinct_names(names)


def columns_of(blocks: Mapping[str, Block], step: Step) -> Choice:
    """A facet without `block` and `columns` applies to the block or column that it is named after."""
    with located(step.where):
        if step.blocks or step.columns:
            return choose(blocks, step.blocks, step.columns)
        if step.name in blocks:
            return choose(blocks, [step.name], None)
        try:
            return choose(blocks, None, [step.name])
        except SimbenchError as error:
            raise SimbenchError(f"{error} The blocks are: {', '.join(blocks)}. Set `block` or `columns`.") from None


def distinct_names(names: Sequence[tuple[str, str]]) -> list[str]:
    """Qualify the names that recur by their owner, and number those that still do."""
    counts = Counter(name for _, name in names)
    qualified = [f"{owner}.{name}" if owner and counts[name] > 1 else name for owner, name in names]
    counts = Counter(qualified)
    return [name if counts[name] == 1 else f"{name}#{k + 1}" for k, name in enumerate(qualified)]
