import numpy as np
import pytest

import simbench
from simbench_plugins.datasets.simulated import true_weights

SPEC = {"dataset": {"use": "simulated", "countries": 2}, "algorithms": {"logistic": {}}}


@pytest.mark.slow
def test_each_group_is_predicted_best_by_its_own_model_which_has_its_weights():
    found = simbench.listeners(SPEC, "country")
    accuracy = found.accuracy.mean("fold").sel(trained_on=["A", "B"]).values
    assert (accuracy.diagonal() > accuracy[::-1].diagonal() + 0.1).all()
    for name, truth in zip("AB", true_weights(24, 2), strict=True):
        assert np.corrcoef(found.weights.sel(trained_on=name), truth)[0, 1] > 0.9
    assert found.correlation.sel(trained_on="A", tested_on="B") < 0.5
    assert found.attrs["p"] < 0.01


def test_an_unknown_column_is_named():
    with pytest.raises(simbench.SimbenchError, match="Did you mean country"):
        simbench.listeners(SPEC, "county")
