"""Choices and rankings as experiments log them: read rightly, or refused with advice that reads them rightly."""

import json
import zipfile
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from simbench import SimbenchError
from simbench_plugins.datasets.tables import tables

rng = np.random.default_rng(1)
ROWS, NAMES = 40, np.array([f"s{item:02}" for item in range(12)], dtype=object)
ITEMS = pd.DataFrame({"id": NAMES, "x": rng.random(12)})
RANKED = NAMES[[rng.permutation(12)[:5] for _ in range(ROWS)]]  # the anchor, then from near to far
ANCHOR, NEAR, FAR = RANKED.T[:3]
SWAPPED = rng.random(ROWS) < 0.5
LEFT, RIGHT = np.where(SWAPPED, [FAR, NEAR], [NEAR, FAR])
SIDES, NEUTRAL = {"ref": ANCHOR, "left": LEFT, "right": RIGHT}, {"x": ANCHOR, "y": LEFT, "z": RIGHT}
TRIPLETS = Counter(zip(ANCHOR, NEAR, FAR, strict=True))
RANKS = np.array([rng.permutation(4) for _ in range(ROWS)])
SHOWN = {"query": ANCHOR} | {f"stim{at + 1}": RANKED[np.arange(ROWS), RANKS[:, at] + 1] for at in range(4)}
CLICKS = RANKS.argsort(axis=1)


def by_side(left, right):
    return np.where(SWAPPED, right, left)


LOG = pd.DataFrame(SIDES | {"choice": by_side("left", "right")})


def load(given, kind="triplets", **options):
    if not isinstance(given, Path):
        pd.DataFrame(given).to_csv(given := Path("log.csv"), index=False)
    return tables(items=ITEMS, judgements=given, kind=kind, **options).constraints


def spelled(constraints):
    return Counter(map(tuple, NAMES[constraints.triplets]))


def ranked(keep=lambda nearer, farther: True):
    pairs = [pair for pair in combinations(range(1, 5), 2) if keep(*pair)]
    return Counter((row[0], row[nearer], row[farther]) for row in RANKED for nearer, farther in pairs)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ({"key": by_side("f", "j")}, {"choice": "key", "keys": ["f", "j"]}),
        ({"Taste": by_side("y", "m")}, {"choice": "taste", "keys": ["y", "m"]}),
        ({"Antwort": by_side("links", "rechts")}, {"choice": "antwort", "keys": ["links", "rechts"]}),
        ({"hand": by_side("left", "right")}, {"choice": "hand"}),
        ({"Q1": by_side(0, 1)}, {"choice": "q1"}),
        ({"judge": by_side(0, 1)}, {"choice": "judge"}),
        ({"label": by_side(1, -1)}, {"choice": "label", "keys": ["1", "-1"]}),
        ({"feedback": by_side("correct", "wrong")}, {"choice": "feedback", "keys": ["correct", "wrong"]}),
        ({"y_votes": by_side(1, 0), "z_votes": by_side(0, 1)}, {"counts": ["y_votes", "z_votes"]}),
        ({"z_share": by_side(0.2, 0.8)}, {"counts": ["z_share"]}),
    ],
)
def test_a_column_that_could_be_the_answer_is_refused_with_advice_that_reads_it(answer, advice):
    with pytest.raises(SimbenchError) as refusal:
        load(NEUTRAL | answer)
    assert all(f"{key} = {json.dumps(value)}" in str(refusal.value) for key, value in advice.items())
    assert spelled(load(NEUTRAL | answer, **advice)) == TRIPLETS


