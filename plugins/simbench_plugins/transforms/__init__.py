"""Transforms of feature columns, fitted on training items."""
