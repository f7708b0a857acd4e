"""What the players' tags say about a clip's album and track. A clip's own tags are few and noisy."""

from collections.abc import Sequence

import numpy as np

from simbench import Block
from simbench.judgements import read_table
from simbench_plugins.datasets.tagatune_files import FILES, known_rows

# Each block, and the columns of the clip info that its clips have in common.
CONTEXTS = {"album_tags": ("album",), "track_tags": ("album", "track_number")}


def context_blocks(ids: Sequence[str]) -> dict[str, Block]:
    """For each clip the root of the mean tags of the annotated clips around it, at length 1 (or 0, without a tag)."""
    annotations, info = (read_table(FILES[name].fetch(), header=True) for name in ("annotations", "clips"))
    tags = [name for name in annotations.header or () if name not in ("clip_id", "mp3_path")]
    values = np.column_stack([annotations.numbers(tag) for tag in tags])
    annotated, ours = known_rows(info, annotations.text("clip_id")), known_rows(info, ids)
    blocks = {}
    for name, columns in CONTEXTS.items():
        keys = ["\t".join(parts) for parts in zip(*map(info.text, columns), strict=True)]
        group = np.unique(keys, return_inverse=True)[1]
        sums = np.column_stack([np.bincount(group[annotated], tag, len(keys))[group[ours]] for tag in values.T])
        shares = sums / np.maximum(sums.sum(axis=1, keepdims=True), 1)  # their roots have length 1
        blocks[name] = Block(np.sqrt(shares), [f"{name.removesuffix('_tags')} {tag}" for tag in tags])
    return blocks
