import numpy as np
import pytest

from simbench_plugins.transforms import scikit

RNG = np.random.default_rng(0)
TRAIN = RNG.random((20, 3)) / 2


class Rotation:
    """It names no outputs, and takes only values like those that it was fitted on."""

    def fit(self, values):
        self.largest = values.max()

    def transform(self, values):
        assert values.max() <= self.largest
        return values @ np.linalg.qr(np.arange(9.0).reshape(3, 3) ** 2)[0]


def test_unnamed_outputs_are_numbered_and_the_transformer_sees_only_real_items(monkeypatch):
    monkeypatch.setattr(scikit, "Rotation", Rotation, raising=False)
    fitted = scikit.sklearn(TRAIN, RNG, transformer=f"{scikit.__name__}.Rotation")
    assert fitted.names(["a", "b", "c"]) == ["sklearn_1", "sklearn_2", "sklearn_3"]


@pytest.mark.parametrize(
    ("transformer", "names"),
    [
        ("preprocessing.RobustScaler", ["a", "b", "c"]),
        ("decomposition.PCA", ["pca0", "pca1", "pca2"]),
        ("preprocessing.FunctionTransformer", ["sklearn_1", "sklearn_2", "sklearn_3"]),
    ],
)
def test_names_are_the_transformers_own_and_survive_saving(transformer, names):
    fitted = scikit.sklearn(TRAIN, RNG, transformer=f"sklearn.{transformer}")
    assert fitted.names(["a", "b", "c"]) == scikit.Transformer(**fitted.state()).names(["a", "b", "c"]) == names