@pytest.mark.parametrize(
    "columns",
    [
        SIDES | {"loser": FAR},
        SIDES | {"most_different": FAR},
        SIDES | {"winner": NEAR, "loser": FAR, "winner_id": np.arange(ROWS) % 9, "side": by_side("left", "right")},
        SIDES | {"choice": by_side("left", "right"), "key": by_side("f", "j"), "left_votes": by_side(1, 0)},
        {"left": LEFT, "center": ANCHOR, "right": RIGHT, "choice": by_side(0, 1)},
        {"probe": ANCHOR, "distractor": FAR, "target": NEAR},
        {"ref": ANCHOR, "farthest": FAR, "closest": NEAR},
        {"x": ANCHOR, "y": NEAR, "z": FAR, "rt": rng.random(ROWS), "confidence": by_side(1, 2), "block": by_side(0, 1)},
    ],
)
def test_names_that_settle_the_answer_need_no_option(columns):
    assert spelled(load(columns)) == TRIPLETS


def test_a_log_of_records_with_lists_of_paths_and_other_screens():
    records = [{"trial_type": "instructions", "stimulus": "<p>Welcome to the study</p>"}]
    for anchor, left, right, place in zip(ANCHOR, LEFT, RIGHT, SWAPPED.tolist(), strict=True):
        shown = {"stimulus": f"img/{anchor}.png", "choices": [f"img/{left}.png", f"img/{right}.png"]}
        records += [{"trial_type": "fixation", "stimulus": "+"}, shown | {"response": int(place), "rt": 512}]
    Path("log.json").write_text(json.dumps(records))
    made = load(Path("log.json"), choice="response")
    assert spelled(made) == TRIPLETS and made.counts["other rows skipped, which show no item"] == ROWS + 1


@pytest.mark.parametrize("missing", ["error", "drop"])
def test_catch_trials_are_left_out_and_counted_for_each_person(missing):
    catches = [("s01", "s01", "s03", "left", "ben", 1), ("s02", "s05", "s02", "left", "ben", 0)]
    catches += [("cat", "kitten", "bus", "left", "ana", 1)]
    log = LOG.assign(subject="ana", is_catch=0)
    made = load(pd.concat([log, pd.DataFrame(catches, columns=log.columns)]), missing=missing)
    assert spelled(made) == TRIPLETS
    assert sum(count for name, count in made.counts.items() if name.startswith("catch")) == 3
    assert made.catches == {"ben": (2, 1)}


@pytest.mark.parametrize(("column", "mark", "other"), [("stage", "practice", "main"), ("status", "Rejected", "OK")])
def test_rows_that_do_not_count_are_refused_until_a_filter_names_them(column, mark, other):
    log = pd.concat([LOG[:5].assign(**{column: mark}), LOG.assign(**{column: other})])
    with pytest.raises(SimbenchError, match="unless"):
        load(log)
    assert spelled(load(log, unless={column: mark})) == spelled(load(log, where={column: [other]})) == TRIPLETS


def test_a_folder_a_pattern_a_list_and_an_archive_give_the_same():
    Path("logs").mkdir()
    LOG[:20].to_csv("logs/p1.csv", index=False)
    LOG[20:][LOG.columns[::-1]].to_csv("logs/p2.csv", index=False, sep=";")
    Path("logs/README.txt").write_text("Two people.")
    files = [Path("logs/p1.csv"), Path("logs/p2.csv")]
    with zipfile.ZipFile("logs.zip", "w") as archive:
        for file in files:
            archive.write(file)
    for given in (Path("logs"), Path("logs/p*.csv"), files, Path("logs.zip")):
        made = tables(items=ITEMS, judgements=given, kind="triplets").constraints
        assert spelled(made) == TRIPLETS and made.levels["participant"] == ["p1", "p2"]
    for name, rows in (("p1 (1)", LOG[:20]), ("all", LOG)):
        rows.to_csv(copy := Path(f"logs/{name}.csv"), index=False)
        with pytest.raises(SimbenchError, match="repeats what other files hold"):
            load(Path("logs"))
        copy.unlink()


