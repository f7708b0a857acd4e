"""Feature sets: choosing columns, missing values, and keeping test items out of every fit."""

import numpy as np
import pytest

from simbench import SimbenchError
from simbench.cube import read_details

DATA = """
import numpy as np, simbench

def data(*, shift: float = 0):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 5))
    X[3, 0] = np.nan
    X[20:] += shift * np.random.default_rng(1).normal(size=(10, 5))
    rows = [rng.permutation(20)[:3] for _ in range(40)] + [rng.permutation(30)[:3] for _ in range(40)]
    blocks = {"a": simbench.Block(X[:, :2], ["gap", "key"]), "b": simbench.Block(X[:, 2:], ["m1", "m2", "tempo"])}
    groups = {"fold": ["train"] * 40 + ["test"] * 40}
    return simbench.Dataset(range(30), blocks, simbench.Constraints(rows, groups=groups))
"""


@pytest.fixture
def study(spec, write):
    write("data.py", DATA)
    return lambda *algorithms, **keys: spec(*algorithms, dataset="data.py:data", samplings={"given": {}}) | keys


@pytest.mark.slow
def test_features_and_facets_are_chosen_by_block_column_and_pattern(study, run):
    cases = {
        "block": ({"blocks": "b"}, ["m1", "m2", "tempo"]),
        "selected": ({"transforms": [{"use": "select", "columns": ["m*", "a.key"]}]}, ["key", "m1", "m2"]),
        "partly": ({"blocks": "b", "transforms": [{"use": "pca", "components": 1, "columns": "m?"}]}, ["tempo", "pc1"]),
        "named": ({"facets": {"b": "cosine", "key": "mismatch"}}, ["key", "b"]),
        "pattern": ({"facets": {"m": {"use": "euclidean", "block": "b", "columns": "m*"}}}, ["m"]),
        "each": ({"facets": {"m": {"use": "euclidean", "columns": "m*", "per_column": True}}}, ["m1", "m2"]),
    }
    models = read_details(run(study(features={name: table for name, (table, _) in cases.items()}))).models
    for name, (_, facets) in cases.items():
        assert list(models[f"euclidean {name}"]["facet"].values) == facets


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"blocks": "bb"}, 'features.f.blocks: unknown feature block "bb". Did you mean b?'),
        ({"facets": {"tempi": "absolute"}}, 'features.f.facets.tempi: unknown column "tempi". Did you mean tempo?'),
        ({"transforms": [{"use": "minmax", "columns": "x*"}]}, 'features.f.transforms[0]: unknown column "x*"'),
    ],
)
def test_an_unknown_block_or_column_is_named(study, run, table, message):
    with pytest.raises(SimbenchError) as caught:
        run(study(features={"f": table}))
    assert message in str(caught.value)


@pytest.mark.slow
def test_the_features_of_test_items_change_no_fitted_model(study, run):
    features = {
        "pca": {"transforms": ["impute", "standardize", {"use": "pca", "components": 3}]},
        "scaled": {
            "transforms": ["impute", "minmax"],
            "facets": {n: {"use": "manhattan", "scale": True} for n in "ab"},
        },
    }
    algorithms = {
        "svm": {},
        "tuned": {"use": "svm", "tune": {"C": [0.01, 1, 100], "features": [*features]}},
        "auto": {},
    }
    first, second = (
        run(study(algorithms, features=features, dataset={"use": "data.py:data", "shift": shift}), f"out{shift}")
        for shift in (0, 50)
    )
    assert not first.accuracy.equals(second.accuracy)
    assert first["choice"].equals(second["choice"])
    before, after = read_details(first).models, read_details(second).models
    assert len(before) == 5
    for label, model in before.items():
        assert model.identical(after[label]), label


@pytest.fixture
def gappy(spec, write):
    write("items.csv", "id,x,y\na,1,1\nb,2,\nc,4,3\nd,8,5\ne,16,9\n")
    write("answers.csv", "anchor,near,far\na,b,c\na,c,d\nc,d,e\nd,c,a\na,d,e\n")
    dataset = {"use": "tables", "items": "items.csv", "judgements": "answers.csv", "kind": "triplets"}
    return lambda steps, **keys: spec(dataset=dataset | keys, features={"f": {"transforms": steps}})


@pytest.mark.parametrize("steps", [[], ["standardize"], ["unit_length"]])
def test_a_missing_value_is_blamed_on_the_data_file(gappy, run, steps):
    with pytest.raises(SimbenchError, match=r"^\S*items.csv, line 3: .*impute"):
        run(gappy(steps))


@pytest.mark.slow
def test_missing_values_can_be_dropped_or_imputed(gappy, run):
    for study, count in ((gappy([], missing="drop"), 4), (gappy(["impute"]), 5)):
        cube = run(study)
        np.testing.assert_array_equal(cube.n_constraints.sum("split"), count)
        assert cube.accuracy.notnull().all()
