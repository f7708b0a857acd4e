"""The items side of `tables`."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from simbench import Block, Frames, SimbenchError
from simbench_plugins.datasets.tables import tables

SONGS = """\
id,Title,artist,MFCC 1,mfcc_2,genre,mood,live,remark
007,One,Al,1,5,Rock,calm; dark,yes,u
112,1999,Al,2,6,rock,dark,no,v
NA,Three,Bo,3,7,jazz,,no,w
x,Four,Bo,4,8,jazz,Calm;dark,yes,z
"""


def written(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


def load(items, answers="007,112,NA", **options):
    items = written("items.csv", items) if isinstance(items, str) else items
    return tables(items=items, judgements=written("answers.csv", answers), kind="triplets", **options)


def columns(dataset):
    return {name: list(dataset.block(name).columns) for name in dataset.blocks}


def test_numbers_categories_and_tags_are_features_and_other_text_is_labels():
    made = load(SONGS)
    assert made.ids == ["007", "112", "NA", "x"]
    assert columns(made) == {
        "features": ["mfcc_1", "mfcc_2", "live"],
        "genre": ["genre=jazz", "genre=rock"],
        "mood": ["calm", "dark"],
    }
    assert made.block("mood").values.tolist() == [[1, 1], [0, 1], [0, 0], [1, 1]]
    assert made.labels["title"] == ["One", "1999", "Three", "Four"]
    assert made.constraints.counts["item columns used as labels, not features (title, artist, remark)"] == 3
    assert made.constraints.counts["item columns used as features, as categories (genre)"] == 1


def test_the_spec_overrules_how_a_column_is_read():
    made = load(SONGS, categorical=["artist"], tags=["remark"], labels=["genre", "mfcc*", "mood"])
    assert columns(made) == {"artist": ["artist=al", "artist=bo"], "features": ["live"], "remark": list("uvwz")}


def test_blocks_are_carved_by_names_and_patterns():
    made = load(SONGS, blocks={"timbre": "MFCC*", "who": ["artist", "live"], "second": ["mfcc_[2-9]"]})
    assert columns(made) == {
        "timbre": ["mfcc_1", "mfcc_2"],
        "who": ["artist=al", "artist=bo", "live"],
        "second": ["mfcc_2"],
    }
    assert list(made.labels) == ["title"]
    assert made.constraints.counts["item columns in no block (genre, mood, remark)"] == 3


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("7,1,4\n8,2,5\n9,3,6\n", {}),
        (",0,1\n7,1,4\n8,2,5\n9,3,6\n", {}),
        (",id,a,b\n0,7,1,4\n1,8,2,5\n2,9,3,6\n", {}),
        ("a,b,ID\n1,4,7\n2,5,8\n3,6,9\n", {}),
        ("a,key,b\n1,7,4\n2,8,5\n3,9,6\n", {"id": "key"}),
        ("1 4\n2 5\n3 6\n", {"id": False, "first_id": 7}),
    ],
)
def test_the_id_column_is_found_and_is_no_feature(text, options):
    made = load(text, "7,8,9", **options)
    assert (made.ids, made.block("features").values.tolist()) == (["7", "8", "9"], [[1, 4], [2, 5], [3, 6]])


def test_a_table_of_bare_measurements_is_numbered_by_row():
    made = load("0.5 4\n1.5 5\n2.5 6\n", "0,1,2")
    assert made.block("features").values.shape == (3, 2)


def test_a_missing_feature_is_nan_with_its_file_line_and_cause():
    block = load("id,tempo\n007,1\n\n112,\nNA,n/a\n").block("features")
    assert np.isnan(block.values[1:]).all()
    assert block.gaps == {1: "items.csv, line 4: tempo is empty", 2: 'items.csv, line 5: tempo is "n/a", not a number'}


def test_blocks_are_joined_by_id_whatever_their_order():
    np.save("e.npy", [[30.0], [10.0], [20.0]])
    made = load(
        {
            "a": written("a.csv", "id,u\n007,1\n112,2\nNA,3\n"),
            "b": {"file": written("b.csv", "v,key,w\n6,NA,0\n,new,0\n4,007,0\n"), "id": "key", "columns": "v"},
            "e": {"file": Path("e.npy"), "ids": written("ids.txt", "NA\n007\n112\n")},
        }
    )
    assert made.ids == ["007", "112", "NA", "new"]
    values = np.hstack([made.block(name).values for name in "abe"])
    np.testing.assert_array_equal(values, [[1, 4, 10], [2, np.nan, 20], [3, 6, 30], [np.nan] * 3])
    assert made.block("b").gaps == {1: 'b.csv has no item "112"', 3: "b.csv, line 3: v is empty"}


def test_an_array_that_is_numbered_one_off_from_a_table_is_refused():
    np.save("e.npy", np.eye(3))
    with pytest.raises(SimbenchError, match="first_id"):
        load({"a": written("a.csv", "id,u\n1,1\n2,2\n3,3\n"), "e": Path("e.npy")}, "1,2,3")


@pytest.mark.parametrize("name", ["x.npz", "x.mat"])
def test_each_variable_of_an_archive_is_a_block(name):
    variables = {"ids": np.array(["007", "112", "NA"]), "timbre": np.eye(3), "tempo": np.arange(3)}
    np.savez("x.npz", **variables)
    savemat("x.mat", variables)
    made = load(Path(name))
    assert made.ids == ["007", "112", "NA"]
    assert {block: made.block(block).values.shape for block in made.blocks} == {"timbre": (3, 3), "tempo": (3, 1)}
    assert list(load(Path(name), blocks={"speed": "tempo"}).blocks) == ["speed"]


def test_an_array_of_python_objects_is_never_unpickled():
    np.save("x.npy", np.array([{}, {}], dtype=object))
    with pytest.raises(SimbenchError, match="Python objects"):
        load(Path("x.npy"))


def test_sounds_are_named_with_or_without_their_suffix(monkeypatch):
    frames = Frames([np.full((2, 1), level) for level in (1.0, 2.0, 3.0)], ["c"], np.array([4, 5, 6]))
    blocks = {"chroma": frames, "tempo": Block(np.arange(3.0))}
    monkeypatch.setattr("simbench.encode", lambda stimuli: blocks)
    Path("sounds/sub").mkdir(parents=True)
    for name in ("a.wav", "b.wav", "sub/c.aiff"):
        Path("sounds", name).touch()
    items = {
        "extra": written("extra.csv", "file,u\nb.wav,1\nd.wav,2\n"),
        "audio": {"file": Path("sounds"), "columns": "*"},
    }
    assert load(Path("sounds"), "sounds/b.WAV,a,c.aiff").constraints.triplets.tolist() == [[1, 0, 2]]
    made = load(items, "b,a.wav,sub/c")
    assert made.ids == ["b.wav", "d.wav", "a", "sub/c"]
    assert made.block("chroma").keys.tolist() == [5, -1, 4, 6]
    np.testing.assert_array_equal(made.block("chroma").summary().values[:, 0], [2, np.nan, 1, 3])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,x\na,1\nb,2\na,3\nb,4\n", {}, 'items.csv, line 4: the id "a" is already on line 2.*1 more'),
        ("id,x\na,1\n,2\n", {}, "line 3: the item's id is empty"),
        ("id,x\na,1\nb,fast\nc,1\nd,fast\ne,fast\nf,fast\n", {}, 'line 3: x is "fast", not a number.*3 more'),
        ("id,x\na,1\nb,inf\n", {}, 'line 3: x is "inf"'),
        ("id,x,y\na,120 bpm,1\nb,90 bpm,2\n", {}, 'line 2: x is "120 bpm"'),
        ("id,x,X\na,1,2\n", {}, '2 columns are named "x"'),
        ("id,title\na,One\nb,Two\n", {"blocks": {"b": "t*"}, "categorical": ["x"]}, 'no column fits "x"'),
        ("id,tempo\na,1\n", {"blocks": {"b": "tmpo"}}, "Did you mean tempo"),
        ("id,tempo\na,1\n", {"tags": ["tmpo"]}, "Did you mean tempo"),
    ],
)
def test_bad_items_are_refused_with_line_and_cause(text, options, message):
    with pytest.raises(SimbenchError, match=message):
        load(text, **options)


CELLS = st.sampled_from(["", "id", "a", "b", "0", "1", "2", "1.5", "1,5", "NA", "yes", "a|b", "|", "tags", '"', "."])


@pytest.mark.slow
@settings(max_examples=200)
@given(st.lists(st.lists(CELLS, max_size=4), max_size=5), st.sampled_from(",;\t "))
def test_any_table_of_items_gives_features_or_a_simbench_error(rows, separator):
    with suppress(SimbenchError):
        made = load("\n".join(map(separator.join, rows)), "0,1,2")
        assert all(len(made.block(name)) == len(made.ids) for name in made.blocks)


@given(
    st.binary(max_size=40),
    st.sampled_from(["x.npy", "x.npz", "x.mat"]),
    st.sampled_from([b"", b"\x93NUMPY", b"PK\x03\x04"]),
)
def test_a_damaged_array_file_gives_a_simbench_error(content, name, start):
    Path(name).write_bytes(start + content)
    with pytest.raises(SimbenchError):
        load(Path(name))


def test_counters_and_other_ids_are_no_features():
    rows = [f"s{row},{row + 1},{(5 * row) % 12},{900 + row},{row % 5},{2000 + row}\n" for row in range(12)]
    made = load("id,k,order,SongID,key,year\n" + "".join(rows), "s1,s2,s3")
    assert list(made.labels) == ["k", "order", "songid"] and made.block("features").columns == ["key", "year"]


def test_of_two_columns_that_could_be_the_ids_the_spec_must_name_one():
    text = ",song,x\n0,2,0.5\n1,0,1.5\n2,1,2.5\n"
    with pytest.raises(SimbenchError, match='id = "song"'):
        load(text, "0,1,2\n2,1,0")
    assert load(text, "0,1,2\n2,1,0", id="song").constraints.triplets[0].tolist() == [1, 2, 0]


def test_a_cell_may_hold_a_whole_vector():
    made = load('id,clip\na,"[0.5, 1.0]"\nb,"[1.5, 0.0]"\nc,[2.5 3.]\n', "a,b,c")
    assert made.block("features").values.tolist() == [[0.5, 1], [1.5, 0], [2.5, 3]]


def test_the_stimuli_are_a_column_of_texts_or_else_the_ids():
    text = "id,text,gloss\na,A cat.,cat\nb,A dog.,dog\nc,A bus.,bus\n"
    assert load(text, "a,b,c").stimuli.sources == ["A cat.", "A dog.", "A bus."]
    assert load(text, "a,b,c", text="gloss").stimuli.sources == ["cat", "dog", "bus"]
    assert load(None, "cat,dog,bus\ndog,cat,bus").stimuli.sources == ["bus", "cat", "dog"]
