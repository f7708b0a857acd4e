"""Datasets: items, their features and the judgements on them."""

MODULES = {
    "tables": "tables",
    "simulated": "simulated",
    "magnatagatune": "magnatagatune",
    "magnatagatune_raw": "magnatagatune-raw",
    "things": "things",
    **{f"studies.{name}": name for name in ("timbre", "instruments", "aset400", "materials", "objects92", "words")},
}
