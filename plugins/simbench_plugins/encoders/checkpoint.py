"""A model's files, from the hub or a folder. Nothing here imports PyTorch or transformers."""

import json
import sys
from pathlib import Path
from typing import Any

import simbench
from simbench import SimbenchError

# Settings, vocabularies and safetensors: no code, no pickles, and no copies for other runtimes.
WANTED = ["*.json", "*.txt", "*.model", "model.safetensors", "model-*.safetensors"]
UNWANTED = ["onnx/*", "openvino/*", "coreml/*"]
DEPTHS = ("encoder_layers", "num_hidden_layers", "num_layers", "n_layers", "n_layer")
TOWERS = ("text_config", "vision_config", "audio_config")
LONGEST_WAIT = 86_400  # seconds


def _hub() -> Any:
    """Mirrors set a huge HF_HUB_ETAG_TIMEOUT to mean "wait", but connecting fails with one of more than 24 days."""
    constants: Any = simbench.import_extra("huggingface_hub.constants", "encoders")
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT)
    return simbench.import_extra("huggingface_hub", "encoders")


def find_config(name: str, revision: str | None) -> Path:
    """The hub model's config.json, in a folder named after its commit. The hub is asked only the first time."""
    hub = _hub()
    try:
        known = hub.try_to_load_from_cache(name, "config.json", revision=revision)
        return Path(known if isinstance(known, str) else hub.hf_hub_download(name, "config.json", revision=revision))
    except Exception as error:
        raise SimbenchError(_unavailable(name, error)) from error


def fetch(model: str | Path, revision: str | None) -> Path:
    """The folder that holds the whole model, once it is certain that loading it runs no code."""
    if isinstance(model, str):
        hub = _hub()
        is_here = isinstance(hub.try_to_load_from_cache(model, "model.safetensors", revision=revision), str)
        try:
            folder = hub.snapshot_download(
                model, revision=revision, allow_patterns=WANTED, ignore_patterns=UNWANTED, tqdm_class=_bar(not is_here)
            )
        except Exception as error:
            raise SimbenchError(_unavailable(model, error)) from error
    else:
        folder = model
    _require_plain_data(Path(folder), str(model))
    return Path(folder)


def _bar(shown: bool) -> type:
    """The hub's progress bar, on a terminal and not in a log. A command hides its terminal from other libraries."""
    from huggingface_hub.utils import tqdm

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            own = {"file": sys.__stderr__, "leave": False, "disable": None if shown else True}
            super().__init__(*arguments, **options | own)

    return Bar


def _unavailable(name: str, error: Exception) -> str:
    reason = str(error).strip().partition("\n")[0].rstrip(".")
    return f'"{name}" is no folder beside the spec, and the Hugging Face hub does not give it ({reason}).'


def settings(folder: Path, name: str) -> dict[str, Any]:
    """One of the model's JSON files, or nothing if it has none of that name."""
    file = folder / name
    try:
        return json.loads(file.read_bytes()) if file.is_file() else {}
    except ValueError as error:
        raise SimbenchError(f"{file}: this is not JSON ({error}).") from None


def depth(config: dict[str, Any]) -> int | None:
    """The number of layers, or of stages in a model that has those. None if it is not stated, or towers differ."""
    if towers := {depth(config[name]) for name in TOWERS if config.get(name)}:
        return towers.pop() if len(towers) == 1 else None
    if "depths" in config:
        return len(config["depths"])
    return next((config[key] for key in DEPTHS if key in config), None)


def _require_plain_data(folder: Path, name: str) -> None:
    """transformers follows some settings to pickled weights or to kernels on the hub, whatever it is told."""
    config = settings(folder, "config.json")
    shards = settings(folder, "model.safetensors.index.json").get("weight_map", {}).values()
    weights = [*shards, *(file.name for file in folder.glob("model.safetensors"))]
    if not weights or not all(str(file).endswith(".safetensors") for file in weights):
        raise SimbenchError(
            f"{name} has no weights in safetensors, and simbench unpickles none. If you trust it, load it with "
            "transformers, write it to a folder with save_pretrained, and name that folder."
        )
    risky = _keys(config) & {
        "transformers_weights",
        "quantization_config",
        "attn_implementation",
        "experts_implementation",
    }
    risky |= {file.name for file in folder.glob("adapter_config.json")}
    if risky:
        raise SimbenchError(
            f"{name} has {min(risky)}, which can load code or pickles. Name a folder with a plain copy of the model."
        )


def _keys(config: dict[str, Any]) -> set[str]:
    """The settings that have a value, at any depth."""
    inner = (_keys(value) for value in config.values() if isinstance(value, dict))
    return {key for key, value in config.items() if value not in (None, "eager", "sdpa")}.union(*inner)