@pytest.mark.parametrize(
    ("answer", "options"),
    [
        ({"seq": ["".join("ABCD"[at] for at in own) for own in CLICKS]}, {"order": "seq"}),
        ({"seq": ["-".join(map(str, own + 1)) for own in CLICKS]}, {"order": "seq"}),
        ({"seq": [[f"stim{at + 1}" for at in own] for own in CLICKS]}, {"order": "seq"}),
        ({f"click{at}": own for at, own in enumerate(CLICKS.T, 1)}, {"order": [f"click{at}" for at in range(1, 5)]}),
        ({f"rank{at}": own + 1 for at, own in enumerate(RANKS.T, 1)}, {"ranks": [6, 7, 8, 9]}),
        ({f"rating{at}": 9 - own for at, own in enumerate(RANKS.T, 1)}, {"ranks": [6, 7, 8, 9], "higher": "similar"}),
    ],
)
def test_a_ranking_is_never_read_in_the_order_shown(answer, options):
    with pytest.raises(SimbenchError, match=f"set {next(iter(options))} = "):
        load(SHOWN | answer, "rankings")
    assert spelled(load(SHOWN | answer, "rankings", **options)) == ranked()


def test_what_was_not_ranked_is_in_no_order():
    columns = dict(zip(["query", "r1", "r2", "r3", "r4"], RANKED.T, strict=True))
    assert spelled(load(columns, "rankings", chosen=2)) == ranked(lambda nearer, _: nearer < 3)
    unranked = load(columns | {"n_select": 2, "is_ranked": False}, "rankings")
    assert spelled(unranked) == ranked(lambda nearer, farther: nearer < 3 <= farther)
    extremes = load(SHOWN | {"best": NEAR, "worst": RANKED[:, 4]}, "rankings", order=["best", "worst"])
    assert spelled(extremes) == ranked(lambda *pair: pair != (2, 3))


def test_a_row_for_each_option_may_mark_the_chosen_one():
    rows = {"trial": np.arange(ROWS).repeat(2), "ref": ANCHOR.repeat(2), "option": np.c_[LEFT, RIGHT].ravel()}
    marks = {"chosen": np.c_[~SWAPPED, SWAPPED].ravel()}
    assert spelled(load(rows | marks, "rankings", ranks="chosen")) == TRIPLETS


@pytest.mark.parametrize(
    ("columns", "kind", "message"),
    [
        (dict(zip("abcd", RANKED.T, strict=False)), "triplets", "Quadruplets"),
        ({"a": ANCHOR, "b": NEAR, "odd": FAR}, "triplets", "odd-one-out"),
        (NEUTRAL | {"chosen1": ANCHOR, "chosen2": NEAR}, "odd-one-out", "belong together"),
        (NEUTRAL | {"slider": by_side(-1, 1) * rng.integers(1, 50, ROWS)}, "triplets", "slider"),
    ],
)
def test_other_questions_are_refused_by_name(columns, kind, message):
    with pytest.raises(SimbenchError, match=message):
        load(columns, kind)


@pytest.mark.parametrize("consolidate", [False, True])
@pytest.mark.parametrize(
    ("kind", "columns"),
    [
        ("triplets", {"a": ANCHOR, "b": NEAR, "c": FAR}),
        ("odd-one-out", {"a": ANCHOR, "b": NEAR, "c": FAR}),
        ("rankings", {"a": ANCHOR, "b": NEAR, "c": FAR}),
        ("votes", {"a": ANCHOR, "b": NEAR, "c": FAR, "u": 1, "v": 0, "w": 3}),
        ("ratings", {"a": ANCHOR, "b": NEAR, "rating": rng.random(ROWS)}),
        ("labels", {"item": NAMES, "class": np.arange(12) % 3}),
    ],
)
def test_a_grouping_survives_for_every_kind(kind, columns, consolidate):
    rows = pd.concat([pd.DataFrame(columns).assign(lab=lab, subject=lab * 2) for lab in "xy"])
    made = load(rows, kind, groups=["lab"], consolidate=consolidate, higher="similar" if kind == "ratings" else None)
    assert {made.level("lab", code) for code in made.groups["lab"]} == {"x", "y"}


