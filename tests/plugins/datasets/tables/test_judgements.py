"""The judgements side of `tables`."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simbench import SimbenchError
from simbench_plugins.datasets.tables import tables

ITEMS = "id,x\np,1\nq,2\nr,4\ns,8\n412,16\n"
NUMBERED = "id,x\n" + "".join(f"{item},{item}\n" for item in range(40))
MATRIX = {"pqr", "pqs", "prs", "qpr", "qps", "qrs", "rqp", "rqs", "rps", "srq", "srp", "sqp"}


def load(text, kind="triplets", items=ITEMS, **options):
    Path("items.csv").write_text(items, encoding="utf-8")
    Path("answers.csv").write_text(text, encoding="utf-8")
    return tables(items=Path("items.csv"), judgements=Path("answers.csv"), kind=kind, **options)


def spelled(dataset):
    return ["".join(dataset.ids[item] for item in row) for row in dataset.constraints.triplets]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("p,q,r\ns,r,p\n", {}),
        ("one,two,three\np,q,r\ns,r,p\n", {}),
        ("Far, Anchor ,NEAR\nr,P,q\np,s,r\n", {}),
        (",one,two,three\n0,p,q,r\n1,s,r,p\n", {}),
        ("Participant,Trial,one,two,three\n1,1,p,q,r\n2,2,s,r,p\n", {}),
        ("u,v,w\nr,p,q\np,s,r\n", {"columns": ["v", "W", "u"]}),
        ("r,p,q\np,s,r\n", {"columns": {"anchor": 2, "near": 3, "far": 1}}),
        ("ref,left,right,choice\np,q,r,q\ns,p,r,r\n", {}),
        ("ref,left,right,choice\np,q,r,Left\ns,p,r,right\n", {}),
        ("ref,one,two,winner\np,q,r,q\ns,p,r,r\n", {}),
        ("ref,one,two,picked\np,q,r,1\ns,p,r,2\n", {"choice": "picked"}),
        ("p,q,r,0\ns,p,r,1\n", {"choice": 4}),
        ("p,q,r,1\ns,r,p,1\n", {"choice": 4, "first_position": 1}),
        ("p,q,r,1\ns,r,p,2\n", {"groups": [4]}),
    ],
)
def test_triplets_are_found_by_position_name_or_choice(text, options):
    assert spelled(load(text, **options)) == ["pqr", "srp"]


@pytest.mark.parametrize(
    "text",
    [
        "p q r\nq s p\n",
        "odd,one,two\nr,p,q\np,q,s\n",
        "a,b,c,odd\np,r,q,r\np,q,s,p\n",
        "a,b,c,choice\np,q,r,3\np,q,s,1\n",
        "a,b,c,choice\np,q,r,2\np,q,s,0\n",
        "a,b,c,choice\np,q,r,C\np,q,s,A\n",
    ],
)
def test_the_odd_one_out_is_last_named_or_chosen(text):
    assert spelled(load(text, "odd-one-out")) == ["pqr", "qpr", "qsp", "sqp"]


def test_a_weight_comes_only_from_a_column_named_as_one():
    assert load("a,b,c,n\np,q,r,5\n").constraints.weights.tolist() == [1]
    assert load("a,b,c,n\np,q,r,5\n", weight="n").constraints.weights.tolist() == [5]
    assert load("a,b,c,Weight\np,q,r,5\n").constraints.weights.tolist() == [5]


def test_further_columns_become_groupings():
    made = load("a,b,c,Subject,split,triple\np,q,r,7,Train,u\ns,r,p,9,test,u\nq,p,s,7,train,v\n").constraints
    assert made.groups["participant"].tolist() == made.groups["subject"].tolist() == [7, 9, 7]
    assert [made.level("split", code) for code in made.groups["split"]] == ["Train", "test", "Train"]
    assert "triple" not in made.groups and "triple_column" in made.groups


@pytest.mark.parametrize("text", ["p,q,r,0,1,4\n", "a,a_votes,b,b_votes,c,c_votes\np,0,q,1,r,4\n"])
def test_only_votes_are_consolidated_by_default(text):
    made = load(text, "votes")
    assert dict(zip(spelled(made), made.constraints.weights, strict=True)) == {"pqr": 3, "qpr": 4, "rpq": 1}
    assert len(load(text, "votes", consolidate=False).constraints) == 4
    assert len(load("p,q,r\np,q,r\n").constraints) == 2
    assert load("p,q,r\np,q,r\n", consolidate=True).constraints.weights.tolist() == [2]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("anchor,similar,dissimilar\np,q; r,s\nq,p,r\n", "pqs prs qpr"),
        ("anchor,dissimilar,similar_1,similar_2\np,s,q,r\nq,r,p,\n", "pqs prs qpr"),
        ("p,q,r,s\nq,p,r\n", "pqr pqs prs qpr"),
        ("anchor,order\np,q > r > s\nq,p > r\n", "pqr pqs prs qpr"),
    ],
)
def test_rankings_are_two_sides_or_an_ordered_list(text, expected):
    assert spelled(load(text, "rankings")) == expected.split()


def test_ratings_are_compared_within_a_participant():
    text = "rater,a,b,score\nal,p,q,1\nal,p,r,2\nbo,p,s,9\nbo,p,q,8\n"
    assert spelled(load(text, "ratings", higher="different")) == ["pqr", "pqs"]
    assert spelled(load(text, "ratings", higher="similar")) == ["prq", "psq"]


@pytest.mark.parametrize(
    "text",
    [
        "0,1,3,7\n1,0,2,6\n3,2,0,4\n7,6,4,0\n",
        "0 1 3 7\n0 0 2 6\n0 0 0 4\n0 0 0 0\n",
        "x,1,3,7\n1,x,2,6\n3,2,x,4\n7,6,4,x\n",
        "0\n1,0\n3,2,0\n7,6,4,0\n",
        "1\n3 2\n7 6 4\n",
        "1 3 7\n2 6\n4\n",
        ",1,3,7\n,,2,6\n,,,4\n,,,\n",
        "p,q,r,s\n0,1,3,7\n1,0,2,6\n3,2,0,4\n7,6,4,0\n",
        "p,0\nq,1,0\nr,3,2,0\ns,7,6,4,0\n",
        "Distances\nid,s,r,q,p\np,7,3,1,0\nq,6,2,0,1\nr,4,0,2,3\ns,0,4,6,7\n",
        ",p,q,r\nq,1\nr,3,2\ns,7,6,4\n",
        ";q;r;s\np;0,1;0,3;0,7\nq;;0,2;0,6\nr;;;0,4\n",
    ],
)
def test_a_matrix_may_be_full_or_a_triangle_with_or_without_ids(text):
    made = load(text, "matrix", ITEMS.removesuffix("412,16\n"), higher="different")
    assert set(spelled(made)) == MATRIX


def test_a_matrix_may_have_numbers_for_ids():
    made = load(",7,5,6\n7,0,1,3\n5,1,0,2\n6,3,2,0\n", "matrix", NUMBERED, higher="different")
    assert set(spelled(made)) == {"756", "576", "657"}


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("id,genre\np,Rock\nq,rock\nr,jazz\n", {}, "pqr qpr"),
        ("p,a/x\nq,a/x\nr,a/y\ns,b\n", {}, "pqr pqs prs qpr qps qrs rps rqs"),
        ("p,a,x\nq,a,x\nr,a,y\ns,b,\n", {"columns": [1, 2, 3]}, "pqr pqs prs qpr qps qrs rps rqs"),
        ("item,cluster,prototype\np,1,yes\nq,1,\nr,2,\ns,2,yes\n", {}, "qps rsp"),
        ("item,cluster,prototype\np,1,p\nq,1,p\nr,2,s\ns,2,s\n", {}, "qps rsp"),
    ],
)
def test_labels_are_classes_hierarchies_or_clusters(text, options, expected):
    assert sorted(spelled(load(text, "labels", **options))) == expected.split()


def test_labels_may_be_the_folders_that_files_are_in():
    for file in ("music/rock/p.mp3", "music/rock/q.mp3", "music/jazz/r.mp3", "music/.DS_Store"):
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Path(file).touch()
    Path("items.csv").write_text(ITEMS)
    assert spelled(tables(items=Path("items.csv"), judgements=Path("music"), kind="labels")) == ["pqr", "qpr"]


@pytest.mark.parametrize(
    ("text", "kind", "options", "message"),
    [
        (
            "p,q,r\n\np,q,0412\nz,q,r\n",
            "triplets",
            {},
            'line 3: item "0412" is not in items.csv, which has "412".*1 more',
        ),
        ("p,q,z\np,q,r\n", "triplets", {}, 'line 1: item "z"'),
        ("p\np,q,r\ns,q,r\n", "triplets", {}, "too few columns"),
        ("p,q,r\np,q\n", "triplets", {}, "line 2: column_3 is empty"),
        ("p,q,r\np,q,s,r\ns,q,r\n", "triplets", {}, "line 2: this row has more cells"),
        ("p,q,r\np,q,p\ns,q,q\n", "triplets", {}, "line 2: an item appears twice"),
        ("p,q,r,1,-2,0\n", "votes", {}, "line 1: column_5 is -2, but cannot be negative"),
        ("p,q,r,q\ns,p,r,r\n", "triplets", {}, "column 4 looks like the choice.*choice = 4"),
        ("a,b,c,key\np,q,r,1\ns,p,r,3\n", "odd-one-out", {}, 'choice = "key"'),
        ("a,b,c,key\np,q,r,left\ns,p,r,right\n", "triplets", {}, 'choice = "key"'),
        ("a,b,c,choice\np,q,r,1\ns,p,r,2\n", "odd-one-out", {}, "first_position"),
        ("a,b,c,choice\np,q,r,q\ns,p,r,q\n", "odd-one-out", {}, 'line 3: the choice "q"'),
        ("a,b,c\n", "triplets", {}, "no judgements"),
        ("p,q\n", "triplets", {}, "none is left for far"),
        ("a,b,c\np,q,r\n", "triplets", {"weight": "w"}, 'unknown column "w"'),
        ("p,q,r\n", "triplets", {"higher": "similar"}, "`higher` has no meaning"),
        ("p,q,1\n", "ratings", {}, "set higher"),
        ("p,q,1\np,r,1\n", "ratings", {"higher": "similar"}, "no constraints"),
        ("p,q,1,7\np,r,2,7\np,q,3,8\np,r,1,8\n", "ratings", {"higher": "similar"}, "participant = 4"),
        ("0,1,2\n1,0,3\n2,3,0\n", "matrix", {"higher": "similar"}, "3 × 3, but items.csv has 5 items"),
        (",p,q,r\np,0,1,\nq,1,0,3\nr,,3,0\n", "matrix", {"higher": "similar"}, 'line 2: .* "p" and "r"'),
        (",p,q,r\np,0,1,2\nq,1,0,far\nr,2,3,0\n", "matrix", {"higher": "similar"}, 'line 3: .*"far", not a number'),
        ("anchor,item,rank\np,q,1\n", "rankings", {}, "no constraints"),
        ("p,a\nq,a\np,b\n", "labels", {}, 'line 3: item "p" already has a class'),
        ("p,a,x\nq,a,x\nr,a,y\ns,b,z\n", "labels", {}, r"columns = \[1, 2, 3\]"),
    ],
)
def test_bad_judgements_are_refused_with_line_and_cause(text, kind, options, message):
    with pytest.raises(SimbenchError, match=message):
        load(text, kind, **options)


def test_a_leading_column_of_trial_numbers_is_not_taken_for_items():
    text = "".join(f"{trial},{10 + trial},{20 + trial},{39 - trial}\n" for trial in range(8))
    with pytest.raises(SimbenchError, match=r"columns = \[2, 3, 4\]"):
        load(text, items=NUMBERED)


def test_dropping_is_a_choice_and_is_counted():
    made = load("a,b,c,weight,who\np,q,r,2,u\np,z,z,1,v\np,,r,1,w\ns,q,r,,x\n", missing="drop")
    assert spelled(made) == ["pqr"] and made.drop_incomplete
    assert made.constraints.counts["judgements dropped for an unknown item or an empty cell"] == 3


@pytest.mark.parametrize("missing", ["error", "drop"])
def test_ids_from_1_against_an_array_are_refused_even_when_dropping(missing):
    np.save("x.npy", np.eye(4))
    Path("a.txt").write_text("1 2 3\n2 3 4\n")
    files = {"items": Path("x.npy"), "judgements": Path("a.txt"), "kind": "triplets", "missing": missing}
    with pytest.raises(SimbenchError, match=r"line 2.*first_id = 1"):
        tables(**files)
    assert tables(**files, first_id=1).constraints.triplets.tolist() == [[0, 1, 2], [1, 2, 3]]


def test_judgements_may_be_an_array_a_workbook_or_parquet():
    rows = np.array([[4.0, 1, 2], [3, 2, 0]])
    np.save("x.npy", np.eye(5))
    np.save("a.npy", rows)
    np.savetxt("a.txt", rows)
    pd.DataFrame(rows).to_excel("a.xlsx", header=False, index=False)
    pd.DataFrame(rows, columns=list("uvw")).to_parquet("a.parquet")
    for name in ("a.npy", "a.txt", "a.xlsx", "a.parquet"):
        made = tables(items=Path("x.npy"), judgements=Path(name), kind="triplets")
        assert made.constraints.triplets.tolist() == rows.tolist()


def test_the_things_files_run_as_they_are(real_data):
    folder = real_data / "things"
    made = tables(
        items=folder / "clip-vit-base-p32-embeddings.npy", judgements=folder / "test_10_ID.txt", kind="odd-one-out"
    )
    x = made.block("features").values
    distances = (x**2).sum(axis=1) - 2 * x @ x.T
    anchor, near, far = made.constraints.triplets.T
    assert len(anchor) == 254_608 and len(set(made.constraints.groups["column_4"])) == 264
    assert (distances[anchor, near] < distances[anchor, far]).mean() == pytest.approx(0.631, abs=5e-4)


def test_the_magnatagatune_files_run_as_they_are(real_data):
    folder = real_data / "magnatagatune"
    made = tables(
        items=folder / "rel_music_raw_features+simdata_ISMIR12.mat",
        id="sonindex",
        judgements=folder / "comparisons_net.csv",
        kind="votes",
    )
    assert (len(made.constraints), made.constraints.weights.sum()) == (860, 6898)
    assert made.block("sonfeatures").values.shape == (1019, 197)


@pytest.mark.parametrize(
    ("study", "size", "constraints"), [("Grey1977", 16, 1680), ("McAdams1995", 18, 2438), ("Patil2012_A3", 11, 495)]
)
def test_the_timbre_matrices_give_their_known_constraints(real_data, study, size, constraints):
    np.save("x.npy", np.eye(size))
    matrix = real_data / f"timbre/{study}_dissimilarity_matrix.txt"
    assert (
        len(tables(items=Path("x.npy"), judgements=matrix, kind="matrix", higher="different").constraints)
        == constraints
    )


CELLS = st.sampled_from(
    [*"pqrspqrs0123", "", "412", "-1", "1.5", "1e999", "p;q", "a/b", '"', "choice", "weight", "user", "prototype"]
)


@pytest.mark.slow
@settings(max_examples=400)
@given(
    rows=st.lists(st.lists(CELLS, max_size=7), max_size=6),
    separator=st.sampled_from(",; "),
    kind=st.sampled_from(["triplets", "odd-one-out", "votes", "rankings", "ratings", "matrix", "labels"]),
    missing=st.sampled_from(["error", "drop"]),
    items=st.sampled_from([ITEMS, "id,x\np,1\nq,2\nr,4\n", "id,x\n0,1\n1,2\n2,4\n3,1\np,0\nq,3\nr,1\ns,1\n"]),
)
def test_any_judgements_give_constraints_or_a_simbench_error(rows, separator, kind, missing, items):
    higher = "similar" if kind in ("ratings", "matrix") else None
    with suppress(SimbenchError):
        made = load("\n".join(map(separator.join, rows)), kind, items, missing=missing, higher=higher)
        assert all(len(set(row)) == 3 for row in made.constraints.triplets.tolist())
