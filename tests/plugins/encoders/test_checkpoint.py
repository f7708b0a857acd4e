import json
import sys
from pathlib import Path

import pytest

import simbench
from simbench import SimbenchError, Stimuli
from simbench_plugins.encoders import checkpoint

TEXTS = Stimuli("texts", ["a"])


def folder(files):
    Path("model").mkdir()
    for name, content in ({"config.json": {"num_hidden_layers": 2}} | files).items():
        Path("model", name).write_text(json.dumps(content))
    return Path("model")


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"pytorch_model.bin": ""}, "unpickles none"),
        ({"model.safetensors.index.json": {"weight_map": {"a": "a.safetensors", "b": "b.bin"}}}, "unpickles none"),
        (
            {"model.safetensors": "", "config.json": {"transformers_weights": "adapter_model.bin"}},
            "transformers_weights",
        ),
        ({"model.safetensors": "", "config.json": {"text_config": {"attn_implementation": "a/b"}}}, "attn_impl"),
        ({"model.safetensors": "", "adapter_config.json": {}}, "adapter_config.json"),
    ],
)
def test_a_model_that_leads_to_pickles_or_code_is_refused(files, complaint):
    with pytest.raises(SimbenchError, match=complaint):
        checkpoint.fetch(folder(files), None)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"layers": [3]}, "layers 0 to 2, and no layer 3"),
        ({"model": "./modle"}, "modle is not a folder with a model's config.json"),
        ({"revision": "main"}, "this one is a folder"),
        ({"frames": True, "pooling": "mean"}, "frames are not pooled"),
        ({}, "needs the `encoders` extra"),
    ],
)
def test_mistakes_are_named_before_a_model_loads(options, complaint, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(SimbenchError, match=complaint):
        simbench.encode(TEXTS, "pretrained", **{"model": str(folder({}))} | options)
