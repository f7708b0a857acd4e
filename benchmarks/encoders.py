"""Pretrained encoders on public studies: their agreement with people, and the speed of encoding.

Needs the `encoders` extra, and the studies' files under SIMBENCH_DATA.
"""

import json
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy.io import loadmat
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

import simbench
from benchmarks.timing import duration, header, row
from simbench import Stimuli
from simbench.analysis.results import Results
from simbench.analysis.standing import summary

DINO, MINILM = "facebook/dinov2-small", "sentence-transformers/all-MiniLM-L6-v2"
WAV2VEC, WHISPER = "facebook/wav2vec2-base-960h", "openai/whisper-tiny"
TIMBRES = ("Grey1977", "McAdams1995", "Patil2012_A3")
WORD_SETS = {"SimLex-999": "EN-SIMLEX-999.txt", "MEN": "EN-MEN-TR-3k.txt", "WordSim-353": "EN-WS-353-ALL.txt"}


def data(*parts: str) -> Path:
    return Path(os.environ["SIMBENCH_DATA"], *parts)


def vectors(stimuli: Stimuli, model: str) -> np.ndarray:
    return np.asarray(simbench.encode(stimuli, "pretrained", model=model)["pretrained"].values)


def rated_words(name: str) -> tuple[list[str], np.ndarray, np.ndarray]:
    table = np.loadtxt(data("words", WORD_SETS[name]), dtype=str)
    words, pairs = np.unique(table[:, :2], return_inverse=True)
    return words.tolist(), pairs.reshape(-1, 2), table[:, 2].astype(float)


def agreement() -> None:
    """Cosine distances against the judgements, computed here so that they check the encoder alone."""
    header("study", "model", "agreement")
    shown = loadmat(data("objects92", "Kriegeskorte_Neuron2008_supplementalData.mat"), squeeze_me=True)
    people = loadmat(data("objects92", "92_behavRDMs.mat"), squeeze_me=True)["rdms_behav_92"]["RDM"]
    distances = pdist(vectors(Stimuli("pictures", shown["stimuli_92objs"]["image"]), DINO), "cosine")
    rho = np.mean([spearmanr(distances, squareform(matrix, checks=False)).statistic for matrix in people])
    row("objects92", DINO, f"ρ = {rho:.3f}")

    between = squareform(
        pdist(vectors(Stimuli("pictures", sorted(data("materials", "images").iterdir())), DINO), "cosine")
    )
    test = json.loads(data("materials", "answers_processed_test.json").read_text())
    (anchor, a, b), votes = np.transpose(test["answers_diff"]), np.array(test["agreement_diff"])
    row("materials", DINO, f"{np.mean((between[anchor, a] < between[anchor, b]) == (votes[:, 0] > votes[:, 1])):.1%}")

    for name in WORD_SETS:
        words, pairs, ratings = rated_words(name)
        between = squareform(pdist(vectors(Stimuli("texts", words), MINILM), "cosine"))
        row(name, MINILM, f"ρ = {spearmanr(-between[pairs[:, 0], pairs[:, 1]], ratings).statistic:.3f}")


def layers() -> None:
    """Each layer of two speech models by cosine distance on three timbre studies."""
    encoders = {
        name: {"use": "pretrained", "model": model, "layers": "all"}
        for name, model in {"wav2vec": WAV2VEC, "whisper": WHISPER}.items()
    }
    features = {"layer": {"per_block": True, "transforms": ["unit_length"]}}
    columns = []
    for study in TIMBRES:
        files = {"items": data("timbre", study), "judgements": data("timbre", f"{study}_dissimilarity_matrix.txt")}
        dataset = {"use": "tables", "kind": "matrix", "higher": "different"} | {k: str(v) for k, v in files.items()}
        spec = {"dataset": dataset, "encoders": encoders, "features": features}
        with tempfile.TemporaryDirectory() as out:
            cube = simbench.run(spec | {"samplings": {"whole": {}}, "algorithms": {"euclidean": {}}}, out, jobs=0)
            table = summary(Results(cube), "spearman", {})
        columns.append([f"{each.mean:.2f} [{each.low:.2f}, {each.high:.2f}]" for each in table.itertuples()])
    header("layer", *TIMBRES)
    for cells in zip(cube["features"].values, *columns, strict=True):
        row(*cells)


def speed() -> None:
    """Models are loaded beforehand. Ours reads, hashes, preprocesses, pools and writes its cache on the clock."""
    import soundfile
    import soxr
    import transformers
    from PIL import Image

    def hear(path: Path) -> Any:
        channels, rate = soundfile.read(path, dtype="float32", always_2d=True)
        return extractor(soxr.resample(channels.mean(axis=1), rate, 16000), sampling_rate=16000, return_tensors="pt")

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    processor = transformers.AutoImageProcessor.from_pretrained(DINO)
    tokenizer = transformers.AutoTokenizer.from_pretrained(MINILM)
    extractor = transformers.AutoFeatureExtractor.from_pretrained(WAV2VEC)
    header("stimuli", "model", "simbench", "one at a time", "speed-up", "bare forward passes", "overhead")
    pictures = Stimuli("pictures", sorted(data("materials", "images").iterdir())[:32])
    race(pictures, DINO, lambda path: processor(Image.open(path).convert("RGB"), return_tensors="pt"))
    race(Stimuli("texts", rated_words("MEN")[0]), MINILM, lambda text: tokenizer(text, return_tensors="pt"))
    race(Stimuli.from_folder(data("timbre", "Lakatos2000_Harm"))[1], WAV2VEC, hear)


def race(stimuli: Stimuli, name: str, prepare: Callable[[Any], Any], rounds: int = 2) -> None:
    """The bare passes are the time that the model's forward takes within ours, so on the same batches."""
    import torch
    import transformers

    from simbench_plugins.encoders import checkpoint, network

    model = transformers.AutoModel.from_pretrained(name).eval()
    loaded = network.load(name, checkpoint.find_config(name, None).parent.name, stimuli.medium)
    forward, passes, ours, loops = loaded.forward, list[float](), [], []

    def timed_forward(**inputs: Any) -> Any:
        start = time.perf_counter()
        output = forward(**inputs)
        passes.append(time.perf_counter() - start)
        return output

    model(**prepare(stimuli.sources[0]))  # the weights are read from the disk on first use
    loaded.encode(stimuli.sources[:1], [None], None, None)
    for _ in range(rounds):
        passes.clear()
        with (
            tempfile.TemporaryDirectory() as cache,
            patch.dict(os.environ, SIMBENCH_CACHE=cache),
            patch.object(loaded, "forward", timed_forward),
        ):
            start = time.perf_counter()
            vectors(Stimuli(stimuli.medium, stimuli.sources), name)
            ours.append((time.perf_counter() - start, sum(passes)))
        start = time.perf_counter()
        with torch.no_grad():
            np.stack([model(**prepare(source)).last_hidden_state[0].mean(0).numpy() for source in stimuli.sources])
        loops.append(time.perf_counter() - start)
    (whole, bare), loop = min(ours), min(loops)
    times = duration(whole), duration(loop), f"{loop / whole:.2f}x", duration(bare), f"{whole / bare - 1:.1%}"
    row(f"{len(stimuli)} {stimuli.medium}", name, *times)


def main() -> None:
    agreement()
    layers()
    speed()
