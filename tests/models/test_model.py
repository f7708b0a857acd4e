import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simbench
from simbench import SimbenchError
from simbench_plugins.datasets.simulated import simulated

SMALL = {"items": 60, "judgements": 150}
DATA = simulated(**SMALL)
X = np.hstack([DATA.block(name).values for name in DATA.blocks])
PIPELINE = {
    "transforms": ["impute", "standardize", {"use": "pca", "block": "timbre", "components": 3}],
    "facets": {"timbre": {"use": "euclidean", "scale": True}, "rhythm": "absolute", "tags": "cosine"},
}
SKLEARN = [
    {"use": "sklearn", "transformer": f"sklearn.{name}"}
    for name in ("impute.SimpleImputer", "preprocessing.PowerTransformer", "decomposition.KernelPCA")
]


def fitted(learner="logistic", features=None, dataset=SMALL, **options):
    spec = {"dataset": {"use": "simulated", **dataset}, "features": {"it": features or {}}}
    return simbench.fit_model(spec | {"algorithms": {learner: options}})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "features"),
    [(name, PIPELINE) for name in ("qp", "mlr", "auto", "random")]
    + [
        ("svm", {"transforms": steps})
        for steps in (["minmax", "unit_length"], SKLEARN, [{"use": "select", "block": "tags"}])
    ],
)
def test_a_saved_model_treats_new_items_as_it_did_the_known_ones(learner, features):
    model = fitted(learner, features)
    model.save("model.npz")
    loaded = simbench.load_model("model.npz")
    new = {name: DATA.block(name).values[:6] for name in loaded.inputs}
    assert loaded.distances(new) == pytest.approx(model.distances(new))
    if learner != "auto":  # it adds offsets to the items that it knows
        assert loaded.distances(new) == pytest.approx(model.distances(DATA.ids[:6]))
    assert loaded.distances(DATA.ids[:6]) == pytest.approx(model.distances(DATA.ids[:6]))
    assert loaded.distances(new).max() > 0


@pytest.mark.slow
def test_a_model_gives_the_same_distances_in_a_new_process():
    model = fitted("auto", PIPELINE)
    model.save("model.npz")
    program = "import simbench; print(simbench.load_model('model.npz').distance('song0', ['song1', 'song2']).tolist())"
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert json.loads(printed) == model.distance("song0", ["song1", "song2"]).tolist()


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["logistic", "mlr", "auto"])
def test_neighbours_are_the_nearest_items_and_their_shares_sum_to_one(learner):
    model = fitted(learner)
    found, distances = model.neighbours("song3", 5), model.distance("song3", DATA.ids)
    assert list(found.index) == [DATA.ids[row] for row in np.argsort(distances)[1:6]]
    assert found["distance"].values == pytest.approx(np.sort(distances)[1:6])
    assert found.filter(like="share ").sum(axis=1).values == pytest.approx(1)
    assert found["title"].str.startswith("Simulated").all()


def test_transform_is_euclidean_or_refused():
    for model in (fitted("logistic"), fitted("lowrank")):
        points = model.transform(X[:5])
        assert ((points - points[0]) ** 2).sum(axis=1) == pytest.approx(model.distance(X[0], X[:5]))
    for model, cause in ((fitted("qp", PIPELINE), "not a Euclidean"), (fitted("svm"), "negative weights")):
        with pytest.raises(SimbenchError, match=cause):
            model.transform()


def test_a_data_frame_like_the_items_table_stands_for_its_items():
    items = pd.DataFrame({"id": list("abcdef"), "Tempo": [1, 2, 3, 5, 8, 9], "genre": ["Rock", "jazz", "folk"] * 2})
    items["tags"] = ["live; loud", "live", "", "loud", "live", "loud"]
    items.to_csv("items.csv", index=False)
    Path("answers.csv").write_text("a,b,c\nd,e,f\nb,e,a\n")
    dataset = {"use": "tables", "items": "items.csv", "judgements": "answers.csv", "kind": "triplets"}
    model = simbench.fit_model({"dataset": dataset, "algorithms": {"euclidean": {}}})
    assert np.array_equal(model.vectors(items.iloc[:, ::-1]), model.vectors())
    with pytest.raises(SimbenchError, match='no column "tempo"'):
        model.vectors(items.drop(columns="Tempo"))
    with pytest.raises(SimbenchError, match="Did you mean rock"):
        model.vectors(items.assign(genre="rokc"))


