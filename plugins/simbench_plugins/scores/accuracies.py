"""Shares of constraints or of whole answers that a model has right."""

from functools import partial

from simbench import Array, Compared, score_traits, traits

share = partial(score_traits, better="higher", range=(0, 1), percent=True)
always = traits(default=lambda constraints: True)


@always
@share(label="constraints satisfied", chance=1 / 2, pooling="majority", leads=True)
def accuracy(test: Compared) -> Array:
    """The share of constraints satisfied."""
    return test.satisfied


@always
@share(label="constraints satisfied, by weight", chance=1 / 2, pooling="majority", weighted=True, values_of="accuracy")
def weighted_accuracy(test: Compared) -> Array:
    """The share of constraints satisfied, each counted by its weight or votes."""
    return test.satisfied


@always
@share(label="rankings fully correct", rows="ranking", weighted=True)
def ranking_accuracy(test: Compared) -> Array:
    """The share of rankings whose constraints are all satisfied."""
    return test.satisfied


@always
@share(label="odd ones out picked", rows="odd_one_out", chance=1 / 3, pooling="majority", weighted=True)
def odd_one_out_accuracy(test: Compared) -> Array:
    """The share of odd-one-out answers that the model gives too."""
    return test.satisfied
