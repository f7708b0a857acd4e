"""Distances between two items on some columns. Each takes two arrays of pairs × columns."""

import numpy as np

from simbench import Array, traits


def absolute(left: Array, right: Array) -> Array:
    """The absolute difference, as one facet per column."""
    return np.abs(left - right)


@traits(squares=True)
def squared(left: Array, right: Array) -> Array:
    """The squared difference, as one facet per column."""
    return (left - right) ** 2


def euclidean(left: Array, right: Array) -> Array:
    """The Euclidean distance over the columns."""
    return np.sqrt(squared(left, right).sum(axis=1))


def manhattan(left: Array, right: Array) -> Array:
    """The sum of absolute differences over the columns."""
    return absolute(left, right).sum(axis=1)


def cosine(left: Array, right: Array) -> Array:
    """One minus the cosine of the angle. A zero vector is at 0 from another, and at 1 from anything else."""
    lengths = np.linalg.norm(left, axis=1) * np.linalg.norm(right, axis=1)
    cosines = (left * right).sum(axis=1) / np.where(lengths > 0, lengths, 1)
    return np.clip(1 - cosines, 0, 2) * mismatch(left, right)


def jaccard(left: Array, right: Array) -> Array:
    """One minus the share of tags that both items have, of those that either has. Two empty sets are at 0.

    An item has a tag where its column is above 0.
    """
    left_has, right_has = left > 0, right > 0
    return (left_has ^ right_has).sum(axis=1) / np.maximum((left_has | right_has).sum(axis=1), 1)


def mismatch(left: Array, right: Array) -> Array:
    """0 if the items agree in all the columns, else 1. For categories such as key or mode."""
    return (left != right).any(axis=1).astype(float)
