"""MagnaTagATune from its official files, as Wolff and Weyde used it for ISMIR 2011."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Literal

import numpy as np

import simbench
from simbench import Block, Dataset, Frames, SimbenchError
from simbench_plugins.datasets import echonest
from simbench_plugins.datasets.tagatune_files import FILES, Judgements, clip_info, clip_labels, rows_of
from simbench_plugins.datasets.tagatune_tags import UNIONS

PLACES = ("clip1", "clip2", "clip3")


def magnatagatune_raw(
    *,
    judgements: Judgements = "constraints",
    comparisons: Path | None = None,
    genres: Path | None = None,
    merge_tags: bool = True,
    missing: Literal["error", "drop"] = "error",
    download_titles: bool = False,
) -> Dataset:
    """The compared clips of MagnaTagATune, from its official files (CC BY-NC-SA 3.0).

    The blocks are chroma and timbre (frames), key, mode, loudness, tempo and time_signature from the Echo Nest archive
    (377 MB), and the players' tags. A file is read from SIMBENCH_DATA, or else downloaded once if a block needs it.

    judgements: "constraints" nets the votes as the 2012 paper does; "rankings" follows the 2011 paper.
    comparisons: a file of votes to read in place of comparisons_final.csv, in the same layout.
    genres: a table with the columns `album` or `clip_id`, and `genres`; it adds the block `genres`.
    merge_tags: merge the 188 tags into the 101 of the 2012 paper's features.
    missing: "drop" leaves out, and counts, the constraints on clips that lack a feature in use.
    download_titles: download the clip info for titles and artists if it is not there.
    """
    table = simbench.judgements.read_table(comparisons or FILES["comparisons"].fetch(), header=True)
    clips, counts = (np.column_stack([table.numbers(f"{at}_{what}") for at in PLACES]) for what in ("id", "numvotes"))
    table.refuse((clips % 1).max(axis=1) > 0, lambda row: "a clip id is not a whole number.")
    table.refuse(np.diff(np.sort(clips)).min(axis=1) == 0, lambda row: "a clip is named twice.")
    table.refuse(counts.min(axis=1) < 0, lambda row: "a count of votes is negative.")
    numbers, first, triples = np.unique(clips, return_index=True, return_inverse=True)
    ids = [str(int(number)) for number in numbers]

    @cache
    def analyses() -> dict[str, Block | Frames]:
        mp3_paths = np.column_stack([table.text(f"{at}_mp3_path") for at in PLACES]).ravel()[first]
        with FILES["analyses"].reading() as path:
            return echonest.read_analyses(path, mp3_paths.tolist())

    blocks: dict[str, Callable[[], Block | Frames]] = {
        name: partial(lambda block: analyses()[block], name) for name in echonest.BLOCKS
    }
    blocks["tags"] = partial(_tags, ids, merge_tags)
    if genres:
        blocks["genres"] = partial(_genres, ids, genres)
    convert = simbench.judgements.rankings_from_votes if judgements == "rankings" else simbench.judgements.votes
    return Dataset(ids, blocks, convert(triples, counts), clip_labels(ids, download_titles), missing == "drop")


def _tags(ids: Sequence[str], merge: bool) -> Block:
    table = simbench.judgements.read_table(FILES["annotations"].fetch(), header=True)
    unions = UNIONS if merge else {tag: [tag] for tag in table.header or () if tag not in ("clip_id", "mp3_path")}
    rows = rows_of(table, ids)
    values = np.column_stack([np.max([table.numbers(tag)[rows] for tag in tags], axis=0) for tags in unions.values()])
    values[rows < 0] = np.nan
    gaps = {index: f"{table.path}: clip {clip} is not in it" for index, clip in enumerate(ids) if rows[index] < 0}
    return Block(values, list(unions), gaps)


def _genres(ids: Sequence[str], path: Path) -> Block:
    """One column for each genre in the table, whether or not a compared clip has it."""
    table = simbench.judgements.read_table(path, header=True)
    by = next((name for name in ("clip_id", "album") if name in table.names), None)
    if by is None:
        raise SimbenchError(f"{path}: a table of genres needs a column named album or clip_id, and one named genres.")
    listed: defaultdict[str, set[str]] = defaultdict(set)
    for key, cell in zip(table.text(by), table.text("genres"), strict=True):
        listed[key] |= {genre.strip() for genre in re.split("[;,]", cell)} - {""}
    names = sorted(set().union(*listed.values()))
    if not names:
        raise SimbenchError(f"{path}: it names no genre.")
    keys = ids if by == "clip_id" else clip_info(ids)["album"]
    values = [[name in listed[key] if key in listed else np.nan for name in names] for key in keys]
    gaps = {index: f'{path}: it has no {by} "{key}"' for index, key in enumerate(keys) if key not in listed}
    return Block(np.array(values), names, gaps)
