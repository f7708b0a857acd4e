"""What people were shown or played, for encoders to turn into features."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from simbench.base.errors import SimbenchError
from simbench.base.hashing import digest

Medium = Literal["sounds", "pictures", "texts"]
Stimulus = Path | str | np.ndarray

# The last three sounds cannot be decoded; they are here so that such a file is named instead of passed over.
SUFFIXES: dict[Medium, set[str]] = {
    "sounds": {
        *(".aif", ".aifc", ".aiff", ".au", ".caf", ".flac", ".mp3", ".oga", ".ogg", ".opus", ".w64", ".wav"),
        *(".aac", ".m4a", ".wma"),
    },
    "pictures": {".avif", ".bmp", ".gif", ".heic", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"},
    "texts": {".txt"},
}


@dataclass(frozen=True)
class Stimuli:
    """One stimulus per item: a file, a text, or a picture as an array of height × width × channels."""

    medium: Medium
    sources: Sequence[Stimulus]

    def __len__(self) -> int:
        return len(self.sources)

    @cached_property
    def hashes(self) -> list[str]:
        """A hash of each one's content."""
        return [_file_hash(source) if isinstance(source, Path) else digest(source) for source in self.sources]

    @staticmethod
    def from_folder(folder: Path) -> tuple[list[str], "Stimuli"]:
        """The ids (paths without suffix, sorted) and stimuli in and below a folder, of its commonest medium."""
        visible = [
            path
            for path in sorted(folder.rglob("*"))
            if not path.is_dir() and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        ]
        found = {medium: [path for path in visible if path.suffix.lower() in own] for medium, own in SUFFIXES.items()}
        medium = max(found, key=lambda each: len(found[each]))
        if not found[medium]:
            raise SimbenchError(f"{folder}: there are no sounds, pictures or text files in it.")
        files: dict[str, Path] = {}
        for path in found[medium]:
            name = path.relative_to(folder).with_suffix("").as_posix()
            if files.setdefault(name, path) != path:
                raise SimbenchError(f'{files[name]} and {path} would both be the item "{name}". Rename or remove one.')
        ids = sorted(files)
        return ids, Stimuli(medium, [files[name] for name in ids])


def _file_hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise SimbenchError(f"{path}: cannot read it ({error.strerror}).") from error
