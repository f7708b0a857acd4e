import numpy as np
import pytest
from scipy.spatial import distance

from simbench_plugins.facets import distances


@pytest.mark.parametrize(("name", "oracle"), [("euclidean",) * 2, ("manhattan", "cityblock"), ("cosine",) * 2])
def test_a_facet_agrees_with_scipy(name, oracle):
    left, right = np.random.default_rng(0).normal(size=(2, 20, 5))
    assert getattr(distances, name)(left, right) == pytest.approx(distance.cdist(left, right, oracle).diagonal())


def test_tags_and_categories_are_compared_as_sets_and_as_wholes():
    left, right = np.array([[1, 1, 0], [0, 0, 0], [0, 0, 0.0]]), np.array([[0, 1, 1], [0, 0, 0], [1, 0, 0.0]])
    assert distances.jaccard(left, right) == pytest.approx([2 / 3, 0, 1])
    assert list(distances.mismatch(left, right)) == [1, 0, 1]
    assert distances.cosine(left, right) == pytest.approx([0.5, 0, 1])
