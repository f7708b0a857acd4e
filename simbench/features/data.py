"""A study's data: loaded, checked, and taken through the transforms that need no fold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from simbench.base.errors import SimbenchError, located
from simbench.base.hashing import digest, seed_from
from simbench.base.limits import MAX_CONSTRAINTS
from simbench.base.types import Indices, Mask
from simbench.core.study import FeatureSet, Step, Study
from simbench.data.constraints import Constraints
from simbench.data.dataset import Block, Dataset, Frames
from simbench.data.space import Space
from simbench.features.facets import Facets, lay_out
from simbench.features.transforms import Blocks, apply, check_blocks, named


@dataclass
class Fitting:
    """Fits each transform on the given items (all, for those that look at one item alone), and keeps it."""

    seed: int
    items: Indices | None = None
    fitted: list[tuple[Step, Any]] = field(default_factory=list)

    def __call__(self, step: Step, values: Any) -> Any:
        rng = np.random.default_rng(seed_from(self.seed, "transform", step.plugin.name, step.blocks, step.columns))
        self.fitted.append((step, step.plugin(values if self.items is None else values[self.items], rng)))
        return self.fitted[-1][1]


@dataclass(frozen=True)
class Prepared:
    """What every fold starts from. `blocks` holds each feature set's blocks after its per-item transforms."""

    seed: int
    ids: Sequence[str]
    constraints: Constraints
    features: Mapping[str, FeatureSet]
    blocks: Mapping[str, Mapping[str, Block]]

    def space(self, name: str, train: Indices) -> tuple[Space, Fitting]:
        """Fit a feature set's transforms and facet scaling on these constraints' items, and apply them to all."""
        features = self.features[name]
        fitting = Fitting(self.seed, self.constraints.items(train))
        blocks = apply(self.blocks[name], features.per_fold, fitting, self.ids)
        layout = lay_out(blocks, features.facets, self.ids)
        steps = [step.plugin.name for step in features.transforms]
        space = Space(layout.vectors, self.constraints, layout.facets, layout.columns, layout.facet_names, steps)
        if isinstance(facets := layout.facets, Facets) and facets.scaled.any():
            pairs = space.pairs.take(np.unique(self.constraints.pairs[2][:, train]))
            parts = np.array_split(np.arange(len(pairs)), -(-len(pairs) // 10_000))
            mean = sum(pairs.take(part).map(facets).sum(axis=0) for part in parts) / len(pairs)
            facets.divisors = np.where(facets.scaled & (mean > 0), mean, 1.0)
        return space, fitting


@dataclass(frozen=True)
class Data:
    """`loaded` holds the blocks that the spec uses, `inputs` those of each feature set, `fittings` its first steps."""

    prepared: Prepared
    labels: Mapping[str, Sequence[str]]
    loaded: Blocks
    inputs: Mapping[str, Sequence[str]]
    fittings: Mapping[str, Fitting]

    def hashes(self) -> dict[str, str]:
        """A hash of the judgements and one of each block, so that a difference can be named."""
        blocks = {f"block {name}": digest(block.values, list(block.columns)) for name, block in self.loaded.items()}
        return {"judgements": digest(self.prepared.ids, _content(self.prepared.constraints))} | blocks


def _content(constraints: Constraints | None) -> Any:
    if constraints is None:
        return None
    return constraints.triplets, constraints.weights, constraints.groups, constraints.votes, _content(constraints.raw)


def load_data(study: Study) -> Data:
    try:
        dataset = study.dataset()
    except SimbenchError:
        raise  # it names the data file, which says more than the spec's name would
    except Exception:
        with located(f"{study.name}: dataset"):
            raise
    with located(study.name):
        if not isinstance(dataset, Dataset):
            raise SimbenchError(f"dataset: {study.dataset.name} must return a simbench.Dataset, not {type(dataset)}.")
        inputs = {name: _inputs(features, list(dataset.blocks)) for name, features in study.features.items()}
        needed = [name for name in dataset.blocks if any(name in names for names in inputs.values())]
        loaded: Blocks = {name: named(name, dataset.block(name)) for name in needed}
        if dataset.drop_incomplete:
            dataset, loaded = _complete_only(dataset, loaded)
        if not 0 < len(dataset.constraints) <= MAX_CONSTRAINTS:
            raise SimbenchError(
                f"dataset: it gives {len(dataset.constraints):,} constraints, and needs 1 to {MAX_CONSTRAINTS:,}."
            )
        done: dict[str, tuple[dict[str, Block], Fitting]] = {}
        blocks, fittings = {}, {}
        for name, features in study.features.items():
            key = digest(inputs[name], [(step.plugin.use, step.identity) for step in features.per_item])
            if key not in done:
                fitting, own = Fitting(study.spec.seed), {block: loaded[block] for block in inputs[name]}
                done[key] = apply(own, features.per_item, fitting, dataset.ids), fitting
            blocks[name], fittings[name] = done[key]
    prepared = Prepared(study.spec.seed, dataset.ids, dataset.constraints, study.features, blocks)
    return Data(prepared, dataset.labels, loaded, inputs, fittings)


def _inputs(features: FeatureSet, offered: list[str]) -> list[str]:
    """The blocks that a feature set reads, as far as its table shows without loading them."""
    with located(f"{features.where}.blocks"):
        check_blocks(features.blocks or (), dict.fromkeys(offered))
    offered = [name for name in offered if name in (features.blocks or offered)]
    names: set[str] = set()
    for step in features.transforms:
        names.update(step.blocks or offered)
        if step.plugin.has("drops_rest"):
            break
    else:
        for facet in features.facets:
            names.update(facet.blocks or (offered if facet.columns else [facet.name]))
        names.update(() if features.facets else offered)
    return [name for name in offered if name in names or not names <= set(offered)]


def incomplete(block: Block | Frames) -> Mask:
    """Which items lack a value in this block."""
    if isinstance(block, Frames):
        return np.array([not len(frames) or np.isnan(frames).any() for frames in block.values])
    return np.asarray(np.isnan(block.values).any(axis=1))


def _complete_only(dataset: Dataset, loaded: Blocks) -> tuple[Dataset, Blocks]:
    keep = ~np.any([incomplete(block) for block in loaded.values()], axis=0)
    if keep.all():
        return dataset, loaded
    rows, position = np.flatnonzero(keep), np.cumsum(keep) - 1

    def kept(constraints: Constraints) -> Constraints:
        part = constraints.take(keep[constraints.triplets].all(axis=1))
        return part.replace(triplets=position[part.triplets], raw=None if part.raw is None else kept(part.raw))

    def some(values: Sequence[Any]) -> list[Any]:
        return [values[row] for row in rows.tolist()]

    constraints = kept(dataset.constraints)
    constraints.counts["items dropped for a missing feature"] = len(keep) - len(rows)
    constraints.counts["constraints dropped with those items"] = len(dataset.constraints) - len(constraints)
    blocks: Blocks = {
        name: Frames(some(block.values), block.columns, None if block.keys is None else block.keys[rows])
        if isinstance(block, Frames)
        else Block(block.values[rows], block.columns)
        for name, block in loaded.items()
    }
    labels = {name: some(values) for name, values in dataset.labels.items()}
    return replace(dataset, ids=some(dataset.ids), blocks=blocks, constraints=constraints, labels=labels), blocks
