"""Datasets: items, their features and the judgements on them."""
