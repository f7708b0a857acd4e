"""Whether a saved model that a plugin is given, such as a prior, was trained on the judgements under test.

A model keeps a hash of each judgement, and of who gave it. Any option that names a model's file is checked.
"""

import hashlib
import json
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from simbench.base.errors import SimbenchError
from simbench.base.types import Mask
from simbench.core.plugin import Plugin
from simbench.data.constraints import Constraints
from simbench.data.dataset import Dataset
from simbench.data.ratings import Ratings
from simbench.data.rows import ANSWER, Rows

NOBODY = 0


class Trained(NamedTuple):
    """What a model's file says of its training. `seen` is rows × (judgement, participant); format 1 has none."""

    path: Path
    seen: np.ndarray
    ids: Sequence[str]
    data_hash: str


def models_of(plugins: Iterable[Plugin]) -> list[Trained]:
    files = dict.fromkeys(file for plugin in plugins for file in plugin.files if zipfile.is_zipfile(file))
    return [model for file in files if (model := _read(file))]


def _read(path: Path) -> Trained | None:
    try:
        with np.load(path, allow_pickle=False) as file:
            about = json.loads(file["about"].tobytes())
            seen = file["seen"] if "seen" in file else np.empty((0, 2), dtype=np.uint64)
            return Trained(path, seen, about["ids"], about["origin"]["data_hashes"]["judgements"])
    except OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile:
        return None  # it is no model, or its plugin will say what is wrong with it


def seen_in(dataset: Dataset, priors: Iterable[Trained]) -> np.ndarray:
    """What a model of this dataset has seen: its judgements, and those of its own priors."""
    own = _hashes(_given(dataset.constraints), dataset.ids)
    return np.vstack([own, *(prior.seen for prior in priors)])


def refuse_overlap(model: Trained, dataset: Dataset, data_hash: str, tested: Mask) -> None:
    """`tested` marks rows of the dataset's `judged`."""
    judged, table = dataset.constraints.judged, _given(dataset.constraints)
    if table is not judged:  # a vote is tested if what consolidation left of its triple is
        triples = Constraints(np.vstack([table.members, judged.members[tested]])).group("triple")
        tested = np.isin(triples[: len(table)], triples[len(table) :])
    what, who = _hashes(table, dataset.ids).T
    theirs, by = model.seen.T
    shared = np.isin(what, theirs[by == NOBODY]) | np.isin(_mixed(what, who), _mixed(theirs, by))
    shared |= (who == NOBODY) & np.isin(what, theirs)
    if not len(model.seen):  # format 1 can only tell whether all judgements are the same
        shared |= model.data_hash == data_hash
    if count := _count(table, shared & tested):
        raise SimbenchError(
            f"the model {model.path.name} was trained on {count:,} of the {_count(table, tested):,} judgements that "
            "this run tests, so it would know the answers. Fit it without them. If they are other people's answers "
            "to the same questions, give both datasets a `participant`, or say so at the top of the spec: "
            f'innocent = ["{model.path.name}"].'
        )


def _given(constraints: Constraints) -> Rows:
    return constraints.judged if constraints.raw is None else constraints.raw


def _count(table: Rows, rows: Mask) -> int:
    is_grouped = {"ranking", "odd_one_out"} & table.groups.keys()
    return len(np.unique(table.group(ANSWER)[rows])) if is_grouped else int(rows.sum())


def _hashes(table: Rows, ids: Sequence[str]) -> np.ndarray:
    items = _of_texts(ids)[table.members].T
    if isinstance(table, Ratings):
        what = _mixed(*np.sort(items, axis=0), np.abs(table.distances).view(np.uint64))
    else:
        what = _mixed(*items)
    who = np.full(len(table), NOBODY, dtype=np.uint64)
    if "participant" in table.groups:
        people, person = np.unique(table.groups["participant"], return_inverse=True)
        who = _of_texts([table.level("participant", code) for code in people])[person]
    return np.column_stack([what, who])


def _of_texts(texts: Sequence[str]) -> np.ndarray:
    plain = (text.strip().casefold().encode(errors="replace") for text in texts)
    return np.frombuffer(b"".join(hashlib.blake2b(text, digest_size=8).digest() for text in plain), dtype="<u8")


def _mixed(*columns: np.ndarray) -> np.ndarray:
    """One hash of each row, in which the order of the columns counts. It is part of the model's format."""
    total = np.zeros(len(columns[0]), dtype=np.uint64)
    for column in columns:
        total = (total ^ column) * np.uint64(0x9E3779B97F4A7C15)
        total ^= total >> np.uint64(32)
    return total
