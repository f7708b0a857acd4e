from pathlib import Path

import numpy as np
import pytest

from simbench_plugins.encoders.reading import read_picture, read_sound, read_words

GREY = np.random.default_rng(0).integers(0, 256, (6, 9), dtype=np.uint8)
COLOUR = np.stack([GREY, 255 - GREY, GREY // 2], axis=-1)


@pytest.fixture
def Image():
    return pytest.importorskip("PIL.Image")


def seen(picture, name, **options):
    picture.save(name, **options)
    return np.asarray(read_picture(Path(name)))


@pytest.mark.parametrize(
    ("levels", "name"),
    [
        (GREY, "a.PNG"),
        *((GREY.astype(np.uint16) * 257, name) for name in ("a.png", "a.tif", "a.pgm")),
        ((GREY.astype(np.uint16) * 257).astype(">u2"), "a.tif"),
        (GREY.astype(np.float32) / 255, "a.tif"),
    ],
)
def test_grey_levels_of_any_depth_are_the_same_picture(Image, levels, name):
    assert np.array_equal(seen(Image.fromarray(levels), name), np.stack([GREY] * 3, axis=-1))


@pytest.mark.parametrize("array", [COLOUR, COLOUR / 255, COLOUR.astype(float), COLOUR.astype(np.uint16) * 257])
def test_arrays_of_any_type_are_the_same_picture(Image, array):
    assert np.array_equal(read_picture(array), COLOUR)


def test_transparency_is_laid_on_white(Image):
    clear = GREY > 128
    for values in (COLOUR, GREY[..., None]):
        picture = Image.fromarray(np.dstack([values, np.where(clear, 0, 255).astype(np.uint8)]))
        assert np.array_equal(seen(picture, "a.png"), np.where(clear[..., None], [255] * 3, values))
    palette = Image.fromarray(clear.astype(np.uint8))
    palette.putpalette([10, 20, 30, 0, 0, 0])
    assert np.array_equal(seen(palette, "a.gif", transparency=1), np.where(clear[..., None], 255, [10, 20, 30]))


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_a_photograph_is_turned_upright(Image, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert np.array_equal(seen(Image.fromarray(np.rot90(COLOUR)), name, exif=exif), COLOUR)


def test_levels_of_no_known_range_are_refused(Image):
    with pytest.raises(ValueError, match="levels run from -1"):
        read_picture(np.array([[-1.0, 1.0]]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_text_is_the_same_however_it_was_saved(encoding):
    Path("a.txt").write_bytes("café au lait\r\nand more\r\n".encode(encoding))
    assert read_words(Path("a.txt")) == read_words(" café au lait\nand more") == "café au lait\nand more"


@pytest.mark.parametrize("tag", [b"", b"TAG" + bytes(125)])
def test_an_mp3_without_a_xing_header_is_read_to_its_end(tag):
    soundfile = pytest.importorskip("soundfile")
    rate = 44100
    dense_then_sparse = np.append(
        np.random.default_rng(0).uniform(-0.5, 0.5, rate // 4), np.sin(np.arange(4 * rate) / 20) / 5
    )
    soundfile.write("whole.mp3", dense_then_sparse, rate, bitrate_mode="VARIABLE", compression_level=0)
    content = Path("whole.mp3").read_bytes()
    Path("bare.mp3").write_bytes(content[content.index(b"\xff\xfb", 4) :] + tag)
    assert soundfile.info("bare.mp3").duration < 2
    assert len(read_sound(Path("bare.mp3"))[0]) / rate == pytest.approx(4.25, abs=0.1)
    assert np.array_equal(read_sound(Path("whole.mp3"))[0], soundfile.read("whole.mp3", dtype="float32")[0])
