"""What a model remembers of its stimuli and their encoders, so that it can take new ones."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simbench.base.errors import SimbenchError
from simbench.core.encoder import Encoder
from simbench.core.plugin import Plugin
from simbench.data.dataset import Block, Dataset, Frames
from simbench.data.stimuli import SUFFIXES, Medium, Stimuli
from simbench.engine.encoding import encode_blocks


@dataclass(frozen=True)
class Encoders:
    """Plain data: nothing is looked up, imported or run until a new stimulus comes.

    files: where each known item's file was, or "".
    tables: for each encoder its `name`, `use`, `options`, `revision`, the `blocks` in use, and the spec's `folder`.
    code: a folder that the caller trusts and that stands for the spec's. It is never read from a model's file.
    """

    medium: Medium | None = None
    files: Sequence[str] = ()
    tables: Sequence[Mapping[str, Any]] = ()
    code: Path | None = None

    @staticmethod
    def of(dataset: Dataset, inputs: Collection[str], folder: Path) -> Encoders:
        if (stimuli := dataset.stimuli) is None:
            return Encoders()
        tables: dict[str, dict[str, Any]] = {}
        for block, encoder in dataset.encoded.items():
            if block in inputs:
                tables.setdefault(encoder.name, _table(encoder))["blocks"].append(block)
        return Encoders(stimuli.medium, files_of(stimuli), list(tables.values()), folder)

    def written(self) -> dict[str, Any]:
        return {"medium": self.medium, "files": list(self.files), "tables": list(self.tables)}

    def require_medium(self) -> Medium:
        if self.medium is None or not self.tables:
            raise SimbenchError(
                "this model has no encoder, so it takes no new files or texts. "
                "Fit one on a folder of stimuli, with features that are made from them."
            )
        return self.medium

    def from_files(self, files: Sequence[str | os.PathLike[str]]) -> Stimuli:
        medium, paths = self.require_medium(), [Path(file).absolute() for file in files]
        for path in paths:
            for other, suffixes in SUFFIXES.items():
                if other != medium and path.suffix.lower() in suffixes:
                    raise SimbenchError(f"{path}: this model takes {medium}, not {other}.")
        return Stimuli(medium, paths)

    def blocks(self, stimuli: Stimuli, needed: Sequence[str]) -> dict[str, Block | Frames]:
        if stimuli.medium != self.require_medium():
            raise SimbenchError(f"this model takes {self.medium}, not {stimuli.medium}.")
        if others := [name for name in needed if not any(name in table["blocks"] for table in self.tables)]:
            raise SimbenchError(
                f"this model also needs the blocks {', '.join(others)}, which no encoder makes. "
                "Fit one whose feature set lists only encoded `blocks`."
            )
        blocks: dict[str, Block | Frames] = {}
        for table in self.tables:
            blocks |= encode_blocks(self._bound(table), stimuli, table["blocks"])
        return blocks

    def _bound(self, table: Mapping[str, Any]) -> Encoder:
        encoder = Encoder(
            table["name"], Plugin("encoder", table["use"], table["options"], self.code or Path(table["folder"]))
        )
        if encoder.written.is_local and self.code is None:
            raise SimbenchError(
                f"the model's encoder is {table['use']}. "
                "If you trust that file, name its folder with --code (code= in Python)."
            )
        encoder.written.check(encoder.where)
        if encoder.revision != table["revision"] or not set(table["blocks"]) <= set(encoder.blocks):
            raise SimbenchError(
                f"{encoder.where} has changed since this model was fitted, so new items would not compare with "
                "the known ones. Restore its files, or fit the model again."
            )
        return encoder


def files_of(stimuli: Stimuli) -> list[str]:
    return [str(source.absolute()) if isinstance(source, Path) else "" for source in stimuli.sources]


def _table(encoder: Encoder) -> dict[str, Any]:
    return encoder.table | {
        "name": encoder.name,
        "use": encoder.written.qualified,
        "folder": str(encoder.written.folder) if encoder.plugin.files else "",
        "blocks": [],
    }
