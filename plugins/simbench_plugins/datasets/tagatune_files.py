"""The files of MagnaTagATune, and what its two datasets share."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from simbench import Indices, SimbenchError
from simbench.judgements import Table, read_table
from simbench_plugins.datasets.download import PublicFile

Judgements = Literal["constraints", "rankings"]

_FOLDER = "magnatagatune"
_OFFICIAL = "https://mirg.city.ac.uk/datasets/magnatagatune/"
FILES = {
    "features": PublicFile(
        _FOLDER,
        "rel_music_raw_features+simdata_ISMIR12.mat",
        "https://raw.githubusercontent.com/funzi-son/RelSim/89c9fd68431c2367a0b5de8db000ba18236c6d6d/data/",
        "e04af386e5b13b7f9ea74d4bd0f20da52fec8e0fe36daa10fac7847e8543d7f7",
    ),
    "comparisons": PublicFile(
        _FOLDER, "comparisons_final.csv", _OFFICIAL, "cf210e087ed5b3f3f8b164626e1d2857cf0ba9ae66bd9229bafe042889107a98"
    ),
    "annotations": PublicFile(
        _FOLDER, "annotations_final.csv", _OFFICIAL, "99b94e95825d4fa576386a5367b9c96e0ec636e9f9c240aceb492f4728f68c3c"
    ),
    "clips": PublicFile(
        _FOLDER, "clip_info_final.csv", _OFFICIAL, "cb6108a10d3a91f0bfd7d2fbec2382559d15f20c8d28093f14e12162a47a3e78"
    ),
    "analyses": PublicFile(
        _FOLDER, "mp3_echonest_xml.zip", _OFFICIAL, "80e973e0c433e733ed3dcab9ff2e73d1ae3842b84a3ef348d53a9e88aaaa64d4"
    ),
}


def rows_of(table: Table, ids: Sequence[str]) -> Indices:
    """Each clip's row in a table with the column `clip_id`, or -1."""
    row = {clip: number for number, clip in enumerate(table.text("clip_id"))}
    return np.array([row.get(clip, -1) for clip in ids])


def known_rows(table: Table, ids: Sequence[str]) -> Indices:
    """The same, for a table that must have them all."""
    rows = rows_of(table, ids)
    if rows.min() < 0:
        raise SimbenchError(f"{table.path}: clip {ids[int(rows.argmin())]} is not in it. Use the official file.")
    return rows


def clip_info(ids: Sequence[str]) -> dict[str, list[str]]:
    """The title, artist and album of these clips."""
    table = read_table(FILES["clips"].fetch(), header=True)
    rows = known_rows(table, ids)
    return {name: table.text(name)[rows].tolist() for name in ("title", "artist", "album")}


def clip_labels(ids: Sequence[str], download: bool) -> dict[str, list[str]]:
    """The clip info if it is at hand or to be downloaded, and otherwise no labels."""
    return clip_info(ids) if download or FILES["clips"].at_hand() else {}


def numbered(name: str, count: int) -> list[str]:
    """Column names from `name_1` on."""
    return [f"{name}_{number + 1}" for number in range(count)]