@pytest.mark.parametrize("learner", ["logistic", "mlr"])
def test_weights_survive_the_round_trip_through_a_table(learner, cli):
    model = fitted(learner)
    model.save("model.npz")
    assert cli("weights", "model.npz", "--out", "weights.csv")[0] == 0
    table = pd.read_csv("weights.csv", index_col=0)
    (2 * table).iloc[::-1].to_csv("weights.csv", sep=";", decimal=",")
    assert cli("weights", "model.npz", "--load", "weights.csv", "--out", "edited.npz")[0] == 0
    assert simbench.load_model("edited.npz").distances(X[:4]) == pytest.approx(2 * model.distances(X[:4]))
    table.iloc[1:].to_csv("weights.csv")
    assert '"timbre_1" is missing' in cli("weights", "model.npz", "--load", "weights.csv", "--out", "other.npz")[1]


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["logistic", "mlr"])
def test_a_general_model_is_a_better_start_than_nothing_for_a_few_answers(learner):
    fitted(learner, {"transforms": ["standardize"]}, SMALL | {"judgements": 1000}).save("general.npz")
    features, few = {"transforms": [{"use": "saved", "model": "general.npz"}]}, SMALL | {"judgements": 5}
    personal, alone = (fitted(learner, features, few, C=0.1, prior=prior) for prior in ("general.npz", None))
    personal.save("personal.npz")
    personal = simbench.load_model("personal.npz")
    scores = [model.fitted.score(model.vectors(X), DATA.constraints.triplets) for model in (personal, alone)]
    assert scores[0] > scores[1] + 0.1
    with pytest.raises(SimbenchError, match="other features"):
        fitted(learner, {"blocks": "tags", "transforms": ["standardize"]}, prior="general.npz")
    with pytest.raises(SimbenchError, match='use = "saved"'):
        fitted(learner, prior="general.npz")


def test_a_plugin_without_state_is_refused_by_name_and_one_from_a_file_needs_trust():
    Path("mine.py").write_text(
        "def bare(train, rng): return lambda left, right: abs(left - right).sum(axis=1)\n"
        "def cubed(left, right): return abs(left - right) ** 3\n"
    )
    with pytest.raises(SimbenchError, match="the learner bare cannot be saved"):
        fitted("mine.py:bare").save("model.npz")
    assert not Path("model.npz").exists()
    model = fitted(features={"facets": {"timbre": "mine.py:cubed"}})
    model.save("model.npz")
    with pytest.raises(SimbenchError, match="If you trust that file"):
        simbench.load_model("model.npz")
    assert simbench.load_model("model.npz", code=".").distances(DATA.ids) == pytest.approx(model.distances(DATA.ids))


def test_a_pickle_or_a_damaged_file_is_not_loaded():
    np.savez("pickled.npz", format_version=1, about=np.array([{}], dtype=object))
    fitted().save("cut.npz")
    Path("cut.npz").write_bytes(Path("cut.npz").read_bytes()[:-100])
    for name in ("pickled.npz", "cut.npz"):
        with pytest.raises(SimbenchError, match="not a simbench model"):
            simbench.load_model(name)


def test_a_transformer_that_its_arrays_do_not_rebuild_is_refused():
    model = fitted(
        features={"transforms": [{"use": "sklearn", "transformer": "sklearn.preprocessing.SplineTransformer"}]}
    )
    with pytest.raises(SimbenchError, match="the transform sklearn cannot be saved"):
        model.save("model.npz")


def test_a_model_says_what_made_it_and_takes_ids_in_any_collection():
    fitted(C=3, features={"facets": {"timbre": "squared", "tags": "squared"}}).save("model.npz")
    model = simbench.load_model("model.npz")
    assert model.origin["learner"]["C"] == 3 and "numpy" in model.origin["versions"]
    for ids in (pd.Series(DATA.ids[:24]), np.array(DATA.ids[:24])):
        assert np.array_equal(model.transform(ids), model.transform()[:24])


def test_fit_writes_over_nothing_but_a_model(cli):
    Path("spec.toml").write_text(text := 'dataset = "simulated"\n[algorithms.qp]')
    assert cli("fit", "spec.toml", "--out", "spec.toml")[0] == 1
    assert cli("fit", "spec.toml", "--out", ".")[0] == 0
    assert Path("spec.toml").read_text() == text and Path("qp.npz").exists()
