"""Runs on data that is made to mislead."""

import numpy as np
import pytest

import simbench
from simbench.analysis.results import Results


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def run(monkeypatch):
    """run(constraints, features, top-level keys) gives the Results. The features are noise unless given."""

    def run(constraints, features=None, **spec):
        if features is None:
            features = np.random.default_rng(1).normal(size=(constraints.n_items, 8))
        dataset = simbench.Dataset([f"s{k}" for k in range(len(features))], {"x": features}, constraints)
        monkeypatch.setattr("simbench_plugins.datasets.simulated.Dataset", lambda **_: dataset)
        spec = {"dataset": "simulated", "algorithms": {"euclidean": {}}} | spec
        return Results(simbench.run(spec, "out", jobs=0))

    return run


@pytest.fixture
def answered(rng):
    """So many random triplets, ordered by the distance between these points."""

    def answered(points, count):
        rows = rng.random((count, len(points))).argsort(axis=1)[:, :3]
        near, far = (np.linalg.norm(points[rows[:, 0]] - points[rows[:, k]], axis=1) for k in (1, 2))
        return np.where((near < far)[:, None], rows, rows[:, [0, 2, 1]])

    return answered


@pytest.fixture
def rated():
    """Every pair of these points, rated by each of so many people."""

    def rated(points, people=1, **groups):
        pairs = np.tile(np.transpose(np.triu_indices(len(points), 1)), (people, 1))
        person = np.repeat(np.arange(people), len(pairs) // people)
        values = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
        values += np.random.default_rng(2).normal(scale=0.1, size=len(pairs))
        groups = {"participant": person} | {name: of(person) for name, of in groups.items()}
        return simbench.judgements.ratings(pairs, values, higher="different", groups=groups)

    return rated
