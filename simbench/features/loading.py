"""A study's dataset, checked, with the blocks that its feature sets use and no others."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simbench.base.errors import SimbenchError, located
from simbench.base.hashing import digest
from simbench.base.limits import MAX_CONSTRAINTS
from simbench.base.types import Mask
from simbench.core.encoder import Encoder
from simbench.core.study import FeatureSet, Study
from simbench.data.constraints import Constraints
from simbench.data.dataset import Block, Dataset, Frames
from simbench.data.stimuli import Stimuli
from simbench.features.sources import offered_blocks
from simbench.features.transforms import Blocks, check_blocks, named
from simbench.features.twins import find_twins

Encode = Callable[[Encoder, Stimuli, Sequence[str], Sequence[str]], Blocks]  # given the blocks' names and the ids


def data_hashes(dataset: Dataset) -> dict[str, str]:
    """A hash of the judgements and one of each block, so that a difference can be named.

    Machines round an encoder's values differently, so a block that one vouches for also has a hash of its recipe.
    """
    hashes = {"judgements": digest(dataset.ids, _content(dataset.constraints))}
    for name, block in dataset.loaded().items():
        hashes[f"block {name}"] = digest(block.values, list(block.columns))
        if isinstance(block, Frames) and block.keys is not None:
            hashes[f"keys {name}"] = digest(block.keys)
        if (encoder := dataset.encoded.get(name)) and encoder.outline.method and dataset.stimuli:
            recipe = encoder.outline.method, encoder.revision, encoder.plugin.placeless, encoder.blocks[name]
            hashes[f"recipe {name}"] = digest(dataset.stimuli.hashes, recipe)
    return hashes


def _content(constraints: Constraints | None) -> Any:
    if constraints is None:
        return None
    if (ratings := constraints.ratings) is not None:
        rules = ratings.directed, ratings.sample, ratings.seed
        return ratings.members, ratings.distances, ratings.person, ratings.groups, rules
    return constraints.triplets, constraints.weights, constraints.groups, constraints.votes, _content(constraints.raw)


def supplied_dataset(study: Study) -> Dataset:
    """What the dataset plugin returns, checked."""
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
        _check_count(dataset.constraints)
    return dataset


def load_dataset(study: Study, encode: Encode) -> Dataset:
    supplied = supplied_dataset(study)
    with located(study.name):
        dataset = _with_used_blocks(study, supplied, encode)
        own = {name: block for name, block in dataset.loaded().items() if name not in dataset.encoded}
        if (twins := find_twins(supplied, own)) is not None:
            dataset = replace(dataset, constraints=dataset.constraints.replace(twins=twins))
        if dataset.drop_incomplete:
            dataset = _complete_only(dataset)
            _check_count(dataset.constraints)
    return dataset


def _check_count(constraints: Constraints) -> None:
    ratings = constraints.ratings
    if ratings is not None and len(ratings) and np.ptp(ratings.distances) == 0:
        raise SimbenchError("dataset: all ratings are equal, so they say nothing.")
    if not 0 < (count := len(constraints.judged)) <= MAX_CONSTRAINTS:
        what = "constraints" if ratings is None else "ratings"
        raise SimbenchError(f"dataset: it gives {count:,} {what}, and needs 1 to {MAX_CONSTRAINTS:,}.")


def _with_used_blocks(study: Study, dataset: Dataset, encode: Encode) -> Dataset:
    encoders = offered_blocks(study, dataset)
    offered = dict.fromkeys([*encoders, *dataset.blocks])
    for features in study.features.values():
        with located(f"{features.where}.blocks"):
            check_blocks(features.blocks or (), offered)
    needed = {name for features in study.features.values() for name in _inputs(features, list(offered))}
    blocks = {name: named(name, dataset.block(name)) for name in dataset.blocks if name in needed}
    encoded = {name: encoder for name, encoder in encoders.items() if name in needed}
    for name, encoder in encoded.items():
        if name not in blocks and dataset.stimuli:
            own = [each for each in encoded if encoded[each] is encoder]
            blocks |= encode(encoder, dataset.stimuli, own, dataset.ids)
    return replace(dataset, blocks={name: blocks[name] for name in offered if name in blocks}, encoded=encoded)


def inputs_of(features: FeatureSet, dataset: Dataset) -> Blocks:
    return {name: dataset.block(name) for name in _inputs(features, list(dataset.blocks))}


def _inputs(features: FeatureSet, offered: list[str]) -> list[str]:
    """The blocks that a feature set reads, as far as its table shows without loading them."""
    offered = [name for name in offered if name in (offered if features.blocks is None else features.blocks)]
    names: set[str] = set()
    for step in features.transforms:
        names.update(step.blocks or offered)
        if step.plugin.traits.drops_rest:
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


def _complete_only(dataset: Dataset) -> Dataset:
    loaded = dataset.loaded()
    keep = ~np.any([incomplete(block) for block in loaded.values()], axis=0)
    if keep.all():
        return dataset
    rows = np.flatnonzero(keep)

    def some(values: Sequence[Any]) -> list[Any]:
        return [values[row] for row in rows.tolist()]

    constraints = dataset.constraints.among(keep)
    if (twins := dataset.constraints.twins) is not None:
        _, first, position = np.unique(twins[rows], return_index=True, return_inverse=True)
        constraints = constraints.replace(twins=first[position])
    constraints.counts["items dropped for a missing feature"] = len(keep) - len(rows)
    what = "constraints" if constraints.ratings is None else "ratings"
    constraints.counts[f"{what} dropped with those items"] = len(dataset.constraints.judged) - len(constraints.judged)
    blocks: Blocks = {
        name: Frames(some(block.values), block.columns, None if block.keys is None else block.keys[rows])
        if isinstance(block, Frames)
        else replace(block, values=block.values[rows], gaps={})
        for name, block in loaded.items()
    }
    labels = {name: some(values) for name, values in dataset.labels.items()}
    stimuli = dataset.stimuli and replace(dataset.stimuli, sources=some(dataset.stimuli.sources))
    ids = some(dataset.ids)
    return replace(dataset, ids=ids, blocks=blocks, constraints=constraints, labels=labels, stimuli=stimuli)
