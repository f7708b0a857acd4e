"""The public studies, against the counts that their files are known to have."""

import hashlib
from collections import Counter

import numpy as np
import pytest
from scipy.stats import spearmanr

import simbench
from simbench_plugins.datasets.studies.aset400 import aset400
from simbench_plugins.datasets.studies.instruments import instruments
from simbench_plugins.datasets.studies.materials import materials
from simbench_plugins.datasets.studies.objects92 import objects92
from simbench_plugins.datasets.studies.register import register
from simbench_plugins.datasets.studies.timbre import UNCONFIRMED, timbre
from simbench_plugins.datasets.studies.words import words

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("public_data")]


def mfcc_distances(data):
    pytest.importorskip("librosa")
    means = np.array([frames.mean(axis=0) for frames in simbench.encode(data.stimuli)["mfcc"].values])
    return np.linalg.norm(means[:, None] - means, axis=2)


def test_every_checksum_is_that_of_the_file():
    files = [file for folder in register().values() for file in folder.values()]
    assert len(files) == 543
    assert [file.name for file in files if hashlib.sha256(file.fetch().read_bytes()).hexdigest() != file.sha256] == []


def test_timbre_has_21_studies_of_which_12_share_sounds():
    data = timbre(studies="all")
    studies, uses = [name.split("/")[0] for name in data.ids], Counter(data.stimuli.hashes)
    assert (len(set(studies)), len(data.ids), len(uses)) == (21, 334, 240)
    assert len({study for study, sound in zip(studies, data.stimuli.hashes, strict=True) if uses[sound] > 1}) == 12
    assert {name.split("/")[0] for name in timbre().ids} == set(studies) - set(UNCONFIRMED)


@pytest.mark.parametrize(("study", "count"), [("Grey1977", 1680), ("McAdams1995", 2438), ("Patil2012_A3", 495)])
def test_a_timbre_study_gives_its_constraints(study, count):
    assert len(timbre(studies=[study]).constraints) == count


@pytest.mark.slow
def test_mfccs_agree_with_the_confirmed_timbre_studies_alone():
    data = timbre(studies="all")
    rated, distances = data.constraints.ratings, mfcc_distances(data)
    for code, study in enumerate(rated.levels["study"]):
        own = rated.groups["study"] == code
        rho = spearmanr(distances[*rated.members[own].T], rated.distances[own]).statistic
        assert rho < 0.12 if study in UNCONFIRMED else 0.25 < rho < 0.8, study


@pytest.mark.parametrize(
    ("study", "other", "sounds", "rho"),
    [
        ("Saitis2020_e2set1_general", "Siedenburg2016_e2set1", 14, 0.91),
        ("Zacharakis2014_english", "Zacharakis2014_greek", 24, 0.94),
        ("Grey1978", "Grey1977", 8, 0.19),
        ("Iverson1993_Onset", "Iverson1993_Whole", 16, 0.06),
        ("Iverson1993_Remainder", "Iverson1993_Whole", 16, 0.17),
        ("Lakatos2000_Comb", "Lakatos2000_Harm", 10, -0.19),
        ("Lakatos2000_Comb", "Lakatos2000_Perc", 10, -0.02),
        ("Siedenburg2016_e2set3", "Siedenburg2016_e2set1", 7, -0.24),
        ("Siedenburg2016_e2set3", "Siedenburg2016_e2set2", 7, 0.91),
        ("Siedenburg2016_e3", "Siedenburg2016_e2set1", 7, -0.35),
        ("Siedenburg2016_e3", "Siedenburg2016_e2set2", 7, 0.84),
    ],
)
def test_how_two_timbre_studies_agree_on_the_sounds_that_they_share(study, other, sounds, rho):
    def by_pair(name):
        data = timbre(studies=[name])
        # Iverson's sounds are parts of the same recordings, in the same order.
        keys, rated = range(16) if name.startswith("Iverson") else data.stimuli.hashes, data.constraints.ratings
        return {frozenset((keys[i], keys[j])): d for (i, j), d in zip(rated.members, rated.distances, strict=True)}

    first, second = by_pair(study), by_pair(other)
    both = [(first[pair], second[pair]) for pair in first.keys() & second.keys()]
    assert len(both) == sounds * (sounds - 1) / 2
    assert spearmanr(both).statistic == pytest.approx(rho, abs=0.005)


@pytest.mark.slow
def test_the_sortings_of_instruments_belong_to_their_sounds():
    data = instruments(sample=2_000_000)
    assert (len(data.ids), data.constraints.group("participant").max() + 1, len(data.constraints)) == (
        78,
        31,
        1_823_590,
    )
    distances, (anchor, near, far) = mfcc_distances(data), data.constraints.triplets.T
    assert (distances[anchor, near] < distances[anchor, far]).mean() == pytest.approx(0.800, abs=0.001)


def test_aset400_has_its_trials_and_no_features():
    data = aset400()
    trials = np.bincount(data.constraints.group("whole answer"))
    assert (len(data.ids), len(data.constraints), len(trials), trials.max()) == (413, 16_392, 7_254, 9)
    assert data.constraints.counts["lines left out for naming no artist, or one twice"] == 57
    assert (data.labels["artist"].count(""), data.blocks, data.stimuli) == (22, {}, None)


def test_materials_has_the_authors_sides():
    majority, votes = materials(), materials(judgements="votes").constraints
    assert (len(majority.ids), majority.constraints.counts["questions"]) == (100, 22_801 + 3_000)
    assert votes.levels["split"] == ["test", "train"]
    assert np.bincount(votes.groups["split"], votes.weights).tolist() == [11_800, 92_892]
    assert np.bincount(majority.constraints.groups["split"]).tolist() == [2_738, 21_406]
    triples, tested = votes.group("triple"), votes.groups["split"] == 0
    assert len(np.intersect1d(triples[tested], triples[~tested])) == 261


def test_objects92_has_every_pair_from_16_people():
    data = objects92()
    assert np.bincount(data.constraints.ratings.person).tolist() == [92 * 91 // 2] * 16
    assert {picture.shape for picture in data.stimuli.sources} == {(175, 175, 3)} and len(data.ids) == 92


def test_words_has_three_sets_on_their_own_scales():
    data = words()
    rated = data.constraints.ratings
    assert dict(zip(rated.levels["set"], np.bincount(rated.person), strict=True)) == {
        "simlex": 999,
        "men": 3000,
        "wordsim": 352,
    }
    nearest = rated.members[np.argmin(rated.distances)]
    assert [data.ids[item] for item in nearest] == ["sun", "sunlight"]
    assert len(words(sets=["simlex"]).constraints.ratings) == 999
