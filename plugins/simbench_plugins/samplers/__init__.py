"""Samplers: ways to split constraints into folds."""
