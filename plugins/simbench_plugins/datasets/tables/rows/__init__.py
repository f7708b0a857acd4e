"""A table with a judgement in each row: its shape, the role of each column, and its cells as items."""
