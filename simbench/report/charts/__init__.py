"""The charts, as plain Vega-Lite dicts. Altair takes longer to import than a page takes to write."""
