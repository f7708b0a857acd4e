"""Real small models, one for each medium, and tiny ones with random weights for the cases that those lack."""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import simbench
from simbench import SimbenchError, Stimuli
from simbench.testing import check_encoder
from simbench_plugins.encoders import checkpoint

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not find_spec("torch"), reason="needs the `encoders` extra")]

RNG = np.random.default_rng(0)
PICTURES = Stimuli("pictures", list(RNG.integers(0, 256, (2, 40, 50, 3), dtype=np.uint8)))
TINY = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
SEEING = {**TINY, "image_size": 32, "patch_size": 16}
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
RATE = 16000


@pytest.fixture(autouse=True)
def libraries():
    global soundfile, torch, transformers
    soundfile, torch, transformers = map(pytest.importorskip, ("soundfile", "torch", "transformers"))
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def from_hub(name):
    try:
        return checkpoint.fetch(name, checkpoint.find_config(name, None).parent.name)
    except SimbenchError as error:
        pytest.skip(f"needs the Hugging Face hub: {error}")


def encode(stimuli, model="model", **options):
    blocks = simbench.encode(stimuli, "pretrained", model=model, **options)
    values = {name.removeprefix("pretrained_"): block.values for name, block in blocks.items()}
    return values.get("pretrained", values)


def sounds(*samples, rate=RATE):
    paths = [Path(f"{RNG.integers(10**9)}.wav") for _ in samples]
    for path, each in zip(paths, samples, strict=True):
        soundfile.write(path, each, rate, subtype="FLOAT")
    return Stimuli("sounds", paths)


def saved(model, processor):
    model.save_pretrained("model")
    processor.save_pretrained("model")
    return model.eval()


def seeing(model):
    processor = transformers.ViTImageProcessorPil(size={"height": 32, "width": 32})
    return saved(model, processor), processor(list(PICTURES.sources), return_tensors="pt")


def close(ours, theirs):
    np.testing.assert_allclose(ours, np.asarray(theirs), rtol=1e-4, atol=1e-4)


@pytest.mark.slow
def test_a_real_picture_model_gives_its_pooled_output():
    folder = from_hub("facebook/dinov2-small")
    inputs = transformers.AutoImageProcessor.from_pretrained(folder, backend="pil")(
        PICTURES.sources, return_tensors="pt"
    )
    close(
        encode(PICTURES, "facebook/dinov2-small"),
        transformers.AutoModel.from_pretrained(folder)(**inputs).pooler_output,
    )


@pytest.mark.slow
def test_a_real_text_model_gives_the_mean_of_its_tokens_whatever_else_is_encoded():
    folder, texts = from_hub(MINILM), ["cello", "violin", "a tax return that is long overdue"]
    tokenizer, model = (
        transformers.AutoTokenizer.from_pretrained(folder),
        transformers.AutoModel.from_pretrained(folder),
    )
    alone = [model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0) for text in texts]
    close(encode(Stimuli("texts", texts), MINILM), torch.stack(alone))
    check_encoder("pretrained", model=MINILM)


def test_a_text_past_the_models_limit_is_read_to_its_end():
    from_hub(MINILM)
    first, second = " ".join(["cello"] * 200), " ".join(["tax"] * 200)
    vectors = encode(Stimuli("texts", [first, second, f"{first} {second}"]), MINILM)
    close(vectors[2], vectors[:2].mean(axis=0))


@pytest.mark.slow
def test_a_real_speech_model_gives_layers_without_the_frames_that_it_pads():
    folder, tone = from_hub("openai/whisper-tiny"), np.sin(np.arange(RATE) / 5).astype(np.float32)
    inputs = transformers.AutoFeatureExtractor.from_pretrained(folder)(tone, sampling_rate=RATE, return_tensors="pt")
    states = transformers.AutoModel.from_pretrained(folder).encoder(**inputs, output_hidden_states=True).hidden_states
    layers = encode(sounds(tone), "openai/whisper-tiny", layers="all")
    assert list(layers) == ["0", "1", "2", "3", "4"]
    for ours, theirs in zip(layers.values(), states, strict=True):
        close(ours, theirs[:, :50].mean(1))


@pytest.mark.slow
def test_a_run_records_the_commit_and_runs_again_without_pytorch_or_the_hub(monkeypatch):
    commit = from_hub(MINILM).name
    Path("words.py").write_text(
        "import itertools, simbench\n"
        "def words():\n"
        "    ids = 'cat dog cow car bus van red tan blue'.split()\n"
        "    triplets = [t for t in itertools.permutations(range(9), 3) if t[0] // 3 == t[1] // 3 != t[2] // 3]\n"
        "    return simbench.Dataset(ids, {}, simbench.Constraints(triplets), stimuli=simbench.Stimuli('texts', ids))"
    )
    spec = (
        f'dataset = "words.py:words"\nalgorithms.euclidean = {{}}\n[encoders.m]\nuse = "pretrained"\nmodel = "{MINILM}"'
    )
    Path("spec.toml").write_text(spec)
    cube = simbench.run("spec.toml", jobs=0)
    assert json.loads(cube.attrs["encoders"])["m"]["revision"] == commit
    assert cube.accuracy.sel(split="test").mean() > 0.75
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    again = "import simbench, sys; simbench.run('spec.toml', jobs=0); assert 'torch' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", again]).returncode == 0