@pytest.mark.slow
def test_public_judgements_load_with_a_few_options(real_data):
    survey = {"columns": [4, 5, 6], "trial": 1, "participant": 3, "missing": "drop"}
    artists = tables(judgements=real_data / "aset400/filtered-survey.txt", kind="triplets", **survey)
    assert (len(artists.ids), len(artists.constraints)) == (413, 16_392)
    words = [tables(judgements=path, kind="ratings", higher="similar") for path in (real_data / "words").iterdir()]
    assert sorted(len(one.constraints.judged) for one in words) == [352, 999, 3000]
    things = tables(judgements=real_data / "things/test_triplets.csv", kind="odd-one-out", choice=4, participant=5)
    votes = pd.Series(things.constraints.triplets[::2, 2]).groupby(things.constraints.group("triple")[::2])
    assert votes.agg(lambda odd: odd.value_counts(normalize=True).max()).mean() == pytest.approx(0.6722, abs=5e-5)


def test_the_answers_of_a_practice_loop_do_not_pass_for_the_experiments():
    keys, is_practice = by_side("f", "j"), np.arange(ROWS) < 8
    log = SIDES | {"prac_resp.keys": np.where(is_practice, keys, ""), "key_resp.keys": np.where(is_practice, "", keys)}
    for options in ({}, {"choice": "prac_resp.keys", "keys": ["f", "j"], "missing": "drop"}):
        with pytest.raises(SimbenchError, match=r'set choice = "key_resp\.keys"'):
            load(log, **options)
    read = load(log, choice="key_resp.keys", keys=["f", "j"], missing="drop")
    assert spelled(read) == Counter(zip(ANCHOR[8:], NEAR[8:], FAR[8:], strict=True))


def test_a_second_pick_is_not_dropped():
    log = SHOWN | {"first_choice": CLICKS[:, 0] + 1, "second_choice": CLICKS[:, 1] + 1}
    for options in ({}, {"order": "first_choice"}):
        with pytest.raises(SimbenchError, match=r'order = \["first_choice", "second_choice"\]'):
            load(log, "rankings", **options)
    assert spelled(load(log, "rankings", order=["first_choice", "second_choice"])) == ranked(lambda a, b: a <= 2)


@pytest.mark.parametrize("items", [ITEMS, None])
def test_a_best_and_a_worst_are_ranked_against_all_that_were_shown(items):
    log = pd.DataFrame(SHOWN | {"most_similar": RANKED[:, 1], "least_similar": RANKED[:, 4]})
    assert spelled(tables(items=items, judgements=log, kind="rankings").constraints) == ranked(
        lambda nearer, farther: nearer == 1 or farther == 4
    )


def test_without_a_header_a_subjects_number_is_no_count_of_votes():
    cells = [rng.integers(1, 9, ROWS), ANCHOR, LEFT, RIGHT, by_side(1, 2)]
    pd.DataFrame(np.transpose(cells)).to_csv("bare.csv", index=False, header=False)
    with pytest.raises(SimbenchError, match="set choice = 5"):
        load(Path("bare.csv"), columns=[2, 3, 4])


@pytest.mark.parametrize("slip", ["sub-9", "sub-09.csv", "9"])
def test_a_person_whose_name_is_spelled_otherwise_is_not_kept_in_silence(slip):
    log = LOG.assign(participant=np.resize(["sub-08", "sub-09"], ROWS))
    with pytest.raises(SimbenchError, match="Did you mean sub-09"):
        load(log, unless={"participant": slip})
    assert len(load(log, unless={"participant": ["sub-09", "sub-19"]})) == ROWS / 2


def test_votes_for_one_option_may_stand_beside_their_total():
    log = SIDES | {"n_chose_right": by_side(1, 3), "n_total": 4}
    expected = TRIPLETS + TRIPLETS + TRIPLETS + Counter(zip(ANCHOR, FAR, NEAR, strict=True))
    assert spelled(load(log, counts=["n_chose_right", "n_total"])) == expected
