"""From a file to a table of cells."""

from simbench.tables.formats import read_table
from simbench.tables.table import Table

__all__ = ["Table", "read_table"]
