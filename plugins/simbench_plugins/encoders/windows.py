"""A model's own preprocessing: each stimulus becomes one or more windows that fit the model.

No window is padded to match another, so a vector never depends on what it was encoded with.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

import simbench
from simbench import SimbenchError
from simbench_plugins.encoders import checkpoint
from simbench_plugins.encoders.reading import read_picture, read_sound, read_words

LOCAL = {"local_files_only": True, "trust_remote_code": False}
AST = "audio-spectrogram-transformer"
DEFAULT_SECONDS = 20
SHORTEST_SECONDS = 0.04  # speech models need 25 to 35 ms for their first frame


class Window(NamedTuple):
    """`weight` is its length. `share` is how much of it is stimulus, where the model pads to a fixed length."""

    item: int
    inputs: dict[str, np.ndarray]
    weight: float = 1
    share: float = 1


class Pictures:
    inputs = ("pixel_values",)
    tower = "get_image_features"
    batch_values = 3 * 224 * 224

    def __init__(self, folder: Path, config: Any) -> None:
        # torchvision resizes a little otherwise, and vectors should not depend on whether it is installed.
        self.processor = transformers.AutoImageProcessor.from_pretrained(folder, backend="pil", **LOCAL)

    def __call__(self, sources: Sequence[Any], seconds: float | None) -> Iterator[Window]:
        return _side_by_side(self._windows, sources)

    def _windows(self, item: int, source: Any) -> Iterator[Window]:
        # Without the format, a picture that is 1 or 3 pixels high would be taken for channels first.
        made = self.processor(read_picture(source), input_data_format="channels_last", return_tensors="np")
        yield Window(item, _first(made))


class Texts:
    inputs = ("input_ids",)
    tower = "get_text_features"
    batch_values = 1024

    def __init__(self, folder: Path, config: Any) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **LOCAL)
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids) + 1:  # transformers makes up an empty one
            raise SimbenchError("its tokenizer's files are missing. Save the tokenizer in the model's folder too.")
        trained = checkpoint.settings(folder, "sentence_bert_config.json").get("max_seq_length")
        positions = getattr(config.get_text_config(), "max_position_embeddings", None)
        self.limit = min(
            limit for limit in (trained, positions, self.tokenizer.model_max_length) if limit and limit > 0
        )
        self.pads = config.model_type.startswith("siglip")  # it was trained so, and reads the last position

    def __call__(self, sources: Sequence[Any], seconds: float | None) -> Iterator[Window]:
        texts = [read_words(source) for source in sources]
        return self._windows(range(len(texts)), texts)

    def _windows(self, items: Sequence[int], texts: list[str]) -> Iterator[Window]:
        tokens = dict(self.tokenizer(texts, verbose=False))
        for row, (item, text) in enumerate(zip(items, texts, strict=True)):
            length = len(tokens["input_ids"][row])
            if length > self.limit:
                pieces = _pieces(text, math.ceil(length / self.limit))
                yield from self._windows([item] * len(pieces), pieces)
            elif self.pads:
                padded = self.tokenizer(text, padding="max_length", max_length=self.limit, return_tensors="np")
                yield Window(item, _first(padded), length, length / self.limit)
            else:
                yield Window(item, {name: np.array(rows[row]) for name, rows in tokens.items()}, length)


def _pieces(text: str, count: int) -> list[str]:
    """Parts of about equal length, cut between words where the text has enough of them."""
    words = text.split(" ")
    units, glue = (words, " ") if len(words) >= count else (list(text), "")
    ends = [len(units) * k // count for k in range(count + 1)]
    return [piece for k in range(count) if (piece := glue.join(units[ends[k] : ends[k + 1]]))]


class Sounds:
    inputs = ("input_values", "input_features")
    tower = "get_audio_features"
    batch_values = 32_000

    def __init__(self, folder: Path, config: Any) -> None:
        simbench.import_extra("soundfile", "encoders")
        self.resample = simbench.import_extra("soxr", "encoders").resample
        self.extractor = transformers.AutoFeatureExtractor.from_pretrained(folder, **LOCAL)
        self.rate = self.extractor.sampling_rate
        # Whisper and CLAP state the length that they pad or cut to. AST counts it in frames of 25 ms, 10 ms apart.
        self.padded = getattr(self.extractor, "n_samples", None)
        self.longest = self.padded or getattr(self.extractor, "nb_max_samples", None)
        if config.model_type == AST:
            self.padded = self.longest = self.extractor.max_length * self.rate // 100

    def __call__(self, sources: Sequence[Any], seconds: float | None) -> Iterator[Window]:
        size = int(seconds * self.rate) if seconds else self.longest or DEFAULT_SECONDS * self.rate
        if self.longest and size > self.longest:
            raise SimbenchError(f"window: this model takes at most {self.longest / self.rate:g} s at once.")
        return _side_by_side(partial(self._windows, size), sources)

    def _windows(self, size: int, item: int, source: Path) -> Iterator[Window]:
        samples, rate = read_sound(source)
        samples = samples if rate == self.rate else self.resample(samples, rate, self.rate)
        samples = np.pad(samples, (0, max(0, int(SHORTEST_SECONDS * self.rate) - len(samples))))
        for part in np.array_split(samples, math.ceil(len(samples) / size)):
            made = self.extractor(part, sampling_rate=self.rate, return_tensors="np")
            yield Window(item, _first(made), len(part), len(part) / (self.padded or len(part)))


def _side_by_side(windows: Callable[[int, Any], Iterator[Window]], sources: Sequence[Any]) -> Iterator[Window]:
    """Decoding and resampling release the interpreter, so they can use the cores that the model will."""
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        yield from chain.from_iterable(pool.map(list, map(windows, range(len(sources)), sources, strict=True)))


def _first(batch: Any) -> dict[str, np.ndarray]:
    return {name: np.asarray(rows[0]) for name, rows in batch.items()}


PREPARERS: dict[str, type[Pictures | Texts | Sounds]] = {"pictures": Pictures, "texts": Texts, "sounds": Sounds}
