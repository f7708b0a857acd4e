"""`auto` on 2,000 simulated triplets of 200 items with wide vectors, against a tuned logistic regression."""

import warnings
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegressionCV

import simbench
from benchmarks.timing import best_of, duration, header, row
from simbench import Array, Indices

ITEMS, TRIPLETS, TESTS = 200, 2000, 10_000


def problem(columns: int, kind: str) -> tuple[Array, Indices]:
    """People weigh `independent` columns, or the 16 `latent` factors that an encoder's columns would mix."""
    rng = np.random.default_rng(columns)
    X = seen = rng.normal(size=(ITEMS, columns))
    if kind == "latent":
        seen = rng.normal(size=(ITEMS, 16))
        X = seen @ rng.normal(size=(16, columns)) / 4 + X / 2
    triplets = rng.random((TRIPLETS + TESTS, ITEMS)).argsort(axis=1)[:, :3]
    margins = margins_of(seen, triplets) @ rng.exponential(size=seen.shape[1]) ** 2
    wrong = margins + 0.5 * margins.std() * rng.normal(size=len(margins)) < 0
    return X, np.where(wrong[:, None], triplets[:, [0, 2, 1]], triplets)


def margins_of(X: Array, triplets: Indices) -> Array:
    anchor, near, far = X[triplets.T]
    return (anchor - far) ** 2 - (anchor - near) ** 2


def main() -> None:
    warnings.simplefilter("ignore")
    simbench.fit("auto", np.eye(3), [[0, 1, 2]])
    header("vectors", "columns", "auto", "LogisticRegressionCV", "times as long", "test accuracy")
    signs = np.resize([1.0, -1.0], TRIPLETS)
    for kind in ("independent", "latent"):
        for columns in (128, 768, 2048):
            X, triplets = problem(columns, kind)
            train, test = triplets[:TRIPLETS], triplets[TRIPLETS:]
            ours = best_of(partial(simbench.fit, "auto", X, train))
            model = LogisticRegressionCV(Cs=7, cv=5, fit_intercept=False)
            theirs = best_of(partial(model.fit, margins_of(X, train) * signs[:, None], signs))
            scores = [each.score(X, test) for each in (ours.result, simbench.WeightedFacets(model.coef_[0]))]
            times = duration(ours.seconds), duration(theirs.seconds), f"{ours.seconds / theirs.seconds:.1f}"
            row(kind, columns, *times, "{:.1%} and {:.1%}".format(*scores))
