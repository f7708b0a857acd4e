import numpy as np
import pytest
from sklearn.decomposition import PCA

from simbench import SimbenchError
from simbench_plugins.transforms import columns, linear, scikit

RNG = np.random.default_rng(0)
TRAIN, NEW = RNG.normal(size=(2, 40, 6)) * [1, 2, 3, 4, 5, 0] + 0.1


def test_scalings_come_from_the_training_items_and_spare_a_constant_column():
    scaled = linear.standardize(TRAIN, RNG)(TRAIN)
    assert scaled.mean(axis=0) == pytest.approx(0, abs=1e-12)
    assert scaled.std(axis=0) == pytest.approx([1, 1, 1, 1, 1, 0], abs=1e-12)
    spanned = linear.minmax(TRAIN, RNG)
    assert np.ptp(spanned(TRAIN), axis=0) == pytest.approx([1, 1, 1, 1, 1, 0])
    assert spanned(10 * NEW).max() > 1


@pytest.mark.parametrize("options", [{"components": 3}, {"components": 0.9}, {"components": 2, "whiten": True}])
def test_pca_agrees_with_scikit_learn(options):
    theirs = PCA(options["components"], whiten=options.get("whiten", False)).fit(TRAIN)
    assert np.abs(linear.pca(TRAIN, RNG, **options)(NEW)) == pytest.approx(np.abs(theirs.transform(NEW)))


def test_imputing_fills_only_the_gaps():
    values = np.array([[1, np.nan], [2, 4], [9, 6]])
    assert columns.impute(values, RNG, fill="median")(values).tolist() == [[1, 5], [2, 4], [9, 6]]


def test_noise_knows_nothing_of_the_features():
    noise = columns.noise(TRAIN, RNG)
    assert np.array_equal(noise(TRAIN), noise(NEW))
    assert len(np.unique(noise(np.ones((40, 6))))) == 240


def test_a_scikit_learn_parameter_is_passed_on_or_refused_by_name():
    fitted = scikit.sklearn(TRAIN, RNG, transformer="sklearn.decomposition.PCA", params={"n_components": 2})
    assert fitted(NEW).shape == (40, 2)
    with pytest.raises(SimbenchError, match="Did you mean n_components"):
        scikit.sklearn(TRAIN, RNG, transformer="sklearn.decomposition.PCA", params={"components": 2})
