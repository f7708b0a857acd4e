import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import simbench
from simbench import SimbenchError
from simbench_plugins.samplers import drawn
from simbench_plugins.samplers.given import given as given_folds
from simbench_plugins.samplers.items import items as item_sampler


def answers(items, count, seed=0, **groups):
    rng = np.random.default_rng(seed)
    rows = np.array([rng.choice(items, 3, replace=False) for _ in range(count)])
    return simbench.judgements.odd_one_out(rows, groups={name: np.resize(v, count) for name, v in groups.items()})


@given(st.integers(0, 1000), st.integers(2, 10), st.sampled_from(["triple", "participant", "triple+participant"]))
def test_each_repeat_tests_every_constraint_once_with_groups_whole(seed, folds, by):
    data = answers(200, 60, seed, participant=np.random.default_rng(seed).permutation(np.r_[:12, [0] * 30]))
    drawn_folds = drawn.groups(data, np.random.default_rng(seed), by=by.split("+"), folds=folds, repeats=2)
    for repeat in (0, 1):
        assert sorted(np.concatenate([f.test for f in drawn_folds if f.repeat == repeat])) == list(range(len(data)))
    for fold in drawn_folds:
        assert len(fold.test) and len(fold.train) + len(fold.test) == len(data)
        for name in by.split("+"):
            assert not set(data.group(name)[fold.train]) & set(data.group(name)[fold.test])


def test_constraints_fall_into_equal_folds():
    assert {len(fold.test) for fold in drawn.constraints(answers(900, 430), np.random.default_rng(0))} == {86}


@pytest.mark.parametrize(("sampler", "items"), [(drawn.components, 2000), (item_sampler, 30)])
def test_no_item_is_on_both_sides(sampler, items):
    data = answers(items, 150)
    for fold in sampler(data, np.random.default_rng(0)):
        assert not set(data.items(fold.train)) & set(data.items(fold.test))


def test_components_sends_densely_connected_data_to_items():
    with pytest.raises(SimbenchError, match="Use the sampler `items`"):
        drawn.components(answers(30, 150), np.random.default_rng(0))


def test_items_repeats_a_small_study_but_not_a_large_one():
    passes = [{f.repeat for f in item_sampler(answers(30, count), np.random.default_rng(0))} for count in (150, 5000)]
    assert list(map(len, passes)) == [10, 1]


def test_a_column_gives_folds_or_one_split():
    data = answers(50, 12, part=["Train", "train ", "test"], fold=["10", "2", "1"])
    (split,) = given_folds(data, None, column="Part")
    assert (len(split.train), len(split.test)) == (16, 8)
    tested = [data.level("fold", data.groups["fold"][fold.test[0]]) for fold in given_folds(data, None)]
    assert tested == ["1", "2", "10"]
    with pytest.raises(SimbenchError, match="Did you mean part"):
        given_folds(data, None, column="parts")


@pytest.mark.parametrize("top", [50, 10**12, 2**62])
def test_many_groups_are_numbered_in_sorted_order(top):
    values = np.random.default_rng(0).integers(top, size=20_000)
    data = simbench.Constraints(np.tile([0, 1, 2], (20_000, 1)), groups={"g": values})
    assert np.array_equal(data.group("g"), np.unique(values, return_inverse=True)[1])


def test_new_items_keeps_a_tested_item_and_its_twin_out_of_training():
    rows, studies = [[0, 1, 2], [3, 4, 5], [6, 7, 8]], ["a", "b", "c"]
    data = simbench.Constraints(rows, groups={"study": studies}, twins=np.array([0, 1, 2, 0, 4, 5, 6, 7, 8]))
    folds = given_folds(data, None, column="study", new_items=True)
    assert {fold.name: fold.train.tolist() for fold in folds} == {"a": [2], "b": [2], "c": [0, 1]}
    with pytest.raises(SimbenchError, match="nothing to train on"):
        given_folds(data.replace(twins=np.array([0, 1, 2, 0, 4, 5, 0, 7, 8])), None, column="study", new_items=True)
