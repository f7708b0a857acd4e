"""From a file to a table of cells, and from its columns to features."""

from simbench.tables.cells import MARKUP, enclosed, folded, listed, unwrapped
from simbench.tables.formats import read_table
from simbench.tables.frames import from_frame
from simbench.tables.readings import Reading, is_truth, members, read_features
from simbench.tables.table import Table

__all__ = [
    "MARKUP",
    "Reading",
    "Table",
    "enclosed",
    "folded",
    "from_frame",
    "is_truth",
    "listed",
    "members",
    "read_features",
    "read_table",
    "unwrapped",
]
