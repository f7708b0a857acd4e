"""Stimuli as people save them, in the one form per medium that models take.

A stimulus that cannot be read raises a plain `ValueError`, to which simbench adds its name.
"""

import io
import itertools
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import simbench
from simbench import Array

if TYPE_CHECKING:
    from PIL.Image import Image

ID3V1_BYTES = 128


def read_sound(path: Path) -> tuple[Array, int]:
    """The samples, as the mean of the channels, and their rate."""
    import soundfile

    try:
        channels, rate = _whole_mp3(path) if soundfile.info(path).format == "MP3" else _decode(path)
    except soundfile.LibsndfileError as error:
        raise ValueError(f"{error.error_string.rstrip('.')}; save it as WAV or FLAC") from error
    if not channels.size:
        raise ValueError("it holds no samples")
    if not np.isfinite(channels).all():
        raise ValueError("some of its samples are not numbers")
    return channels.mean(axis=1), rate


def _decode(source: Any) -> tuple[Array, int]:
    import soundfile

    return soundfile.read(source, dtype="float32", always_2d=True)


def _whole_mp3(path: Path) -> tuple[Array, int]:
    """Without a Xing header, libsndfile guesses the length from the file's size and first frame, and stops there.

    So while it leaves bytes unread, it is told of a larger file.
    """
    content, decoded = path.read_bytes(), -1
    for attempt in itertools.count():
        source = _Overstated(content, 4**attempt * len(content))
        channels, rate = _decode(source)
        if source.tell() >= len(content) - ID3V1_BYTES or len(channels) == decoded:
            break
        decoded = len(channels)
    return channels, rate


class _Overstated(io.BytesIO):
    """A file that claims a larger size. The decoder looks for a tag at that end, and finds none."""

    def __init__(self, content: bytes, claimed: int) -> None:
        super().__init__(content)
        self.size, self.claimed = len(content), claimed

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return super().seek(self.claimed + offset) if whence == os.SEEK_END else super().seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        if self.tell() <= self.size:
            return super().readinto(buffer)
        buffer[:] = bytes(len(buffer))
        return len(buffer)


def read_picture(source: Path | Array) -> Image:
    """The picture as a viewer shows it on a white page: upright, in RGB of 8 bits. Of an animation, the first frame."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    if isinstance(source, np.ndarray):
        picture = Image.fromarray(_eight_bits(source[..., 0] if source.shape[2:] == (1,) else source))
    else:
        try:
            with Image.open(source) as opened:
                picture = ImageOps.exif_transpose(opened)
        except UnidentifiedImageError:
            raise ValueError("it is damaged or in an unknown format; save it as PNG or JPEG") from None
    if picture.mode.startswith(("I", "F")):  # Pillow's own conversion would clip these to white
        picture = _from_deep_grey(picture)
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    white = Image.new("RGBA", picture.size, "white")
    return Image.alpha_composite(white, picture.convert("RGBA")).convert("RGB")


def _from_deep_grey(picture: Image) -> Image:
    from PIL import Image

    levels = np.asarray(picture)
    if picture.mode == "I" and 0 <= levels.min() <= levels.max() < 2**16:  # as Pillow opens a PGM of 16 bits
        levels = levels.astype(np.uint16)
    grey = _eight_bits(levels)
    if "transparency" in picture.info:
        grey[levels == picture.info["transparency"]] = 255
    return Image.fromarray(grey)


def _eight_bits(levels: Array) -> Array:
    """White is 65,535 in 16 bits, 1 in fractions and truth values, and else 255."""
    white = 1 if levels.dtype.kind in "bf" and levels.max() <= 1 else 255
    if levels.dtype.kind == "u" and levels.dtype.itemsize == 2:
        white = 2**16 - 1
    if not 0 <= levels.min() <= levels.max() <= white:
        raise ValueError(f"its levels run from {levels.min()} to {levels.max()}; save it with 8 or 16 bits")
    return np.rint(levels * (255 / white)).astype(np.uint8)


def read_words(source: Path | str) -> str:
    """The text, without the line ends of one system or the space around it, which would change its tokens."""
    try:
        text = simbench.read_text(source) if isinstance(source, Path) else source
    except simbench.SimbenchError:
        raise ValueError("it is not text; save it as UTF-8") from None
    if not text.strip():
        raise ValueError("it holds no text")
    return "\n".join(text.strip().splitlines())