@pytest.fixture
def listening():
    config = transformers.Wav2Vec2Config(**TINY, conv_dim=[8] * 7, num_conv_pos_embedding_groups=2)
    extractor = transformers.Wav2Vec2FeatureExtractor()
    model = saved(transformers.Wav2Vec2Model(config), extractor)
    return lambda samples: model(**extractor(samples, sampling_rate=RATE, return_tensors="pt")).last_hidden_state[0]


def test_sounds_of_other_lengths_change_no_vector_and_a_long_one_goes_in_windows(listening):
    short, long = RNG.normal(size=3000) / 9, RNG.normal(size=RATE) / 9
    stimuli = sounds(short, long, [0.1, -0.1])
    windows = torch.cat([listening(half) for half in np.split(long, 2)])
    close(encode(stimuli, window=0.6)[:2], torch.stack([listening(short).mean(0), windows.mean(0)]))
    close(encode(stimuli, window=0.6, frames=True)[1], windows)
    assert np.isfinite(encode(stimuli)).all()


def test_a_sound_is_brought_to_the_models_rate(listening):
    def tone(rate):
        return np.sin(2 * np.pi * 310 * np.arange(rate) / rate) * np.hanning(rate)

    ours = encode(sounds(np.column_stack([tone(44100)] * 2), rate=44100), frames=True)[0]
    np.testing.assert_allclose(ours, listening(tone(RATE)), atol=0.02)


@pytest.mark.filterwarnings("ignore:At least one mel filter")
def test_a_spectrogram_model_keeps_only_the_patches_that_hold_sound():
    extractor, noise = transformers.ASTFeatureExtractor(max_length=106), RNG.normal(size=RATE // 2) / 9
    model = saved(transformers.ASTModel(transformers.ASTConfig(**TINY, max_length=106)), extractor)
    states = model(**extractor(noise, sampling_rate=RATE, return_tensors="pt")).last_hidden_state[0]
    patches = states[2:].reshape(12, 10, -1)[:, :5].flatten(0, 1)
    close(encode(sounds(noise), frames=True)[0], torch.cat([states[:2], patches]))


def test_a_masked_autoencoder_sees_the_whole_picture():
    seeing(transformers.ViTMAEModel(transformers.ViTMAEConfig(**SEEING)))
    check_encoder("pretrained", model="model")


def test_a_pooler_that_the_checkpoint_lacks_is_not_used():
    model, inputs = seeing(transformers.ViTForImageClassification(transformers.ViTConfig(**SEEING)))
    close(encode(PICTURES), model.vit(**inputs).last_hidden_state[:, 0])


def test_only_layers_before_missing_weights_are_given():
    model, inputs = seeing(transformers.ViTModel(transformers.ViTConfig(**SEEING)))
    transformers.ViTConfig(**SEEING | {"num_hidden_layers": 3}).save_pretrained("model")
    close(encode(PICTURES, layers=1)["1"], model(**inputs, output_hidden_states=True).hidden_states[1].mean(1))
    for options in ({}, {"layers": [1, 3]}):
        with pytest.raises(SimbenchError, match="checkpoint lacks 16 weights"):
            encode(PICTURES, **options)


def test_a_convolutional_model_gives_its_stages():
    config = transformers.ResNetConfig(embedding_size=4, hidden_sizes=[8, 12], depths=[1, 1])
    model, inputs = seeing(transformers.ResNetModel(config))
    close(encode(PICTURES), model(**inputs).pooler_output.flatten(1))
    assert [values.shape for values in encode(PICTURES, layers="all").values()] == [(2, 4), (2, 8), (2, 12)]


def test_of_two_towers_the_one_that_fits_is_taken():
    tokenizer = transformers.BertTokenizer(
        {word: k for k, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "a", "b", "c", "[SEP]"])}
    )
    config = transformers.CLIPConfig(text_config=TINY | {"eos_token_id": 6}, vision_config=SEEING, projection_dim=5)
    model, inputs = seeing(transformers.CLIPModel(config))
    tokenizer.save_pretrained("model")
    close(encode(PICTURES), model.get_image_features(**inputs).pooler_output)
    tokens = tokenizer("a b", return_tensors="pt").input_ids
    close(encode(Stimuli("texts", ["a b", "c"]))[:1], model.get_text_features(tokens).pooler_output)
    with pytest.raises(SimbenchError, match="it takes pictures and texts, and the items are sounds"):
        encode(sounds(np.zeros(99)))


def test_a_text_model_without_its_tokenizer_is_refused():
    transformers.BertModel(transformers.BertConfig(**TINY, vocab_size=9)).save_pretrained("model")
    with pytest.raises(SimbenchError, match="tokenizer's files are missing"):
        encode(Stimuli("texts", ["a"]))


def test_a_folder_counts_by_its_content_and_not_by_its_place(monkeypatch):
    vectors = []
    for _ in range(2):
        seeing(transformers.ViTModel(transformers.ViTConfig(**SEEING)))
        vectors.append(encode(PICTURES))
    assert not np.allclose(*vectors)
    shutil.move("model", "moved")
    monkeypatch.delattr(checkpoint, "fetch")
    assert np.array_equal(encode(PICTURES, "moved"), vectors[1])


def test_a_models_own_code_is_not_run():
    seeing(transformers.ViTModel(transformers.ViTConfig(**SEEING)))
    Path("model/own.py").write_text("open('ran', 'w').close()")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    Path("model/config.json").write_text(json.dumps(config))
    with pytest.raises(SimbenchError, match="runs no model's own code"):
        encode(PICTURES)
    assert not Path("ran").exists()
