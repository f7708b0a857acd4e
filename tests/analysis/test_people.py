from pathlib import Path

import numpy as np
import pytest
from scipy.stats import rankdata, spearmanr

import simbench
from simbench import judgements
from simbench.analysis import raters

SPEC = '[dataset]\nuse = "tables"\njudgements = "answers.csv"\nkind = "triplets"\n{}\n[algorithms.embedding]\n'
ANSWERS = """participant,anchor,near,far
ann,a,b,c\nann,a,b,c\nann,b,c,d\nann,c,c,d
bob,a,b,c\nbob,b,c,d\nbob,d,a,b\nbob,c,c,d
=eve,a,c,b\n=eve,a,c,b\n=eve,a,b,c\n=eve,b,d,c\n=eve,c,d,c
"""


def test_choices_are_set_against_the_other_peoples_majority_and_the_persons_own_repeats(cli):
    Path("answers.csv").write_text(ANSWERS)
    Path("spec.toml").write_text(SPEC.format(""))
    table = raters("spec.toml").set_index("participant")
    assert table.loc["=eve"].tolist() == pytest.approx([4, 1 / 4, 4, 1 / 3, 1, 1, 1])
    assert table.loc["ann"].tolist() == pytest.approx([3, 1 / 2, 3, 1, 1, 1, 0])
    assert table.loc["bob"].tolist() == pytest.approx([3, 3 / 4, 2, np.nan, 0, 1, 0], nan_ok=True)
    assert list(table.index) == ["=eve", "ann", "bob"]
    assert "'=eve,4,0.25," in cli("raters", "spec.toml", "--format", "csv")[1]
    status, printed = cli("raters", "spec.toml")
    assert status == 0 and "25.0" in printed and "unless" in printed
    Path("spec.toml").write_text(SPEC.format('unless = { participant = ["=eve"] }'))
    assert raters("spec.toml")["agreement"].tolist() == [1, 1]


def test_ratings_are_correlated_with_the_others_ranks_and_with_later_ratings():
    rng, pairs = np.random.default_rng(0), np.transpose(np.triu_indices(7, 1))
    values = rng.normal(size=21) + rng.normal(size=(2, 4, 21))  # twice, by four people
    values[:, 3] = 1
    groups = {"participant": np.tile(np.repeat(list("abcd"), 21), 2)}
    rated = judgements.ratings(
        np.tile(pairs, (8, 1)), values.ravel(), higher="similar", groups=groups, within="participant"
    )
    table, ranks = raters(rated).set_index("participant"), rankdata(values.mean(axis=0), axis=1)
    for k, name in enumerate("abc"):
        agreement, consistency = spearmanr(ranks[k], ranks.sum(axis=0) - ranks[k])[0], spearmanr(*values[:, k])[0]
        assert table.loc[name].tolist() == pytest.approx([42, agreement, 21, consistency, 21, 0, 0])
    assert table.index[0] == "d" and table.loc["d", "agreement"] == 0


@pytest.mark.parametrize("consolidated", [False, True])
def test_an_odd_one_out_is_one_answer(consolidated):
    given = judgements.odd_one_out([[0, 1, 2], [1, 0, 2], [0, 2, 1]], groups={"participant": list("abc")})
    table = raters(judgements.consolidate(given) if consolidated else given)
    assert table[["participant", "answers", "agreement"]].values.tolist() == [["c", 1, 0], ["a", 1, 0.5], ["b", 1, 0.5]]


def test_a_sorter_who_groups_otherwise_agrees_least():
    classes, groups = [0, 0, 1, 1] * 3 + [0, 1, 0, 1], {"participant": np.repeat(list("abcd"), 4)}
    table = raters(judgements.labels(classes, np.tile(np.arange(4), 4), groups=groups, within="participant"))
    assert table["participant"][0] == "d" and table["agreement"].tolist() == [0.25, 1, 1, 1]
    assert (table["answers"] == 4).all()


def test_data_without_people_is_refused_with_the_option_to_set():
    with pytest.raises(simbench.SimbenchError, match="`participant`"):
        raters(simbench.Constraints([[0, 1, 2]]))
