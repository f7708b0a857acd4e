"""Correlations of a model's distances with each person's ratings.

A rating's value is its person's correlation plus its influence: how far that correlation moves as the rating counts
for more. Influences have the mean 0, so the values' mean is the correlation, and their spread gives its error.
A model that gives all of a person's pairs one distance has the correlation 0.
"""

from functools import partial

import numpy as np

from simbench import Array, Indices, Rated, score_traits, traits

correlation = partial(score_traits, rows="ratings", better="higher", range=(-1, 1), chance=0)


@traits(default=lambda constraints: True)
@correlation(label="Spearman's ρ", pooling="ranks", leads=True)
def spearman(test: Rated) -> Array:
    """Spearman's rank correlation with each person's ratings, averaged over people."""
    model, human = test.ranking(test.distances), test.ranking(test.ratings)
    (x, x_factor), (y, y_factor) = test.standardised(model.shares), test.standardised(human.shares)
    rho, influence = _product_moment(test, x, y)
    # A rating that counts for more also raises the ranks of those above it.
    influence += x_factor * model.mean_above(y - rho * x) + y_factor * human.mean_above(x - rho * y)
    return rho + influence - test.mean(influence)


@correlation(label="Pearson's r", pooling="standardised")
def pearson(test: Rated) -> Array:
    """Pearson's correlation with each person's ratings, averaged over people.

    It takes the distances as the model gives them, which for most learners are squared.
    """
    x, y = test.standardised(test.distances)[0], test.standardised(test.ratings)[0]
    r, influence = _product_moment(test, x, y)
    n = np.bincount(test.person)[test.person]
    # Influences understate the error of a few ratings; for unrelated normal values, by this factor.
    influence *= np.sqrt((n + 2) / (n - 2)) * _leverage(test, (x**2 + y**2) / 2, n)
    return r + influence - test.mean(influence)


@correlation(label="Kendall's τ", pooling="ranks")
def kendall(test: Rated) -> Array:
    """Kendall's τ-b with each person's ratings, averaged over people."""
    model, human = test.ranking(test.distances), test.ranking(test.ratings)
    concordance = _concordance(model.positions, human.positions) - (len(test) - model.sizes)  # other people's all agree
    untied = np.array([model.sizes - model.tied, human.sizes - human.tied])
    typical = np.maximum([test.mean(each) for each in untied], 1e-12)
    value = concordance / np.sqrt(typical.prod(axis=0))
    tau = test.mean(value)
    return tau + 2 * value - tau * (untied / typical).sum(axis=0)


def _product_moment(test: Rated, x: Array, y: Array) -> tuple[Array, Array]:
    """The correlation of two standard scores, and each rating's influence on it."""
    r = test.mean(x * y)
    return r, x * y - r * (x**2 + y**2) / 2


def _leverage(test: Rated, squares: Array, n: Indices) -> Array:
    """An outlying item pulls the line to itself, and so hides its influence. This undoes that, up to threefold."""
    keys = test.person[:, None] * (test.pairs.max() + 1) + test.pairs
    item = np.unique(keys.ravel(), return_inverse=True)[1]
    held, due = (np.bincount(item, share.repeat(2))[item] for share in (squares / n, 1 / n))
    return np.clip((1 - due) / np.maximum(1 - held, 1e-9), 1, 3).reshape(-1, 2).max(axis=1)


def _concordance(x: Indices, y: Indices) -> Indices:
    """Σ_j sign(x_i − x_j) sign(y_i − y_j) for each i, in n log n steps."""
    total = np.zeros(len(x), dtype=np.int64)
    # Two rows that tie in x come once in each order, and so cancel out.
    for tie_break in (y, -y):
        order = np.lexsort((tie_break, x))
        total[order] += _concordance_with_place(y[order])
    return total // 2


def _concordance_with_place(y: Indices) -> Indices:
    """Σ_j sign(i − j) sign(y_i − y_j). Two rows are counted at the highest bit in which their y differ."""
    n = len(y)
    total, row = np.zeros(n, dtype=np.int64), np.arange(n)
    for bit in reversed(range(int(y.max()).bit_length())):
        # Rows that agree in all higher bits stand together, in their first order.
        bounds = np.concatenate([[0], np.flatnonzero(np.diff(y >> (bit + 1))) + 1, [n]])
        start, end = np.repeat(bounds[:-1], np.diff(bounds)), np.repeat(bounds[1:], np.diff(bounds))
        is_set = (y >> bit) & 1 == 1
        ones = np.concatenate([[0], np.cumsum(is_set)])
        zeros = np.arange(n + 1) - ones
        total += np.where(is_set, 2 * zeros[:-1] - zeros[start] - zeros[end], ones[start] + ones[end] - 2 * ones[:-1])
        order = np.argsort(is_set, kind="stable")
        y, row, total = y[order], row[order], total[order]
    return total[np.argsort(row)]
