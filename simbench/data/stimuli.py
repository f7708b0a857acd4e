"""What people were shown or played, for encoders to turn into features."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from simbench.base.errors import SimbenchError, unknown
from simbench.base.hashing import digest, file_digest

Medium = Literal["sounds", "pictures", "texts"]
Stimulus = Path | str | np.ndarray

# The second lines cannot be decoded; they are here so that such a file is named instead of passed over.
SUFFIXES: dict[Medium, set[str]] = {
    "sounds": {
        *(".aif", ".aifc", ".aiff", ".au", ".caf", ".flac", ".mp3", ".oga", ".ogg", ".opus", ".w64", ".wav"),
        *(".aac", ".m4a", ".wma"),
    },
    "pictures": {
        *(".avif", ".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"),
        ".heic",
    },
    "texts": {".txt"},
}


@dataclass(frozen=True)
class Stimuli:
    """One stimulus per item: a file, a text, or a picture as an array of height × width × channels.

    An item that has none has None, and lacks the blocks that encoders make.
    """

    medium: Medium
    sources: Sequence[Any]

    def __post_init__(self) -> None:
        if self.medium not in SUFFIXES:
            raise SimbenchError(unknown("medium", str(self.medium), SUFFIXES))
        object.__setattr__(self, "sources", [self._source(each) for each in self.sources])

    def _source(self, given: Any) -> Stimulus | None:
        if isinstance(given, str) and self.medium == "texts":
            return str(given)
        if isinstance(given, str | os.PathLike):
            return Path(given)
        if given is None or (self.medium == "pictures" and isinstance(given, np.ndarray) and given.ndim in (2, 3)):
            return given
        raise SimbenchError(
            f"{given!r:.40} is not one of the {self.medium}: give a file, a text, or a picture's array."
        )

    def __len__(self) -> int:
        return len(self.sources)

    @cached_property
    def hashes(self) -> list[str]:
        """A hash of each one's content, or "" where there is none."""
        return [
            file_digest(source) if isinstance(source, Path) else "" if source is None else digest(source)
            for source in self.sources
        ]

    @staticmethod
    def from_folder(folder: Path, medium: Medium | None = None) -> tuple[list[str], Stimuli]:
        """The ids (paths without suffix, sorted) and stimuli in and below a folder, by default its commonest kind."""
        if not folder.is_dir():
            raise SimbenchError(f"{folder}: there is no such folder.")
        visible = [
            path
            for path in sorted(folder.rglob("*"))
            if not path.is_dir() and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        ]
        found = {each: [path for path in visible if path.suffix.lower() in own] for each, own in SUFFIXES.items()}
        wanted = medium or "sounds, pictures or text files"
        medium = medium or max(found, key=lambda each: len(found[each]))
        if not found[medium]:
            raise SimbenchError(f"{folder}: there are no {wanted} in it.")
        files: dict[str, Path] = {}
        for path in found[medium]:
            name = path.relative_to(folder).with_suffix("").as_posix()
            if files.setdefault(name, path) != path:
                raise SimbenchError(f'{files[name]} and {path} would both be the item "{name}". Rename or remove one.')
        ids = sorted(files)
        return ids, Stimuli(medium, [files[name] for name in ids])
