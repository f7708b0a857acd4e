"""Odd-one-out votes on the THINGS objects (Hebart and colleagues, 2020 and 2023), with CLIP vectors."""

import numpy as np

import simbench
from simbench import Block, Dataset, Indices
from simbench_plugins.datasets.download import PublicFile

_BASE = (
    "https://raw.githubusercontent.com/MirkoTh/semantic-representations-ID/"
    "84e6e82476763ab8c597709e32986c9a0c3a6c52/data/"
)
_VICE = "https://raw.githubusercontent.com/LukasMut/VICE/f484c1446459c12c15deb2df1476f53969ad6f4d/data/"
FILES = {
    "votes": PublicFile(
        "things", "test_10_ID.txt", _BASE, "37224154a8715612949dc559d47be07f77659f48bae1fb3f4d73afa3cd53991d"
    ),
    "clip": PublicFile(
        "things",
        "clip-vit-base-p32-embeddings.npy",
        _BASE,
        "afef6e30b7ac246286e0b49e475fff4e3fdd8ab786ee34a3b8b6f57ca38d5942",
    ),
    "names": PublicFile(
        "things", "unique_id.txt", _BASE, "e2e59d02197e89776034938e7a73940a0823cacac4b6084b56b1d8959816ff76"
    ),
    "ceiling": PublicFile(
        "things", "test_triplets.csv", _VICE, "f2593378408f54fb047b2f9be040e2773be8f24118bc171d46c2c6a6da79afd4"
    ),
    "order": PublicFile(
        "things", "sortindex", _VICE, "37720adbfbdc9637c1be642ed296c3bc2afbe1d2831418b7a9f941bc03d65a08"
    ),
}


def things(*, ceiling: bool = False) -> Dataset:
    """127,304 odd-one-out votes by 264 people on the 1,854 THINGS objects.

    The ids are the objects' names, the block `clip` holds 512 CLIP values of unit length for each, and the votes are
    grouped by `participant`. The files are read from SIMBENCH_DATA, or else downloaded once.

    ceiling: add THINGS' own test set, of 20 votes on each of 1,000 triples, as the side `test` of the grouping `split`.
        The 153 other votes on those triples are left out.
    """
    with FILES["names"].reading() as path:
        names = np.loadtxt(path, dtype=str).tolist()
    with FILES["votes"].reading() as path:
        votes = np.loadtxt(path, dtype=np.int64, ndmin=2)
        triples, groups = votes[:, :3], {"participant": votes[:, 3]}
    if ceiling:
        triples, groups = _with_ceiling(triples, groups["participant"])
    return Dataset(names, {"clip": _clip}, simbench.judgements.odd_one_out(triples, groups=groups))


def _with_ceiling(triples: Indices, people: Indices) -> tuple[Indices, dict[str, np.ndarray]]:
    with FILES["order"].reading() as path:
        row_of = np.argsort(np.loadtxt(path, dtype=np.int64))
    with FILES["ceiling"].reading() as path:
        votes = np.loadtxt(path, dtype=np.int64, ndmin=2)  # three ids and the odd one's place, all from 1
        odd_last = np.argsort(votes[:, 3:4] == [1, 2, 3], axis=1, kind="stable")
        tested = np.take_along_axis(row_of[votes[:, :3] - 1], odd_last, axis=1)
        others = people.max() + 1 + np.unique(votes[:, 4], return_inverse=True)[1]
    digits = len(row_of) ** np.arange(3)
    kept = ~np.isin(np.sort(triples) @ digits, np.sort(tested) @ digits)
    split = np.repeat(["train", "test"], [int(kept.sum()), len(tested)])
    return np.vstack([triples[kept], tested]), {"participant": np.concatenate([people[kept], others]), "split": split}


def _clip() -> Block:
    with FILES["clip"].reading() as path:
        return Block(np.load(path, allow_pickle=False))
