"""MagnaTagATune as Wolff, Stober, Nürnberger and Weyde prepared it for ISMIR 2012."""

from typing import Any

import numpy as np

import simbench
from simbench import Block, Constraints, Dataset, Indices
from simbench_plugins.datasets.tagatune_context import context_blocks
from simbench_plugins.datasets.tagatune_files import FILES, Judgements, clip_labels, numbered
from simbench_plugins.datasets.tagatune_tags import TAGS

# In the file's order. The file has no names: the tags were matched against the annotations, the others are inferred.
COLUMNS = {
    **{name: [name] for name in ("time_signature", "danceability", "energy", "key", "loudness", "mode")},
    **{name: numbered(name, 12) for name in ("pitch_mean", "pitch_std")},
    "tags": TAGS,
    "tempo": ["tempo"],
    **{name: numbered(name, 12) for name in ("timbre_mean", "timbre_std")},
    "genres": numbered("genre", 41),
}


def magnatagatune(
    *, judgements: Judgements = "constraints", context: bool = False, download_titles: bool = False
) -> Dataset:
    """The 2012 paper's 1019 clips with 197 features, and the votes of TagATune's players (CC BY-NC-SA 3.0).

    The file is read from SIMBENCH_DATA, or else downloaded once. Titles, artists and albums become labels if the
    official clip info is in either place.

    judgements: "constraints" for the 860 weighted constraints, with the authors' folds as the grouping `fold`;
        "rankings" for the 578 rankings that the 2011 paper's rule makes of the same votes.
    context: add the blocks `album_tags` and `track_tags`: the 188 raw tags over all annotated clips of a clip's album,
        and of its track. They use no judgement, and need the official annotations and clip info.
    download_titles: download the clip info if it is not there.
    """
    from scipy.io import loadmat

    with FILES["features"].reading() as path:
        content = loadmat(path)
        ids = [str(clip) for clip in content["sonindex"].ravel()]
        parts = np.split(content["sonfeatures"], np.cumsum([len(names) for names in COLUMNS.values()])[:-1], axis=1)
        blocks = {name: Block(part, COLUMNS[name]) for name, part in zip(COLUMNS, parts, strict=True)}
        constraints = _constraints(content)
    if context:
        blocks |= context_blocks(ids)
    if judgements == "rankings":
        constraints = simbench.judgements.rankings_from_votes(*_histograms(constraints))
    return Dataset(ids, blocks, constraints, clip_labels(ids, download_titles))


def _constraints(content: dict[str, Any]) -> Constraints:
    """The ten test sets hold every constraint once, and each training set is the other nine."""
    tests = content["sontest"].ravel()
    rows = np.vstack(tests)
    position = {clip: index for index, clip in enumerate(content["sonindex"].ravel())}
    triplets = [[position[clip] for clip in row] for row in rows[:, :3]]
    fold = np.repeat(np.arange(1, len(tests) + 1), [len(test) for test in tests])
    return Constraints(triplets, rows[:, 3], {"fold": fold}, votes=True)


def _histograms(constraints: Constraints) -> tuple[Indices, Indices]:
    """Each triple with its votes for the odd one out, less the smallest of the three.

    A constraint's weight is the votes for its far item less those for its near item. So the heaviest constraint in
    which an item is far gives that item's lead over the item with the fewest votes.
    """
    triples, triple = np.unique(np.sort(constraints.triplets, axis=1), axis=0, return_inverse=True)
    place = (triples[triple] == constraints.triplets[:, 2:]).argmax(axis=1)
    counts = np.zeros_like(triples)
    np.maximum.at(counts, (triple, place), constraints.weights.astype(int))
    return triples, counts
