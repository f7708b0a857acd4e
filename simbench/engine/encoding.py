"""Where encoders run: in this process, or on an executor's workers, which need no shared disk."""

import tempfile
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from simbench.base.errors import SimbenchError, describe, located
from simbench.core.encoder import Encoder, default_encoder
from simbench.core.plugin import Plugin, bind_now
from simbench.data.dataset import Block, Frames
from simbench.data.stimuli import Medium, Stimuli
from simbench.engine.cell import Cell
from simbench.engine.fingerprint import Code
from simbench.engine.workers.dispatch import dispatch
from simbench.features.encoding import Chunk, Outcome, encode_chunk, encoded

CHUNKS_IN_FLIGHT = 64  # each holds its files' content


def encode(
    stimuli: Stimuli, encoder: str | Callable[..., Any] | None = None, /, **options: Any
) -> dict[str, Block | Frames]:
    """The blocks that an encoder, or else their default one, makes of stimuli. A named one shares the runs' cache."""
    plugin = None if encoder is None else bind_now("encoder", encoder, options)
    chosen = Encoder(plugin.name, plugin) if plugin else default_encoder(stimuli)
    if chosen is None:
        raise SimbenchError(f"{stimuli.medium} have no default encoder. Name one.")
    return encode_blocks(chosen, stimuli, list(chosen.blocks))


def encode_blocks(
    encoder: Encoder, stimuli: Stimuli, names: Sequence[str], ids: Sequence[str] = (), executor: Any = None
) -> dict[str, Block | Frames]:
    """These of an encoder's blocks. The cache is read and written here, wherever the encoder runs."""
    encoder.require(stimuli.medium)
    work = Encoding(encoder.plugin, encoder.outline.parts, stimuli.medium)
    code = cache(lambda: Code([encoder.plugin]))

    def run(chunks: Iterable[Chunk]) -> Generator[Outcome]:
        if executor is None:
            yield from (encode_chunk(work.plugin, work.parts, work.medium, chunk) for chunk in chunks)
            return
        jobs: Any = ((str(k), Shipment.of(chunk)) for k, chunk in enumerate(chunks))
        if encoder.outline.method:  # it vouches for its results, so workers may have a GPU's builds of its packages
            code().versions = Code([]).versions
        with closing(dispatch(work, code(), jobs, executor, None, CHUNKS_IN_FLIGHT)) as cells:
            yield from (_outcome(cell) for _, cell in cells)

    with located(encoder.where):
        method = encoder.outline.method
        # No file vouches for a function that is handed in, or for a module that was edited since it was imported.
        if not (method or callable(encoder.plugin.use) or (executor is None and code().is_outdated_here())):
            method = code().of(encoder.plugin)
    return encoded(encoder, stimuli, names, ids, method, run)


class Shipment(NamedTuple):
    """A chunk on its way to a worker, with the content of its files."""

    chunk: Chunk
    contents: Mapping[str, bytes]
    timeout: None = None

    @staticmethod
    def of(chunk: Chunk) -> Shipment:
        return Shipment(chunk, {key: source.read_bytes() for key, source in chunk.items() if isinstance(source, Path)})


@dataclass(frozen=True)
class Encoding:
    """What the chunks of one encoder share. It goes to each worker once."""

    plugin: Plugin
    parts: Sequence[str]
    medium: Medium

    def run(self, job: Shipment) -> Cell:
        with tempfile.TemporaryDirectory(prefix="simbench-") as folder:
            copies = {key: Path(folder, key, Path(str(job.chunk[key])).name) for key in job.contents}
            try:
                for key, copy in copies.items():
                    copy.parent.mkdir()
                    copy.write_bytes(job.contents[key])
                outcome = encode_chunk(self.plugin, self.parts, self.medium, {**job.chunk, **copies})
            except (Exception, SystemExit) as error:
                return Cell(error=describe(error))
        return Cell(outcome._asdict())


def _outcome(cell: Cell) -> Outcome:
    if cell.error:
        raise SimbenchError(cell.error)
    return Outcome(**cell.values)
