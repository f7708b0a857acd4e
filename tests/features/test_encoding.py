"""Encoders in a spec, with small ones that need no extra and that write down what they are given."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import simbench
from simbench import SimbenchError, Stimuli
from simbench.core.study import load_study
from simbench.engine.plan import make_plan
from simbench.features import encoding
from simbench.testing import check_encoder

PLUGINS = """
import itertools, os
from pathlib import Path
import numpy as np
import simbench

def notes(*, lacking: int = -1, drop: bool = False):
    ids, stimuli = simbench.Stimuli.from_folder(Path("notes"))
    stimuli = simbench.Stimuli("texts", [None if k == lacking else each for k, each in enumerate(stimuli.sources)])
    triplets = [(a, b, c) for a, b, c in itertools.permutations(range(12), 3) if abs(a - b) < abs(a - c)]
    own = {"own": np.arange(len(ids)) % 2}
    return simbench.Dataset(ids, own, simbench.Constraints(triplets), drop_incomplete=drop, stimuli=stimuli)

def number(stimuli, *, scale: float = 1.0):
    texts = [each.read_text() if isinstance(each, Path) else each for each in stimuli.sources]
    if "stop" in texts:
        raise KeyboardInterrupt
    values = np.array([[scale * float(text)] for text in texts])
    with open("log", "a") as log:
        log.writelines(f"{os.getpid()} {each}\\n" for each in stimuli.sources)
    return values

@simbench.traits(media=["texts"], outline=lambda folder: simbench.Outline(["1", "2", "t"], "r7"))
def layered(stimuli):
    values = number(stimuli)
    return {"1": values % 3, "2": values, "t": simbench.Frames([np.vstack([v, v + 2]) for v in values], ())}
