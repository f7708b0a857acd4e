"""Samplers: ways to split constraints into folds."""

MODULES = {"drawn": "constraints groups components", "items": "items", "given": "given whole"}
