import shutil

import numpy as np
import pytest

import simbench
from simbench import SimbenchError, Stimuli
from simbench_plugins.encoders import audio

soundfile = pytest.importorskip("soundfile")
pytestmark = pytest.mark.slow
STUDIES = ["Grey1977", "McAdams1995", "Patil2012_A3"]
RATE = 16000
TIME = np.arange(6 * RATE) / RATE


def chord(*notes):
    return sum(np.sin(2 * np.pi * 440 * 2 ** ((note - 69) / 12) * TIME[:RATE]) for note in notes) / 4


SOUNDS = {
    "a_minor.wav": chord(69, 72, 76),
    "beat.flac": np.random.default_rng(0).uniform(-0.5, 0.5, len(TIME)) * (TIME % 0.6 < 0.02),
    "click.WAV": np.array([0.5, -0.5]),
    "quiet/d_major.take1.aiff": np.column_stack([chord(74, 78, 81)] * 2) / 10,
    "silence.wav": np.zeros(RATE),
}


def audio_blocks(folder):
    ids, stimuli = Stimuli.from_folder(folder)
    return ids, simbench.encode(stimuli)


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    """A folder of simulated sounds, and its features, which are now in the cache."""
    folder = tmp_path_factory.mktemp("sounds")
    (folder / "quiet").mkdir()
    for name, samples in SOUNDS.items():
        soundfile.write(folder / name, samples, RATE)
    (folder / "notes.txt").write_text("not a sound")
    (folder / "._a_minor.wav").write_text("what macOS leaves behind")
    return folder, *audio_blocks(folder)


def test_ids_are_sorted_paths_without_suffix(analysed):
    assert analysed[1] == ["a_minor", "beat", "click", "quiet/d_major.take1", "silence"]


def test_key_mode_tempo_and_loudness_are_those_of_the_sounds(analysed):
    blocks = analysed[2]
    key, mode, tempo, loudness = (blocks[name].values.ravel() for name in ("key", "mode", "tempo", "loudness"))
    assert (key[[0, 3, 4]].tolist(), mode[[0, 3, 4]].tolist()) == ([9, 2, -1], [0, 1, -1])
    assert (blocks["chroma"].keys == key).all()
    assert tempo[1] == pytest.approx(100, abs=3)
    assert loudness[0] - loudness[3] == pytest.approx(20, abs=0.1)


def test_very_short_and_silent_sounds_have_finite_frames(analysed):
    for name in ("chroma", "mfcc"):
        assert np.isfinite(analysed[2][name].summary().values).all()


def test_a_renamed_sound_comes_from_the_cache(analysed, tmp_path, monkeypatch):
    shutil.copy(analysed[0] / "beat.flac", tmp_path / "other.flac")
    monkeypatch.delattr(audio, "analyse")
    np.testing.assert_array_equal(audio_blocks(tmp_path)[1]["mfcc"].values[0], analysed[2]["mfcc"].values[1])


def test_broken_and_empty_sounds_are_named(analysed, tmp_path):
    shutil.copy(analysed[0] / "beat.flac", tmp_path)
    (tmp_path / "broken.wav").write_bytes(b"RIFF and no more")
    soundfile.write(tmp_path / "empty.wav", np.empty(0), RATE)
    with pytest.raises(SimbenchError, match=r"broken\.wav: .* save it as WAV or FLAC\. Nor can it take .*empty\.wav"):
        audio_blocks(tmp_path)


def test_two_files_with_one_id_are_refused(tmp_path):
    (tmp_path / "a.wav").touch()
    (tmp_path / "a.mp3").touch()
    with pytest.raises(SimbenchError, match='both be the item "a"'):
        audio_blocks(tmp_path)


def test_a_folder_without_sounds_is_refused(tmp_path):
    with pytest.raises(SimbenchError, match="no sounds"):
        audio_blocks(tmp_path)


def mlr_on_timbre(real_data, study, features, seed=0):
    sounds = real_data / "timbre" / study
    files = {"items": str(sounds), "judgements": f"{sounds}_dissimilarity_matrix.txt"}
    dataset = {"use": "tables", "kind": "matrix", "higher": "different", **files}
    spec = {"seed": seed, "dataset": dataset, "features": {"chosen": features}, "algorithms": {"mlr": {}}}
    cube = simbench.run(spec | {"samplings": {"items": {"repeats": 2}}}, jobs=0)
    return float(cube.accuracy.sel(split="test").mean(skipna=False))


@pytest.mark.parametrize("study", STUDIES)
def test_segment_features_of_real_sounds_beat_chance(real_data, study):
    steps = [
        {"use": "rotate_to_key", "block": "chroma"},
        {"use": "kmeans", "block": "chroma"},
        {"use": "kmeans", "block": "mfcc"},
        {"use": "peak", "block": "chroma", "columns": ["*centre*"]},
        {"use": "clip", "block": "mfcc", "columns": ["*centre*"]},
    ]
    assert mlr_on_timbre(real_data, study, {"blocks": ["chroma", "mfcc"], "transforms": steps}) > 0.5


def test_noise_in_place_of_the_sounds_scores_at_chance(real_data):
    # With 11 to 18 sounds, one draw of noise has a standard deviation of about 5 points, so several are averaged.
    noise = {"transforms": [{"use": "noise"}]}
    scores = [mlr_on_timbre(real_data, study, noise, seed) for study in STUDIES for seed in range(5)]
    assert np.mean(scores) == pytest.approx(0.5, abs=0.05)