"""


@pytest.fixture(autouse=True)
def notes(monkeypatch, tmp_path):
    monkeypatch.setenv("SIMBENCH_CACHE", str(tmp_path / "cache"))
    Path("notes").mkdir()
    for k in range(12):
        Path(f"notes/n{k:02}.txt").write_text(str(k))
    Path("mine.py").write_text(PLUGINS)


def spec(dataset={}, **tables):  # noqa: B006
    base = {"dataset": {"use": "mine.py:notes", **dataset}, "encoders": {"n": "mine.py:number"}}
    return base | {"features": {"it": {"blocks": "n"}}, "algorithms": {"euclidean": {}}} | tables


def blocks(*dataset, **tables):
    return make_plan(load_study(spec(*dataset, **tables))).dataset.blocks


def encoded():
    """The process and stimulus of each encoding since the last call."""
    Path("log").touch()
    lines = Path("log").read_text().splitlines()
    Path("log").unlink()
    return [line.split(" ", 1) for line in lines]


def test_only_what_is_new_is_encoded():
    assert blocks()["n"].values.ravel().tolist() == list(range(12))
    assert len(encoded()) == 12
    Path("notes/n11.txt").rename("notes/renamed.txt")
    shutil.copy("notes/n03.txt", "notes/same.txt")
    Path("notes/z.txt").write_text("40")
    assert blocks()["n"].values.ravel().tolist() == [*range(12), 3, 40]
    assert [Path(source).name for _, source in encoded()] == ["z.txt"]


def test_other_options_other_code_or_a_damaged_cache_give_no_stale_vector():
    blocks()
    assert blocks(encoders={"n": {"use": "mine.py:number", "scale": 2}})["n"].values[5] == 10
    Path("mine.py").write_text(PLUGINS.replace("scale * float", "3 * float"))
    assert blocks()["n"].values[5] == 15
    for pack in Path("cache").rglob("*.npz"):
        pack.write_bytes(pack.read_bytes().replace(np.float64(15).tobytes(), np.float64(16).tobytes()))
    assert blocks()["n"].values[5] == 15


def test_a_function_that_is_handed_in_is_not_taken_for_another():
    for value in (1, 2):
        (block,) = simbench.encode(Stimuli("texts", ["a"]), lambda stimuli, value=value: np.array([[value]])).values()
        assert block.values == value


def test_a_stopped_run_resumes(monkeypatch):
    monkeypatch.setitem(encoding.CHUNKS, "texts", (5, 1e9))
    Path("notes/z.txt").write_text("stop")
    with pytest.raises(KeyboardInterrupt):
        blocks()
    Path("notes/z.txt").unlink()
    assert len(encoded()) == 10
    blocks()
    assert len(encoded()) == 2


def test_every_unreadable_file_is_named_and_the_others_are_kept():
    for name in ("n02", "n07"):
        Path(f"notes/{name}.txt").write_text(f"junk {name}")
    with pytest.raises(SimbenchError, match=r"n02\.txt: encoders\.n cannot take it: could not .* take \S*n07\.txt"):
        blocks()
    assert len(encoded()) == 10
    for name in ("n02", "n07"):
        Path(f"notes/{name}.txt").write_text(name[1:])
    blocks()
    assert len(encoded()) == 2


def test_an_encoder_that_no_feature_set_uses_is_not_run_or_looked_up():
    encoders = {"n": "mine.py:number", "absent": {"use": "pretrained", "model": "./absent"}}
    assert list(blocks(encoders=encoders, features={"it": {"blocks": "own"}})) == ["own"]
    assert not encoded()


def test_an_item_without_a_stimulus_is_missing():
    with pytest.raises(SimbenchError, match='item "n04" is not among the texts'):
        simbench.run(spec({"lacking": 4}), jobs=0)
    assert 4 not in blocks({"lacking": 4, "drop": True})["n"].values


@pytest.mark.slow
def test_each_block_can_be_a_feature_set_and_the_cube_has_the_revision():
    features = {"layers": {"per_block": True, "blocks": ["own", "n_*"]}}
    algorithms = {"euclidean": {"features": "layers"}, "best": {"use": "euclidean", "tune": {"features": ["layers"]}}}
    samplings = {"groups": {"folds": 2}}
    tables = spec(encoders={"n": "mine.py:layered"}, features=features, algorithms=algorithms, samplings=samplings)
    cube = simbench.run(tables, jobs=0)
    scores = cube.accuracy.sel(split="test").mean(["sampling", "fold", "size"]).to_series()
    assert list(scores.index) == ["euclidean own", "euclidean n_1", "euclidean n_2", "euclidean n_t", "best"]
    assert (scores == 1).tolist() == [False, False, True, True, True]
    assert json.loads(cube.attrs["encoders"])["n"]["revision"] == "r7"
    assert len(encoded()) == 12


@pytest.mark.parametrize(
    ("tables", "complaint"),
    [
        ({"encoders": {"own": "mine.py:number"}, "features": {}}, 'already a block "own"'),
        ({"encoders": {"n": "audio"}, "features": {}}, "it takes sounds, and the items are texts"),
        ({"encoders": {"n": "mine.py:layered"}}, 'unknown feature block "n". .* n_1, n_2, n_t, own'),
        ({"encoders": {"n": {"use": "mine.py:number", "scal": 2}}}, "encoders.n.scal: unknown option"),
        ({"features": {"it": {"per_block": True, "blocks": "m*"}}}, 'unknown encoded block "m\\*"'),
    ],
)
def test_mistakes_in_the_spec_are_named(tables, complaint):
    with pytest.raises(SimbenchError, match=complaint):
        blocks(**tables)


def test_a_dataset_without_stimuli_takes_no_encoder():
    with pytest.raises(SimbenchError, match="gives no sounds, pictures or texts"):
        simbench.run(spec() | {"dataset": "simulated"}, jobs=0)


@pytest.mark.slow
def test_with_an_executor_workers_encode_their_own_copies():
    with ThreadPoolExecutor(1) as executor:
        dataset = make_plan(load_study(spec()), executor).dataset
    processes, sources = zip(*encoded(), strict=True)
    assert str(os.getpid()) not in processes and not any("notes" in Path(source).parts for source in sources)
    assert np.array_equal(dataset.blocks["n"].values, blocks()["n"].values)
    assert not encoded()


def test_the_check_finds_an_encoder_whose_vectors_depend_on_the_batch():
    def lengths(stimuli, *, centre: bool):
        values = np.array([[len(text.split())] for text in stimuli.sources])
        return values - centre * values.mean()

    check_encoder(lengths, centre=False)
    with pytest.raises(AssertionError, match="depend on others"):
        check_encoder(lengths, centre=True)
    with pytest.raises(AssertionError, match="but its outline has"):
        check_encoder(lambda stimuli: {"a": np.ones((len(stimuli), 2))})


@pytest.fixture
def model():
    features = {"it": {"blocks": ["n_2", "n_t"], "transforms": ["standardize"]}}
    simbench.fit_model(spec(encoders={"n": "mine.py:layered"}, features=features)).save("model.npz")
    Path("new.txt").write_text("7.2")
    return "neighbours", "model.npz", "--code", ".", "--count", 2


def test_a_saved_model_takes_new_files_and_texts(model, cli):
    for query in (["new.txt"], ["--text", "7.2"]):
        status, printed = cli(*model, *query, "--format", "csv")
        assert (status, [line[:3] for line in printed.splitlines()[1:]]) == (0, ["n07", "n08"])
    loaded = simbench.load_model("model.npz", code=".")
    assert loaded.distances([Path("notes/n03.txt")]) == pytest.approx(loaded.distances("n03", loaded.ids)[:, 3:4])
    assert loaded.vectors(Stimuli("texts", ["3", "5"])) == pytest.approx(loaded.vectors(["n03", "n05"]))


def test_a_playlist_comes_from_the_known_items_or_another_folder(model, cli):
    def playlist(*arguments):
        lines = cli(*model, "--format", "m3u", *arguments)[1].splitlines()
        assert lines[0] == "#EXTM3U"
        return [Path(line).relative_to(Path.cwd()).as_posix() for line in lines if line.endswith(".txt")]

    assert playlist("n00") == ["notes/n01.txt", "notes/n02.txt"]
    Path("other").mkdir()
    for name, text in {
        "far.txt": "90",
        "near.txt": "7",
        "é 2.txt": "9",
        **dict.fromkeys(map("{}.png".format, "abcd"), ""),
    }.items():
        Path("other", name).write_text(text)
    assert playlist("new.txt", "--among", "other") == ["other/near.txt", "other/é 2.txt"]


def test_a_saved_model_runs_no_file_unasked_and_notices_another_revision(model, cli):
    Path("mine.py").write_text(PLUGINS.replace("r7", "r8") + "open('ran', 'w').close()")
    assert cli("neighbours", "model.npz", "n03")[0] == 0
    status, printed = cli("neighbours", "model.npz", "new.txt")
    assert status == 1 and "--code" in printed and not Path("ran").exists()
    assert "encoders.n has changed since" in cli(*model, "new.txt")[1]


def test_a_model_says_why_it_cannot_take_a_stimulus(model, cli):
    Path("new.wav").touch()
    assert "takes texts, not sounds" in cli(*model, "new.wav")[1]
    assert "nor is that a file" in cli(*model, "nwe.txt")[1]
    assert "give one of the two" in cli(*model)[1]
    with pytest.raises(SimbenchError, match="also needs the blocks own"):
        simbench.fit_model(spec(features={})).neighbours("new.txt")
    with pytest.raises(SimbenchError, match="has no encoder"):
        simbench.fit_model(spec(features={"it": {"blocks": "own"}})).neighbours("new.txt")
