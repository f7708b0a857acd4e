"""Odd-one-out votes on the THINGS objects (Hebart and colleagues, 2020 and 2023), with CLIP vectors."""

import numpy as np

import simbench
from simbench import Block, Dataset
from simbench_plugins.datasets.download import PublicFile

_BASE = (
    "https://raw.githubusercontent.com/MirkoTh/semantic-representations-ID/"
    "84e6e82476763ab8c597709e32986c9a0c3a6c52/data/"
)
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
}


def things() -> Dataset:
    """127,304 odd-one-out votes by 264 people on the 1,854 THINGS objects.

    The ids are the objects' names, the block `clip` holds 512 CLIP values of unit length for each, and the votes are
    grouped by `participant`. The files are read from SIMBENCH_DATA, or else downloaded once.
    """
    with FILES["names"].reading() as path:
        names = np.loadtxt(path, dtype=str).tolist()
    with FILES["votes"].reading() as path:
        votes = np.loadtxt(path, dtype=np.int64, ndmin=2)
        constraints = simbench.judgements.odd_one_out(votes[:, :3], groups={"participant": votes[:, 3]})
    return Dataset(names, {"clip": _clip}, constraints)


def _clip() -> Block:
    with FILES["clip"].reading() as path:
        return Block(np.load(path, allow_pickle=False))
