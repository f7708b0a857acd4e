"""Loading a transformers model, and running windows through it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from simbench import Array, Frames, SimbenchError
from simbench_plugins.encoders import checkpoint
from simbench_plugins.encoders.windows import AST, LOCAL, PREPARERS, Window

GPU_BATCHES = 32  # times as large as on a CPU, whose caches favour small ones
SENTENCE_POOLINGS = {"cls_token": "first", "cls": "first", "lasttoken": "last"}


def load(model: str | Path, revision: str | None, medium: str) -> Network:
    """The model stays loaded for the next stimuli, unless its folder changes."""
    files = sorted(model.rglob("*")) if isinstance(model, Path) else []
    return _load(model, revision, medium, tuple(file.stat().st_mtime_ns for file in files))


@lru_cache(maxsize=1)
def _load(model: str | Path, revision: str | None, medium: str, changed: tuple[int, ...]) -> Network:
    folder = checkpoint.fetch(model, revision)
    with _blamed_on(f"{model} does not load"), _quiet():
        return Network(str(model), folder, medium)


class Network:
    """The part of a model that takes one medium, with its preprocessing."""

    def __init__(self, name: str, folder: Path, medium: str) -> None:
        if checkpoint.settings(folder, "config.json").get("model_type") not in transformers.CONFIG_MAPPING:
            raise SimbenchError("transformers does not know its architecture, and simbench runs no model's own code.")
        model, loading = transformers.AutoModel.from_pretrained(
            folder,
            use_safetensors=True,
            use_kernels=False,  # by default, it may download compiled code from the hub
            dtype=torch.float32,
            output_loading_info=True,
            **LOCAL,
        )
        self.name, self.lacking = name, sorted(loading["missing_keys"])
        _spoil(model, self.lacking)
        if hasattr(model.config, "mask_ratio"):  # a masked autoencoder would hide random patches even now
            model.config.mask_ratio = 0.0
        self.bands = _bands(model.config)
        self.device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        model.eval().to(self.device)
        if self.device.type == "cpu":
            _use_onednn(model)

        towers = [each for each, kind in PREPARERS.items() if hasattr(model, kind.tower)]
        single = [each for each, kind in PREPARERS.items() if model.main_input_name in kind.inputs]
        takes = towers if len(towers) > 1 else single
        if medium not in takes:
            raise SimbenchError(f"it takes {' and '.join(takes) or model.main_input_name}, and the items are {medium}.")
        self.prepare = PREPARERS[medium](folder, model.config)
        if len(towers) > 1:
            self.forward = getattr(model, self.prepare.tower)
        else:
            self.forward = model.get_encoder() if model.config.is_encoder_decoder else model
        # A text model's pooler serves a training task, such as guessing the next sentence, and not similarity.
        self.has_pooler = len(towers) > 1 or medium != "texts"
        has_class_token = medium == "pictures" and hasattr(getattr(model, "embeddings", None), "cls_token")
        self.pooling = "first" if has_class_token else _sentence_pooling(folder)

    def encode(
        self, sources: Sequence[Any], layers: Sequence[int | None], pooling: str | None, seconds: float | None
    ) -> list[Array | Frames]:
        """One block for each layer, where None is the model's output. `pooling` may also be "frames"."""
        windows = list(self.prepare(sources, seconds))
        outputs: dict[int, list[Array]] = {}
        with _blamed_on(f"{self.name} fails"), torch.inference_mode():
            for batch in self._batches(windows):
                outputs |= zip(batch, self._run([windows[k] for k in batch], layers, pooling), strict=True)
        by_item: list[list[int]] = [[] for _ in sources]
        for k, window in enumerate(windows):
            by_item[window.item].append(k)

        def joined(own: list[int], place: int) -> Array:
            parts = [outputs[k][place] for k in own]
            if pooling == "frames" or len(own) == 1:
                return np.concatenate(parts)
            return np.average(parts, axis=0, weights=[windows[k].weight for k in own]).astype(np.float32)

        blocks = [[joined(own, place) for own in by_item] for place in range(len(layers))]
        return [Frames(block, ()) if pooling == "frames" else np.vstack(block) for block in blocks]

    def _batches(self, windows: Sequence[Window]) -> Iterator[list[int]]:
        """Only windows of one shape go together, since padding changes some models' results in spite of a mask."""
        alike: dict[Any, list[int]] = defaultdict(list)
        for k, window in enumerate(windows):
            alike[tuple(values.shape for values in window.inputs.values())].append(k)
        room = self.prepare.batch_values * (1 if self.device.type == "cpu" else GPU_BATCHES)
        for shapes, members in alike.items():
            size = max(1, room // max(map(math.prod, shapes)))
            yield from (members[start : start + size] for start in range(0, len(members), size))

    def _run(self, batch: Sequence[Window], layers: Sequence[int | None], pooling: str | None) -> list[Any]:
        """For each window, and in it for each layer, rows × columns: its frames, or the one row that they pool to."""
        inputs = {name: torch.from_numpy(np.stack([each.inputs[name] for each in batch])) for name in batch[0].inputs}
        inputs = {name: (x.float() if x.is_floating_point() else x).to(self.device) for name, x in inputs.items()}
        output = self.forward(**inputs, output_hidden_states=layers != [None], return_dict=True)
        shares = [each.share for each in batch]
        return list(zip(*(self._read(output, layer, pooling, shares) for layer in layers), strict=True))

    def _read(self, output: Any, layer: int | None, pooling: str | None, shares: list[float]) -> Any:
        if layer is None:
            own = output.get("pooler_output") if self.has_pooler and pooling is None else None
            if own is not None and not (self.lacking and own.isnan().any()):
                return own.flatten(1)[:, None].cpu().numpy().copy()
            states, pooling = output.last_hidden_state, pooling or self.pooling
        elif layer < len(output.hidden_states):
            states = output.hidden_states[layer]
        else:
            raise SimbenchError(f"it has the layers 0 to {len(output.hidden_states) - 1}, and no layer {layer}.")
        states = states.flatten(2).transpose(1, 2) if states.ndim == 4 else states  # a map: channels × height × width
        if min(shares) == 1:
            values = _pooled(states.cpu().numpy(), pooling)
        else:
            real = map(self._without_padding, states.cpu().numpy(), shares, strict=True)
            values = [_pooled(each[None], pooling)[0] for each in real]
        if self.lacking and any(np.isnan(each).any() for each in values):
            raise SimbenchError(
                f"its checkpoint lacks {len(self.lacking)} weights, such as {self.lacking[0]}, "
                f"and {'its output' if layer is None else f'layer {layer}'} depends on some of them."
            )
        return values

    def _without_padding(self, frames: Array, share: float) -> Array:
        """Frames run through time once for each band, after any that are class tokens."""
        tokens, by_band = np.split(frames, [len(frames) % self.bands])
        by_band = by_band.reshape(self.bands, -1, frames.shape[1])
        steps = math.ceil(round(share * by_band.shape[1], 6))
        return np.vstack([tokens, *by_band[:, :steps]])


def _bands(config: Any) -> int:
    """AST cuts its spectrogram into patches by frequency as well as by time."""
    if config.model_type != AST:
        return 1
    return int((config.num_mel_bins - config.patch_size) // config.frequency_stride + 1)


def _pooled(states: Array, pooling: str | None) -> Any:
    """Windows × frames × columns, with one frame left unless all are kept."""
    if pooling in (None, "mean"):
        return states.mean(axis=1, keepdims=True)
    return states[:, {"first": slice(1), "last": slice(-1, None), "frames": slice(None)}[pooling]].copy()


def _spoil(model: Any, names: Sequence[str]) -> None:
    """Weights that the checkpoint lacks become NaN in place of random numbers, so whatever they touch shows it."""
    weights = model.state_dict()
    for name in names:
        if name in weights and weights[name].is_floating_point():
            weights[name].fill_(math.nan)


def _use_onednn(model: Any) -> None:
    """PyTorch multiplies matrices with MKL, which on AMD's processors with AVX-512 is half as fast as oneDNN."""
    if torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512":
        for layer in model.modules():
            if type(layer) is torch.nn.Linear:
                layer.forward = partial(_linear, layer.weight, layer.bias)


def _linear(weight: Any, bias: Any, values: Any) -> Any:
    rows = values.reshape(-1, values.shape[-1])
    product = torch.nn.functional.linear(rows.to_mkldnn() if len(rows) else rows, weight, bias)
    return product.to_dense().reshape(*values.shape[:-1], len(weight))


def _sentence_pooling(folder: Path) -> str:
    """The pooling that a sentence-transformers model was trained with; for other models, the mean."""
    stated = checkpoint.settings(folder, "1_Pooling/config.json")
    for mode, pooling in SENTENCE_POOLINGS.items():
        if stated.get(f"pooling_mode_{mode}") or stated.get("pooling_mode") == mode:
            return pooling
    return "mean"


@contextmanager
def _blamed_on(model: str) -> Iterator[None]:
    """Any other kind of error would be put down to a stimulus."""
    try:
        yield
    except Exception as error:
        raise SimbenchError(f"{model}: {str(error).strip()}") from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Loading lists every unused and missing weight, which `_spoil` deals with."""
    logging = transformers.utils.logging
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
