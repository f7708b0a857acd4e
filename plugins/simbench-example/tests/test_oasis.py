import numpy as np
from simbench_example import oasis

import simbench.testing


def test_it_keeps_the_contract_of_a_learner():
    simbench.testing.check_learner(oasis)


def test_it_learns_which_column_matters():
    rng = np.random.default_rng(0)
    X, triplets = rng.normal(size=(100, 5)), np.array([rng.choice(100, 3, replace=False) for _ in range(1000)])
    anchor, near, far = X[triplets.T, 0]
    triplets = triplets[abs(anchor - near) < abs(anchor - far)]
    assert simbench.fit(oasis, X, triplets[:300], C=0.01).score(X, triplets[300:]) > 0.85
