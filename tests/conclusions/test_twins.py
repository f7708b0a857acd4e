import numpy as np
import pytest

from simbench import Constraints, Dataset, Stimuli
from simbench.analysis.notes import reach
from simbench.features.twins import find_twins

SOME = Constraints([[0, 1, 2]])


def twins_of(blocks, stimuli=None):
    count = len(stimuli or next(iter(blocks.values())))
    found = find_twins(Dataset(range(count), blocks, SOME, stimuli=stimuli), {})
    return None if found is None else found.tolist()


def test_the_same_fine_features_make_twins(rng):
    assert twins_of({"x": rng.normal(size=(4, 6))[[0, 1, 2, 3, 1, 0]]}) == [0, 1, 2, 3, 1, 0]


def test_the_same_file_makes_twins_whatever_the_features_say(rng, tmp_path):
    paths = [tmp_path / f"{k}.txt" for k in range(4)]
    for path, text in zip(paths, "abca", strict=True):
        path.write_text(text)
    assert twins_of({"x": rng.normal(size=(4, 3))}, Stimuli("texts", paths)) == [0, 1, 2, 0]


@pytest.mark.parametrize("count", [12, 200])
def test_a_shared_genre_and_year_do_not(rng, count):
    genre, year = np.eye(4)[rng.integers(4, size=count)], rng.integers(1990, 1994, size=count)
    assert twins_of({"genre": genre, "year": year}) is None


def test_any_supplied_block_that_tells_items_apart_counts_even_if_the_spec_leaves_it_out(rng):
    repeated = np.tile(rng.normal(size=(3, 6)), (2, 1))
    assert twins_of({"used": repeated, "unused": lambda: rng.normal(size=(6, 2))}) is None


def test_twins_are_one_item_to_folds_and_to_the_audit(rng, run, answered):
    points, features = rng.normal(size=(12, 2)), np.tile(rng.normal(size=(12, 20)), (2, 1))
    rows = np.vstack([answered(points, 400), answered(points, 400) + 12])
    data = Constraints(rows, groups={"lab": np.repeat([0, 1], 400)})
    results = run(data, features, samplings={"groups": {"by": "lab"}, "items": {}})
    assert reach(results, "groups").tests == "new values of lab, known items"
    assert reach(results, "items").tests == "new items"
    assert results.cube["shared_items"].sel(sampling="items").max() == 0


def test_items_that_lack_a_stimulus_are_no_twins(rng):
    assert twins_of({"x": rng.normal(size=(4, 3))}, Stimuli("texts", ["a", None, None, "b"])) is None
