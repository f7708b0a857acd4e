import io

import numpy as np
import pytest

from simbench import SimbenchError
from simbench_plugins.datasets.things import things


def test_the_votes_give_the_known_euclidean_score(public_data):
    data = things()
    assert (len(data.ids), data.ids[0], len(data.constraints)) == (1854, "aardvark", 254_608)
    assert data.constraints.group("participant").max() == 263
    products = data.block("clip").values @ data.block("clip").values.T
    anchor, near, far = data.constraints.triplets.T
    assert (products[anchor, near] > products[anchor, far]).mean() == pytest.approx(0.631, abs=0.001)


def test_the_third_item_is_the_odd_one_and_a_pickle_is_refused(server):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}, {}, {}]))
    server.publish("unique_id.txt", b"cat\ndog\nsofa\n")
    server.publish("test_10_ID.txt", b"0 1 2 5\n")
    server.publish("clip-vit-base-p32-embeddings.npy", pickled.getvalue())
    data = things()
    assert sorted(data.constraints.triplets.tolist()) == [[0, 1, 2], [1, 0, 2]]
    with pytest.raises(SimbenchError, match=r"embeddings\.npy: cannot read it"):
        data.block("clip")
