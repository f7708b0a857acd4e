from graphlib import CycleError, TopologicalSorter
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simbench import judgements
from simbench.judgements import cycles

TRIPLETS = st.lists(st.permutations(range(5)).map(lambda items: tuple(items[:3])), max_size=40)


def is_acyclic(triplets):
    graph = TopologicalSorter()
    for anchor, near, far in triplets:
        graph.add(frozenset((anchor, far)), frozenset((anchor, near)))
    try:
        graph.prepare()
    except CycleError:
        return False
    return True


@given(TRIPLETS)
def test_consolidation_leaves_no_cycle_and_removes_nothing_that_could_stay(rows):
    kept = list(map(tuple, judgements.consolidate(judgements.triplets(rows)).triplets.tolist()))
    assert is_acyclic(kept)
    winners = {row for row in rows if rows.count(row) > rows.count((row[0], row[2], row[1]))}
    assert set(kept) <= winners
    assert not any(is_acyclic([*kept, row]) for row in winners - set(kept))


@given(TRIPLETS, st.permutations(range(5)))
def test_consolidation_leaves_acyclic_input_alone(rows, places):
    x = 2.0 ** np.array(places)
    rows = list(dict.fromkeys((s, a, b) for s, a, b in rows if abs(x[s] - x[a]) < abs(x[s] - x[b])))
    before = judgements.triplets(rows, np.arange(len(rows)) + 0.5)
    after = judgements.consolidate(before)
    assert (after.triplets.tolist(), after.weights.tolist()) == (before.triplets.tolist(), before.weights.tolist())
    assert after.raw is before


@given(st.permutations(range(1, 9)))
def test_a_lone_cycle_loses_its_lightest_edge(weights):
    ring = [(0, 1 + place, 1 + (place + 1) % 8) for place in range(8)]
    after = judgements.consolidate(judgements.triplets(ring, weights))
    assert sorted(after.weights) == list(range(2, 9))
    assert after.counts["edges removed to break longer cycles"] == 1


def test_small_tangles_lose_close_to_the_least_possible_weight():
    rng = np.random.default_rng(0)
    orders = np.array(list(permutations(range(7))))
    found = least = 0
    for _ in range(50):
        tail, head = rng.permuted(np.triu_indices(7, 1), axis=0)
        weights = rng.integers(1, 10, len(tail)).astype(float)
        found += weights[cycles.feedback_edges(tail, head, weights, 7)].sum()
        least += ((orders[:, tail] > orders[:, head]) @ weights).min()
    assert least <= found <= 1.03 * least


def test_compiled_and_interpreted_searches_agree(monkeypatch):
    rng = np.random.default_rng(0)
    tail, head = rng.permuted(np.triu_indices(30, 1), axis=0)
    weights = rng.random(len(tail))
    interpreted = cycles.feedback_edges(tail, head, weights, 30)
    monkeypatch.setattr(cycles, "COMPILE_FROM", 0)
    assert (cycles.feedback_edges(tail, head, weights, 30) == interpreted).all()


def test_only_groupings_that_merged_constraints_agree_on_survive():
    groups = {"fold": ["a", "a", "a", "b"], "who": [1, 2, 3, 1]}
    after = judgements.consolidate(judgements.triplets([[0, 2, 1], [0, 1, 2], [0, 1, 2], [3, 4, 5]], groups=groups))
    assert after.triplets.tolist() == [[0, 1, 2], [3, 4, 5]]
    assert list(after.groups) == ["fold"]
    assert [after.level("fold", code) for code in after.groups["fold"]] == ["a", "b"]
    assert after.votes


@pytest.mark.parametrize("weights", [[1, 2, 3], [0.1, 0.2, 0.3]])
def test_a_draw_leaves_nothing(weights):
    assert not len(judgements.consolidate(judgements.triplets([[0, 1, 2], [0, 1, 2], [0, 2, 1]], weights)))
