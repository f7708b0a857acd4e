"""Plugins whose annotations name types that only a type checker imports."""

from pathlib import Path

import numpy as np
import pytest

import simbench
from simbench.testing import check_learner

PLUGIN = """
from typing import TYPE_CHECKING
import numpy as np
import simbench

if TYPE_CHECKING:
    from collections.abc import Sequence
    from numpy.random import Generator
    from simbench import Array, Training, WeightedFacets

class Scaled:
    def __init__(self, scale: Array) -> None:
        self.scale = scale

    def __call__(self, a: Array, b: Array) -> Array:
        return self.scale * np.abs(a - b).sum(axis=1)

    def state(self) -> dict[str, Array]:
        return {"scale": self.scale}

def stock(train: Training, rng: Generator, *, scale: float = 1.0) -> WeightedFacets:
    return simbench.WeightedFacets(scale * np.ones(train.margins.shape[1]))

def own(train: Training, rng: Generator, *, scale: float = 1.0) -> Scaled:
    return Scaled(scale)

def either(train: Training, rng: Generator, *, scale: float = 1.0) -> Scaled | WeightedFacets:
    return Scaled(scale)

def listed(train: Training, rng: Generator, *, weights: Sequence[float] = ()) -> WeightedFacets: ...
"""


@pytest.fixture(autouse=True, params=["", "from __future__ import annotations"], ids=["deferred", "strings"])
def plugin(request):
    Path("mine.py").write_text(request.param + PLUGIN)


def spec(name, **options):
    dataset = {"use": "simulated", "items": 20, "judgements": 40, "columns": 4}
    algorithms = {"mine": {"use": f"mine.py:{name}", **options}}
    return {"dataset": dataset, "samplings": {"groups": {"folds": 2}}, "algorithms": algorithms}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["stock", "own", "either"])
def test_it_runs_and_its_model_is_saved(name):
    assert simbench.run(spec(name, scale=2), jobs=0).accuracy.notnull().all()
    model = simbench.fit_model(spec(name, scale=2))
    model.save("model.npz")
    loaded = simbench.load_model("model.npz", code=".")
    assert np.array_equal(loaded.distance("song1", ["song2"]), model.distance("song1", ["song2"]))


def test_it_passes_the_check():
    check_learner("mine.py:own")


def test_its_options_are_still_validated():
    with pytest.raises(simbench.SimbenchError, match="scale: should be a valid number"):
        simbench.run(spec("stock", scale="much"), jobs=0)


def test_an_option_of_such_a_type_is_named():
    with pytest.raises(simbench.SimbenchError, match=r"Sequence .* outside TYPE_CHECKING"):
        simbench.run(spec("listed"), jobs=0)
