"""The text of the spec that `simbench init` writes."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from simbench.base.errors import SimbenchError
from simbench.base.types import Array
from simbench.data.dataset import Block, Dataset
from simbench.data.stimuli import Stimuli

COLUMNS = {
    "triplets": "the anchor, the nearer item, the farther item",
    "odd-one-out": "two items, then the odd one out",
    "votes": "three items, then the votes for each as the odd one out",
    "rankings": "the anchor, then the items from nearest to farthest",
    "ratings": "two items, then their rating",
    "labels": "the item, then its class",
}
MEANINGS = {
    "higher": "what a higher value means",
    "choice": "which item was chosen",
    "keys": "what stands for each option, in the order shown",
    "counts": "the votes for each option",
    "order": "the options in the order picked",
    "ranks": "each option's rank",
    "chosen": "how many options were ranked",
    "weight": "what each judgement counts for",
    "participant": "who judged",
    "trial": "marks the rows of one answer",
    "id": "the items' ids",
    "text": "the items' texts",
    "labels": "shown beside an item, and never learned from",
    "categorical": "a feature for each category",
    "tags": "a feature for each tag",
}
MODELS = {"pictures": "facebook/dinov2-small", "texts": "sentence-transformers/all-MiniLM-L6-v2"}
AUDIO_BLOCKS = ["chroma", "mfcc", "loudness", "tempo", "key", "mode"]
WIDE = 32  # columns, from which a block may be an embedding

START = """\
# Paths are relative to this file. `simbench check` describes the data without fitting anything.
seed = 0
# sizes = [50, 100, 200, "all"]   # training sizes, for a learning curve

[dataset]
use = "tables"
{options}
# missing = "drop"   # leave out, and count, judgements with an unknown item or a missing value
"""
AS_GIVEN = """\
# The features are on one scale, so they are used as they are. To standardize them:
# [features.scaled]
# transforms = ["standardize"]
"""
SCALED = """\
# On one scale, no feature drowns the others by its unit, and `euclidean` is a fair baseline.
[features.scaled]
transforms = [{transform}]
"""
SOUNDS = """\
# Chroma, MFCCs, loudness, tempo and key. For a model's vectors, set use = "pretrained" and a `model`.
[encoders.audio]
"""
PRETRAINED = """\
# A pretrained model turns the {medium} into features. It is downloaded once, and needs the extra `encoders`.
[encoders.{name}]
use = "pretrained"
model = "{model}"
"""
COSINE = """\
# At unit length, `euclidean` orders pairs as cosine distance does.
[features.unit]
transforms = ["unit_length"]
"""
WITH_FEATURES = """\
# The baseline, which learns nothing: all features count equally.
[algorithms.euclidean]

# A learner that chooses its model and penalty on the training data.
[algorithms.auto]

# A free point for each item. What it reaches without features shows how much yours explain.
[algorithms.embedding]
"""
WITHOUT_FEATURES = """\
# The items have no features, so this learns a free point for each.
[algorithms.embedding]

