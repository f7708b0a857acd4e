import numpy as np
import pytest

import simbench
from simbench.analysis.notes import reach
from simbench.analysis.results import Results
from simbench.cli.summary import summary


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sampler", "leaks", "words"),
    [
        ({"use": "constraints"}, True, "same three items"),
        ({"use": "groups"}, False, "cannot show how they do on new items"),
        ({"use": "groups", "by": "participant"}, False, "new people, known items"),
        ({"use": "items"}, False, "No test item occurs in training"),
    ],
)
def test_each_sampling_says_what_it_can_show(results_of, sampler, leaks, words):
    found = reach(results_of(dataset={"use": "simulated", "repeats": 2}, samplings={"s": sampler}), "s")
    assert found.leaks == leaks and words in found.meaning


def test_derived_constraints_leak_unless_items_are_held_out(results_of):
    rng = np.random.default_rng(0)
    derived = simbench.Constraints([rng.permutation(15)[:3] for _ in range(400)], derived=True)
    results = results_of(derived, samplings={"groups": {}, "items": {}})
    assert [reach(results, name).leaks for name in ("groups", "items")] == [True, False]
    assert results.strictest_first == ["items", "groups"]


def test_parted_rankings_leak(results_of):
    lists = np.random.default_rng(0).permutation(100).reshape(20, 5)
    results = results_of(simbench.judgements.rankings(lists[:, 0], lists[:, 1:]), samplings={"constraints": {}})
    assert reach(results, "constraints").leaks


def test_the_summary_names_leaks_failures_and_unconverged_fits(cube):
    text = summary(Results(cube))
    assert "a/b (5 folds by constraint) LEAKS" in text and "groups (4 folds by triple):" in text
    assert "Not converged: 18 fits of =1+1" in text
    assert text.count("singular <b>matrix</b>") == 1 and "\x1b" not in text
    assert all(f"\n{label} " in text for label in cube["algorithm"].values)


def test_the_summary_leads_with_the_specs_metric(cube):
    text = summary(Results(cube.assign_attrs(metric="odd_one_out_accuracy")))
    score = cube["odd_one_out_accuracy"].sel(algorithm="euclidean", sampling="groups", split="test")[:, -1].mean()
    assert f"{100 * score.item():.1f} ±" in text
