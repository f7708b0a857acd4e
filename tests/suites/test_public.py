"""The shipped studies: their folds stay as they are, so that cubes from other machines and releases merge."""

import tomllib

import numpy as np
import pytest

from simbench.base.hashing import digest
from simbench.core.study import load_study
from simbench.engine.audit import shared
from simbench.engine.plan import make_plan
from simbench.suites.loading import load

MUSIC = ["magnatagatune", "timbre", "instruments", "aset400"]
# For each study, a hash of its judgements, and of each sampling's fold hashes.
PINNED = {
    "magnatagatune": {"judgements": "1f4d8275db81", "authors": "c0053424db34"},
    "timbre": {"judgements": "37f527a5d862", "studies": "7c622ff4b2e3"},
    "instruments": {"judgements": "a4ba91b8bd5c", "items": "01e4343553fa", "people": "e87c72576a04"},
    "aset400": {"judgements": "593119310846", "groups": "39400e34ba14"},
    "things": {"judgements": "9ce25e919fea", "groups": "57ff81513fc6", "items": "c204c73c224a"},
    "materials": {
        "judgements": "154d7d2abd07",
        "groups": "0e094f5ec55a",
        "items": "5f577973ed3b",
        "authors": "484520441c2b",
    },
    "objects92": {"judgements": "7e7b6374dec5", "items": "1fad80116e15", "whole": "c178edba6e1a"},
    "words": {"judgements": "40b0d4cd25fc", "items": "efbde184038f", "whole": "05313cb8c0a8"},
}


@pytest.fixture
def plan_of(repository, real_data):
    """A study's data and folds, which do not depend on its features."""

    def plan(name, **changes):
        spec = tomllib.loads((repository / f"specs/{name}.toml").read_text(encoding="utf-8"))
        return make_plan(load_study(spec | {"features": {}, "algorithms": {"embedding": {}}} | changes))

    return plan


def test_music_is_the_first_half_of_public_and_all_have_the_same_algorithms(repository):
    music, public = (load(repository / f"specs/{name}.toml").members for name in ("music", "public"))
    assert [member.name for member in music] == MUSIC
    assert [member.name for member in public] == [*MUSIC, "things", "materials", "objects92", "words"] == list(PINNED)
    assert len({frozenset(member.data["algorithms"]) for member in public}) == 1


@pytest.mark.slow
@pytest.mark.parametrize("name", PINNED)
def test_the_folds_are_pinned_and_the_ranked_ones_repeat_no_question(name, plan_of):
    plan = plan_of(name)
    found = {"judgements": plan.hashes["judgements"]} | {each.name: digest(each.hashes) for each in plan.samplings}
    assert {key: value[:12] for key, value in found.items()} == PINNED[name]
    (ranked,) = (each for each in plan.samplings if each.name == plan.study.spec.ranked)
    for audit in (shared(plan.constraints, fold) for fold in ranked.folds):
        assert audit["shared_answers"] == audit["shared_triples"] == 0
        assert not plan.constraints.derived or audit["shared_items"] == 0


@pytest.mark.slow
def test_each_timbre_study_is_a_fold_with_none_of_its_sounds_in_training(plan_of):
    plan = plan_of("timbre", dataset={"use": "timbre", "studies": "all"})
    ids, sounds = np.array(plan.dataset.ids), np.array(plan.dataset.stimuli.hashes)
    folds = plan.samplings[0].folds
    assert len(folds) == 21
    for fold in folds:
        train, test = (plan.constraints.ratings.items(rows) for rows in (fold.train, fold.test))
        assert {name.split("/")[0] for name in ids[test]} == {fold.name}
        assert set(sounds[train]) == set(sounds) - set(sounds[test])
