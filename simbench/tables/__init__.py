"""From a file to a table of cells, and from its columns to features."""

from simbench.tables.cells import MARKUP, enclosed, folded, listed, shown, unwrapped
from simbench.tables.formats import Dialect, read_stored, read_table
from simbench.tables.frames import from_frame
from simbench.tables.readings import Reading, is_truth, members, read_features
from simbench.tables.stacking import read_stacked, stack
from simbench.tables.stored import ARRAYS, TABLES, Stored, files_at, is_stray, natural, one_file, open_zip
from simbench.tables.table import Table

__all__ = [
    "ARRAYS",
    "MARKUP",
    "TABLES",
    "Dialect",
    "Reading",
    "Stored",
    "Table",
    "enclosed",
    "files_at",
    "folded",
    "from_frame",
    "is_stray",
    "is_truth",
    "listed",
    "members",
    "natural",
    "one_file",
    "open_zip",
    "read_features",
    "read_stacked",
    "read_stored",
    "read_table",
    "shown",
    "stack",
    "unwrapped",
]
