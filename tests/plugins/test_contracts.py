"""Every built-in plugin passes the checks that plugin authors get."""

import pytest

import simbench
import simbench_plugins
from simbench.testing import check_dataset, check_facet, check_learner, check_sampler, check_transform

OPTIONS = {
    "estimator": {"estimator": "sklearn.linear_model.LogisticRegression"},
    "sklearn": {"transformer": "sklearn.preprocessing.RobustScaler"},
    "pca": {"components": 3, "whiten": True},
    "peak": {"width": 1},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", simbench_plugins.simbench_learners())
def test_a_learner_keeps_the_contract(name):
    if name == "convex":
        pytest.importorskip("cvxpy", reason="needs the convex extra")
    check_learner(name, **OPTIONS.get(name, {}))


@pytest.mark.parametrize("options", [{"diagonal": True}, {}])
@pytest.mark.parametrize("regularizer", ["frobenius", "trace"])
def test_each_form_of_mlr_keeps_the_contract(options, regularizer):
    check_learner("mlr", C=1000, regularizer=regularizer, **options)


# `saved` takes only the columns of its model, so tests/models has it.
@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(simbench_plugins.simbench_transforms()) - {"saved"}))
def test_a_transform_keeps_the_contract(name):
    check_transform(name, **OPTIONS.get(name, {}))


@pytest.mark.parametrize("name", simbench_plugins.simbench_facets())
def test_a_facet_keeps_the_contract(name):
    check_facet(name)


@pytest.mark.parametrize("name", simbench_plugins.simbench_samplers())
def test_a_sampler_keeps_the_contract(name):
    check_sampler(name)


def test_the_simulated_dataset_keeps_the_contract():
    check_dataset("simulated")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["magnatagatune", "things", "timbre", "aset400", "materials", "objects92", "words"])
def test_a_public_dataset_keeps_the_contract(name, real_data):
    check_dataset(name)


def test_the_tables_dataset_keeps_the_contract(tmp_path):
    (tmp_path / "items.csv").write_text("id,x\na,1\nb,2\nc,4\n")
    (tmp_path / "answers.csv").write_text("a,b,c\n")
    check_dataset("tables", items="items.csv", judgements="answers.csv", kind="triplets")


def test_the_checks_name_what_a_plugin_breaks():
    import numpy as np

    def unseeded(train, rng):
        return simbench.WeightedFacets(np.random.default_rng().random(len(train.facet_names)))

    def overwriting(train, rng):
        train.margins[:] = 0
        return simbench.WeightedFacets(np.ones(len(train.facet_names)))

    def dividing(train, rng):
        return simbench.WeightedFacets(np.where(train.vectors.std(axis=0) > 0, 1, np.nan))

    def leaking(constraints, rng):
        return [simbench.Fold(np.arange(600), np.arange(600, 1200), "triple")]

    for check, plugin, complaint in [
        (check_learner, unseeded, "the same seed"),
        (check_learner, overwriting, "changed its inputs"),
        (check_learner, dividing, "constant columns: the distance gave NaN"),
        (check_facet, lambda left, right: left - right, "negative"),
        (check_transform, lambda values, rng: lambda given: given[1:], "shape"),
        (check_sampler, leaking, "a triple is on both sides"),
        (check_dataset, lambda: None, "did not return"),
    ]:
        with pytest.raises(AssertionError, match=complaint):
            check(plugin)
