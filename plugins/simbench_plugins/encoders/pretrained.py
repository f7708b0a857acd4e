"""Any transformers model as an encoder."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

import simbench
from simbench import Array, Frames, Outline, SimbenchError, Stimuli
from simbench_plugins.encoders import checkpoint

# Part of the cache's key: raise it with any change to this package that changes a vector.
METHOD = "1"

Layer = Annotated[int, Field(ge=0, strict=True)]
Layers = Annotated[
    Annotated[list[Layer], Field(min_length=1)] | Literal["all"] | None,
    BeforeValidator(lambda given: [given] if isinstance(given, int) else given),
]
Pooling = Literal["mean", "first", "last"]


def outline(folder: Path, *, model: str | Path, revision: str | None, layers: Layers, **others: Any) -> Outline:
    """Fix a hub model to one commit. A folder counts by the content of its files."""
    own = folder / Path(model).expanduser()
    if (own / "config.json").is_file():
        if revision:
            raise SimbenchError("`revision` is for a model on the hub, and this one is a folder.")
        place, commit, fixed = own, "", dict[str, Any](model=own)
    elif own.exists() or Path(model).is_absolute() or str(model).startswith((".", "~")):
        raise SimbenchError(f"{own} is not a folder with a model's config.json, as save_pretrained writes it.")
    else:
        place = checkpoint.find_config(str(model), revision).parent
        commit, fixed = place.name, {"revision": place.name}
    if layers is None:
        return Outline(revision=commit, method=METHOD, options=fixed)
    depth = checkpoint.depth(checkpoint.settings(place, "config.json"))
    if layers == "all":
        if depth is None:
            raise SimbenchError(f"{model} does not state one number of layers. List them, as in layers = [0, 6, 12].")
        layers = list(range(depth + 1))
    elif depth is not None and max(layers) > depth:
        raise SimbenchError(f"{model} has the layers 0 to {depth}, and no layer {max(layers)}.")
    chosen = sorted(set(layers))
    return Outline([str(layer) for layer in chosen], commit, METHOD, fixed | {"layers": chosen})


@simbench.traits(outline=outline)
def pretrained(
    stimuli: Stimuli,
    *,
    model: str | Path,
    revision: str | None = None,
    layers: Layers = None,
    pooling: Pooling | None = None,
    frames: bool = False,
    window: Annotated[float, Field(ge=0.1)] | None = None,
) -> Array | Frames | dict[str, Array | Frames]:
    """Run a pretrained transformers model, with its own preprocessing. Needs the `encoders` extra.

    model: a name on the Hugging Face hub, or a folder. Its weights must be in safetensors.
    revision: a commit, tag or branch on the hub. By default, the commit of `main` when it was last downloaded.
    layers: a list, or "all": one block each, as in NAME_6. 0 is what enters the first. By default, the model's output.
    pooling: what becomes of tokens, patches or time steps. By default a layer's mean; the output is the model's own.
    frames: keep them all, for transforms such as `kmeans`.
    window: the most seconds of sound in one pass. By default the model's fixed length, or else 20.
    """
    if frames and pooling:
        raise SimbenchError("frames are not pooled. Keep `frames` or `pooling`.")
    # Read when PyTorch loads. Its threads would spin while they wait, which beside other work takes most of the time.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    for module in ("torch", "transformers"):
        simbench.import_extra(module, "encoders")
    from simbench_plugins.encoders.network import load

    network = load(model, revision, stimuli.medium)
    chosen: list[int | None] = [*layers] if isinstance(layers, list) else [None]
    blocks = network.encode(stimuli.sources, chosen, "frames" if frames else pooling, window)
    return blocks[0] if layers is None else dict(zip(map(str, chosen), blocks, strict=True))
