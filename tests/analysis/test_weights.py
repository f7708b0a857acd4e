import numpy as np
import pytest

from simbench import SimbenchError
from simbench.analysis import component_order, facet_weights, mean_matrix
from simbench.analysis.results import Results


@pytest.mark.slow
@pytest.mark.parametrize(("weights", "displacement"), [([4, 3, 2, 1], 0), ([1, 2, 3, 4], 2 / 3), ([3, 4, 2, 1], 1 / 6)])
def test_displacement_is_a_share_of_the_index_range(study, weights, displacement):
    results = Results(study)
    results.details.models["=1+1"]["weights"][:] = weights
    assert component_order(results, "=1+1")["displacement"].mean() == pytest.approx(displacement)


def test_other_facets_have_no_order_of_variance(study):
    with pytest.raises(SimbenchError, match="principal components"):
        component_order(study, "</script>")


def test_weights_have_names_and_only_real_folds(study):
    weights = facet_weights(study, "</script>", "groups")
    assert weights.shape == (4, 8) and "timbre_1" in weights
    assert weights.abs().mean(axis=1).tolist() == pytest.approx([1] * 4)


def test_a_failed_fold_leaves_no_mean_weights(study):
    with pytest.raises(SimbenchError, match="a fit failed"):
        facet_weights(study, "[bold]a|b", "groups")


def test_a_part_of_the_matrix_is_its_heaviest_columns(study):
    whole, part = mean_matrix(study, "日本語"), mean_matrix(study, "日本語", most=3)
    assert np.diag(whole).mean() == pytest.approx(1)
    assert sorted(np.diag(part)) == pytest.approx(sorted(np.diag(whole))[-3:])
