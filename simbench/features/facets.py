"""A feature set's facets, tied to the columns that they compare."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from simbench.base.errors import SimbenchError, located
from simbench.base.types import Array
from simbench.core.study import Step
from simbench.data.dataset import Block
from simbench.data.pairs import PairFunction, squared_differences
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


@dataclass
class Facets:
    """All facets as one function. `divisors` scales them, and `scaled` says which the spec wants scaled."""

    parts: Sequence[Part]
    scaled: np.ndarray
    divisors: Array

    def __call__(self, left: Array, right: Array) -> Array:
        return np.hstack([part(left, right) for part in self.parts]) / self.divisors


@dataclass(frozen=True)
class Layout:
    """The items as vectors of the columns that the facets use, and the facets on those."""

    vectors: Array
    columns: list[str]
    facets: PairFunction
    facet_names: list[str]


def lay_out(blocks: Mapping[str, Block], steps: Sequence[Step], ids: Sequence[str]) -> Layout:
    choices = [_choice(blocks, step) for step in steps] or [choose(blocks, None, None)]
    used = {name: sorted({k for choice in choices for k in choice.get(name, ())}) for name in blocks}
    places = [(name, k) for name, positions in used.items() for k in positions]
    if not places:
        raise SimbenchError("there are no feature columns.")
    vectors = gather(blocks, used, ids)
    columns = _distinct([(name, blocks[name].columns[k]) for name, k in places])
    if not steps:
        return Layout(vectors, columns, squared_differences, columns)
    position = {place: index for index, place in enumerate(places)}
    parts = [
        Part(step, [position[name, k] for name, positions in choice.items() for k in positions])
        for step, choice in zip(steps, choices, strict=True)
    ]
    # By content, so that neither the order nor the names of the spec's lines changes a number.
    parts.sort(key=lambda part: (part.columns, part.step.plugin.identity, part.step.per_column, part.step.scale))
    names, scaled = [], []
    for part in parts:
        width, own = part(vectors[:1], vectors[-1:]).shape[1], part.step.name
        if width == len(part.columns) and (width > 1 or part.step.per_column):
            names += [(own, columns[column]) for column in part.columns]
        else:
            names += [("", own)] if width == 1 else [("", f"{own}_{k + 1}") for k in range(width)]
        scaled += [part.step.scale] * width
    return Layout(vectors, columns, Facets(parts, np.array(scaled), np.ones(len(names))), _distinct(names))


def _choice(blocks: Mapping[str, Block], step: Step) -> Choice:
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


def _distinct(names: Sequence[tuple[str, str]]) -> list[str]:
    """Qualify the names that recur by their owner, and number those that still do."""
    counts = Counter(name for _, name in names)
    qualified = [f"{owner}.{name}" if owner and counts[name] > 1 else name for owner, name in names]
    counts = Counter(qualified)
    return [name if counts[name] == 1 else f"{name}#{k + 1}" for k, name in enumerate(qualified)]
