from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simbench
from simbench import SimbenchError

USES = {
    "prior": {"algorithms": {"logistic": {"prior": "general.npz"}}},
    "saved": {"features": {"f": {"transforms": [{"use": "saved", "model": "general.npz"}]}}},
}


@pytest.fixture
def answers(rng, answered):
    pd.DataFrame(rng.normal(size=(30, 4)), [f"s{k}" for k in range(30)], list("wxyz")).to_csv("items.csv")
    rows = np.unique(answered(rng.normal(size=(30, 2)), 150), axis=0)[:120]
    return pd.DataFrame(np.char.add("s", rng.permutation(rows).astype(str)), columns=["anchor", "near", "far"])


def spec(answers, **keys):
    answers.to_csv("answers.csv", index=False)
    dataset = {"use": "tables", "items": "items.csv", "judgements": "answers.csv", "kind": "triplets"}
    return {"dataset": dataset, "samplings": {"groups": {"folds": 2}}, "algorithms": {"logistic": {}}} | keys


def run_after(trained, tested, use="prior", **keys):
    simbench.fit_model(spec(trained), "logistic").save("general.npz")
    return simbench.run(spec(tested, **USES[use], **keys), "out", jobs=0)


@pytest.mark.parametrize("use", USES)
def test_a_model_that_saw_tested_judgements_is_refused_with_their_count(answers, use):
    with pytest.raises(SimbenchError, match="trained on 20 of the 60 judgements"):
        run_after(answers[:80], answers[60:], use)
    assert not Path("out/cube.nc").exists()


@pytest.mark.slow
def test_other_questions_are_no_overlap(answers):
    assert run_after(answers[:60], answers[60:])["accuracy"].notnull().all()


def test_other_peoples_answers_to_the_same_questions_are_what_a_prior_is_for(answers):
    assert run_after(answers.assign(participant="p1"), answers.assign(participant="p2"))["accuracy"].notnull().all()


@pytest.mark.parametrize(("theirs", "ours"), [("p1", "P1"), (None, "p1"), ("p1", None)])
def test_the_same_person_or_an_unknown_one_is_an_overlap(answers, theirs, ours):
    trained, tested = (answers.assign(participant=who) if who else answers for who in (theirs, ours))
    with pytest.raises(SimbenchError, match="trained on 100 of the 100"):
        run_after(trained, tested[:100])


def test_a_spec_may_declare_an_overlap_innocent(answers):
    assert run_after(answers, answers, innocent=["general.npz"])["accuracy"].notnull().all()
