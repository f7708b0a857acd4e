"""Ratings, matrices and sortings as surveys and programs store them."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from simbench import SimbenchError, judgements
from simbench_plugins.datasets.tables import tables

rng = np.random.default_rng(2)
NAMES = np.array([f"s{item}" for item in range(8)], dtype=object)
PAIRS = np.array(list(combinations(range(8), 2)))
VALUES, PILES, ORDER = rng.integers(1, 8, (2, len(PAIRS))), rng.integers(1, 4, (2, 8)), rng.permutation(8)
SQUARES = np.zeros((2, 8, 8))
SQUARES[:, *PAIRS.T] = SQUARES[:, *PAIRS.T[::-1]] = VALUES
SHUFFLED = SQUARES[:, ORDER][:, :, ORDER]
FIRST, SECOND = NAMES[PAIRS.T]


def listed(constraints):
    return sorted(constraints.triplets.tolist())


def truth(squares):
    return listed(judgements.matrix(squares, higher="different"))


def load(given, kind, **options):
    items, higher = pd.DataFrame({"id": NAMES, "x": rng.random(8)}), None if kind == "labels" else "different"
    given = pd.DataFrame(given) if isinstance(given, dict) else given
    return listed(tables(items=items, judgements=given, kind=kind, higher=higher, **options).constraints)


def saved(**variables):
    savemat("data.mat", variables)
    return Path("data.mat")


def test_a_survey_with_three_header_rows_names_the_pairs_in_its_questions():
    rows = [["Response ID", *(f"How different are {a} and {b}?" for a, b in NAMES[PAIRS])]]
    rows += [[json.dumps({"ImportId": f"QID{at}"}) for at in range(len(PAIRS) + 1)]]
    rows += [[f"R_{person}", *own] for person, own in enumerate(VALUES)]
    pd.DataFrame(rows, columns=["ResponseId", *(f"Q{at}" for at in range(len(PAIRS)))]).to_csv("a.csv", index=False)
    assert load(Path("a.csv"), "ratings") == truth(SQUARES)


def test_a_scales_labels_and_a_column_of_deviations_are_passed_over():
    points = [f"{value} - far apart" if value == 7 else value for value in VALUES[0]]
    assert load({"a": FIRST, "b": SECOND, "rating": points}, "ratings") == truth(SQUARES[0])
    assert load({"a": FIRST, "b": SECOND, "sd": VALUES[1] / 3, "mean": VALUES[0]}, "ratings") == truth(SQUARES[0])


def test_a_code_for_a_missing_rating_and_a_second_scale_are_refused():
    with pytest.raises(SimbenchError, match="-99 seems to stand for a missing one"):
        load({"a": FIRST, "b": SECOND, "rating": [-99, *VALUES[0, 1:]]}, "ratings")
    scales = {"a": np.tile(FIRST, 2), "b": np.tile(SECOND, 2), "rating": VALUES.ravel(), "subject": "ana"}
    scales["question"] = np.repeat(["timbre", "liking"], len(PAIRS))
    with pytest.raises(SimbenchError, match='"question" = "timbre"'):
        load(scales, "ratings")
    assert load(scales, "ratings", where={"question": "timbre"}) == truth(SQUARES[0])


def test_each_matrix_keeps_its_own_order_of_names():
    path = saved(rdm_ana=SHUFFLED[0][*PAIRS.T], stimuli_ana=NAMES[ORDER], rdm_ben=VALUES[1], stimuli_ben=NAMES)
    assert load(path, "matrix") == truth(SQUARES)
    assert load(path, "matrix", sheet="rdm_ben") == truth(SQUARES[1])
    people = np.array([(SHUFFLED[0], NAMES[ORDER]), (SQUARES[1], NAMES)], [("RDM", "O"), ("labels", "O")])
    assert load(saved(people=people), "matrix") == truth(SQUARES)
    Path("a.json").write_text(json.dumps({"labels": list(NAMES[ORDER]), "matrix": SHUFFLED[0].tolist(), "ages": [3]}))
    assert load(Path("a.json"), "matrix", sheet="matrix") == truth(SQUARES[0])


def test_two_orders_of_names_beside_one_matrix_are_refused():
    with pytest.raises(SimbenchError, match="different orders"):
        load(saved(D=SHUFFLED[0], names=NAMES, stimuli=NAMES[ORDER]), "matrix")


def test_a_sorting_may_have_a_column_for_each_person_item_or_pile():
    expected = truth(PILES[:, :, None] != PILES[:, None, :])
    assert load({"item": NAMES, "P1": PILES[0], "P2": PILES[1]}, "labels") == expected
    assert load({"P2": PILES[1], "P1": PILES[0], "item": NAMES}, "labels") == expected
    assert load(dict(zip(NAMES[ORDER], PILES.T[ORDER], strict=True)), "labels") == expected
    assert load(saved(piles=PILES[:, ORDER], names=NAMES[ORDER]), "labels") == expected
    piles = {f"group{pile}": [";".join(NAMES[own == pile]) for own in PILES] for pile in (1, 2, 3)}
    assert load({"participant": ["ana", "ben"]} | piles, "labels") == expected


def test_without_items_a_sortings_columns_named_like_people_are_asked_about():
    frame = pd.DataFrame(PILES, columns=[f"s{k:02}" for k in range(PILES.shape[1])]).assign(who=["ana", "ben"])
    with pytest.raises(SimbenchError, match='If they are items, set participant = "who"'):
        tables(judgements=frame, kind="labels")
    assert len(tables(judgements=frame, kind="labels", participant="who").ids) == PILES.shape[1]
