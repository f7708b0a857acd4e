from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simbench
from simbench.models.inputs import as_blocks

SONGS = """\
id,tempo,live,genre,mood,metre
a,120,yes,Rock,"Calm; live",03
b,90,no,rock,"dark|Calm ",4
c,100,No,None,,03
d,70,yes,None,"['dark', 'live']",4
e,80,yes,rock,calm; dark,4
"""


@pytest.fixture
def model():
    Path("songs.csv").write_text(SONGS)
    Path("answers.csv").write_text("a,b,c\nb,c,d\nc,d,e\n")
    dataset = {"use": "tables", "items": "songs.csv", "judgements": "answers.csv", "kind": "triplets"}
    spec = {"dataset": dataset | {"categorical": ["metre"]}, "algorithms": {"euclidean": {}}}
    simbench.fit_model(spec).save("model.npz")
    return simbench.load_model("model.npz")


@pytest.mark.parametrize("options", [{}, {"dtype": str, "keep_default_na": False}, {"index_col": "id"}])
def test_the_items_table_as_a_data_frame_gives_the_vectors_that_were_trained_on(model, options):
    frame = pd.read_csv("songs.csv", **options)
    np.testing.assert_array_equal(model.vectors(frame), model.vectors())
    np.testing.assert_array_equal(model.vectors(frame.iloc[[2]]), model.vectors("c"))


def test_lists_and_booleans_are_read_like_their_texts(model):
    new = pd.DataFrame({"Tempo": [120], "live": [True], "genre": "ROCK", "mood": [["live", "calm", "new"]], "metre": 3})
    np.testing.assert_array_equal(model.vectors(new), model.vectors("a"))


def test_a_model_without_readings_finds_them_from_its_columns(model):
    inputs = {name: form._replace(readings=None) for name, form in model.inputs.items()}
    blocks = as_blocks(pd.read_csv("songs.csv"), inputs)
    np.testing.assert_array_equal(np.hstack([block.values for block in blocks.values()]), model.vectors())


def test_a_missing_value_is_named_without_advice_for_specs(model):
    with pytest.raises(simbench.SimbenchError, match="row 1: tempo is empty") as caught:
        model.vectors(pd.read_csv("songs.csv").replace(90, np.nan))
    assert "drop" not in str(caught.value) and "impute" not in str(caught.value)


def test_an_unknown_category_is_refused(model):
    with pytest.raises(simbench.SimbenchError, match='unknown genre "rok"'):
        model.vectors(pd.read_csv("songs.csv").replace("rock", "rok"))
