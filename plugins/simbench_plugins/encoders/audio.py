"""Classic descriptors of a sound, which need no model."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import simbench
from simbench import Array, Block, Frames, Outline, Stimuli
from simbench_plugins.encoders.reading import read_sound

METHOD = "1"  # another for any change, here or in reading.py, that changes a value
RATE = 22050
WINDOW = 2048
SILENCE_DB = -100
FRAMES = {
    "chroma": [f"chroma_{number}" for number in range(1, 13)],
    "mfcc": [f"mfcc_{number}" for number in range(1, 21)],
}
WHOLE = ("loudness", "tempo", "key", "mode")
# The probe-tone ratings of Krumhansl and Kessler (1982) from the tonic upwards: minor, then major.
PROFILES = np.array(
    [
        [6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17],
        [6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88],
    ]
)


def outline(folder: Path) -> Outline:
    return Outline([*FRAMES, *WHOLE], method=METHOD)


@simbench.traits(media=["sounds"], outline=outline, default=lambda stimuli: stimuli.medium == "sounds")
def audio(stimuli: Stimuli) -> dict[str, Block | Frames]:
    """Frames of chroma and MFCCs, and each sound's loudness, tempo, key and mode. Needs the `audio` extra.

    Sounds get these blocks by default.
    """
    from threadpoolctl import threadpool_info, threadpool_limits

    for part in ("core.audio", "core.spectrum", "feature.spectral", "feature.rhythm", "onset"):
        simbench.import_extra(f"librosa.{part}", "audio")
    analyse(np.ones(WINDOW, dtype=np.float32), RATE)  # else several threads would compile librosa's functions at once
    allowed = max((library["num_threads"] for library in threadpool_info()), default=os.cpu_count())
    with threadpool_limits(1), ThreadPoolExecutor(allowed) as pool:
        analyses = list(pool.map(lambda path: analyse(*read_sound(path)), stimuli.sources))
    whole = {name: Block(np.array([analysis[name] for analysis in analyses]), [name]) for name in WHOLE}
    keys = whole["key"].values.ravel().astype(int)
    frames = {
        name: Frames([analysis[name] for analysis in analyses], columns, keys if name == "chroma" else None)
        for name, columns in FRAMES.items()
    }
    return {**frames, **whole}


def analyse(recorded: Array, rate: int) -> dict[str, Array]:
    """The arrays named in `FRAMES` (frames × columns) and the numbers named in `WHOLE`."""
    import librosa

    samples = librosa.resample(recorded, orig_sr=rate, target_sr=RATE)
    padded = librosa.util.fix_length(samples, size=max(len(samples), WINDOW))
    power = np.abs(librosa.stft(padded, n_fft=WINDOW)) ** 2
    chroma = librosa.feature.chroma_stft(S=power, sr=RATE, tuning=0.0).T
    bands = librosa.power_to_db(librosa.feature.melspectrogram(S=power, sr=RATE))
    onsets = librosa.onset.onset_strength(S=bands, sr=RATE)
    key, mode = estimate_key(chroma.mean(axis=0))
    return {
        "chroma": chroma,
        "mfcc": librosa.feature.mfcc(S=bands, n_mfcc=len(FRAMES["mfcc"])).T,
        "loudness": np.array(10 * np.log10(max(np.mean(samples**2, dtype=float), 10 ** (SILENCE_DB / 10)))),
        "tempo": np.array(librosa.feature.tempo(onset_envelope=onsets, sr=RATE)[0] if onsets.any() else 0.0),
        "key": np.array(key),
        "mode": np.array(mode),
    }


def estimate_key(chroma: Array) -> tuple[int, int]:
    """The tonic (0 is C) and mode (0 minor, 1 major) whose profile correlates best; -1 for both if chroma is flat."""
    if not np.ptp(chroma):
        return -1, -1
    candidates = [np.roll(profile, tonic) for profile in PROFILES for tonic in range(12)]
    mode, tonic = divmod(int(np.corrcoef(chroma, candidates)[0, 1:].argmax()), 12)
    return tonic, mode