# If their names are words, a pretrained model can make features of them, for [algorithms.auto]:
# [encoders.texts]
# use = "pretrained"
# model = "sentence-transformers/all-MiniLM-L6-v2"
"""


def first_spec(options: Mapping[str, Any], dataset: Dataset | None, items: Sequence[Path]) -> str:
    """A spec for these options of `tables`. `dataset` is what they give, or None if they do not suffice to read it."""
    options = {**options, **(dataset.schema.options if dataset else {})}
    lines = [f"{key} = {_toml(value)}{_comment(key, options)}" for key, value in options.items()]
    if "columns" not in options and options["kind"] in COLUMNS and dataset is None:
        lines.append(f"# columns = [1, 2, 3]{_comment('columns', options)}")
    if len(items) > 1:
        features = _compared(dict(zip(options["items"], items, strict=True)), dataset)
    else:
        features = _features(items[0], dataset, "text" in options) if items else []
    return "\n".join(
        [START.format(options="\n".join(lines)), *features, WITH_FEATURES if features else WITHOUT_FEATURES]
    )


def _comment(key: str, options: Mapping[str, Any]) -> str:
    meaning = MEANINGS.get(key)
    if key == "columns" and not isinstance(options.get(key), dict):
        is_answered = options.keys() & {"choice", "counts", "order", "ranks"}
        shown = "the items as shown" if options["kind"] == "odd-one-out" else "the anchor, then the options as shown"
        meaning = shown if is_answered else COLUMNS.get(options["kind"])
    return f"   # {meaning}" if meaning else ""


def _features(path: Path, dataset: Dataset | None, has_text: bool) -> list[str]:
    """The tables of encoders and features for one source of items; none if it gives no features."""
    medium = "texts" if has_text else _medium(path)
    if medium == "sounds":
        narrower = '# blocks = ["mfcc"]   # for single notes, whose tempo and key mean little\n'
        return [SOUNDS, SCALED.format(transform='"standardize"') + narrower]
    if medium and not (dataset and dataset.blocks):
        return [_pretrained(medium, medium), COSINE]
    blocks = dataset.loaded() if dataset else {}
    if dataset and not blocks:
        return []
    measured = [name for name, block in blocks.items() if isinstance(block, Block) and not _is_binary(block.values)]
    if medium:
        scaling = _toml({"use": "standardize", "block": measured}) + ", " if measured else ""
        unit = _toml({"use": "unit_length", "block": medium})
        return [_pretrained(medium, medium), SCALED.format(transform=scaling + unit)]
    if not _is_mixed(path, dataset, list(blocks)):
        return [AS_GIVEN]
    # Columns of 0 and 1 stay: standardized, the rarest tag would count the most.
    transform = "standardize" if len(measured) == len(blocks) else {"use": "standardize", "block": measured}
    return [SCALED.format(transform=_toml(transform))]


def _compared(sources: Mapping[str, Path], dataset: Dataset | None) -> list[str]:
    """A feature set for each source."""
    encoders, sets = [], []
    for name, path in sources.items():
        medium = _medium(path)
        own = AUDIO_BLOCKS if medium == "sounds" else [name]
        if dataset and not medium and name not in dataset.blocks:  # the variables of an archive keep their names
            own = [block for block in dataset.blocks if block not in sources]
        if medium in MODELS:
            encoders.append(_pretrained(medium, name))
        is_mixed = medium == "sounds" or (not medium and _is_mixed(path, dataset, own))
        transforms = ["unit_length"] if medium in MODELS else ["standardize"] if is_mixed else []
        scaling = f"transforms = {_toml(transforms)}\n" if transforms else ""
        sets.append(f"[features.{_key(name)}]\nblocks = {_toml(own)}\n{scaling}")
    return [
        *encoders,
        "# Each source is a feature set of its own, and every algorithm runs on each.\n" + "\n".join(sets),
    ]


def _medium(path: Path) -> str:
    with suppress(SimbenchError):
        return Stimuli.from_folder(path)[1].medium
    return ""


def _pretrained(medium: str, name: str) -> str:
    return PRETRAINED.format(medium=medium, name=_key(name), model=MODELS[medium])


def _is_binary(values: Array) -> bool:
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


def _is_mixed(path: Path, dataset: Dataset | None, names: Sequence[str]) -> bool:
    """Whether features differ in their units. Unread, those of a table are taken to, and those of an array not."""
    if dataset is None:
        return path.suffix.lower() not in (".npy", ".npz", ".mat", ".vec", ".txt")
    blocks = [block.values[:5000] for block in map(dataset.block, names) if isinstance(block, Block)]
    if all(map(_is_binary, blocks)):
        return False
    spreads = np.concatenate([np.ma.masked_invalid(values).std(axis=0).filled(0) for values in blocks])
    spreads = spreads[spreads > 0]
    if len(blocks) > 1 or not len(spreads):
        return len(blocks) > 1
    if len(spreads) < WIDE:
        return bool(spreads.max() > 2 * spreads.min())
    # A few of an embedding's columns may be several times as wide as the rest.
    low, middle, high = np.percentile(spreads, [10, 50, 90])
    return bool(high > 5 * low or spreads.max() > 30 * middle)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_key(key)} = {_toml(inner)}' for key, inner in value.items())} }}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")  # JSON's escapes are all valid in TOML
