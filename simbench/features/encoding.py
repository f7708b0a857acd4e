"""From stimuli to feature blocks: take from the cache what it has, and encode the rest in chunks."""

import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from simbench.base.errors import DataError, SimbenchError, describe, located
from simbench.base.files import cache_folder
from simbench.base.hashing import digest
from simbench.base.terminal import harmless, progress_bar
from simbench.core.encoder import Encoder
from simbench.core.plugin import Plugin
from simbench.data.dataset import Block, Frames
from simbench.data.stimuli import Medium, Stimuli, Stimulus
from simbench.features import packs
from simbench.features.transforms import named

# The most stimuli and bytes in a chunk: enough to fill batches and cores, and little to lose when a run is stopped.
CHUNKS = {"sounds": (max(16, 2 * (os.cpu_count() or 1)), 1e8), "pictures": (32, 1e8), "texts": (2048, 5e4)}

Chunk = Mapping[str, Stimulus]  # by hash


class Outcome(NamedTuple):
    """The stimuli of a chunk that could be encoded, and for the others, by hash, why not."""

    packs: list[packs.Pack]
    faults: dict[str, str]


Runner = Callable[[Iterable[Chunk]], Generator[Outcome]]


def encode_chunk(plugin: Plugin, parts: Sequence[str], medium: Medium, chunk: Chunk) -> Outcome:
    """A `SimbenchError` is the encoder's own. Any other is put down to a stimulus, which is found by halving."""
    try:
        output = plugin(Stimuli(medium, list(chunk.values())))
    except SimbenchError:
        raise
    except Exception as error:
        if len(chunk) == 1:
            return Outcome([], dict.fromkeys(chunk, str(error) if type(error) is ValueError else describe(error)))
    else:
        return Outcome([packs.packed(list(chunk), output, parts)], {})
    stimuli, middle = list(chunk.items()), len(chunk) // 2
    first, second = (encode_chunk(plugin, parts, medium, dict(half)) for half in (stimuli[:middle], stimuli[middle:]))
    return Outcome(first.packs + second.packs, first.faults | second.faults)


def encoded(
    encoder: Encoder, stimuli: Stimuli, names: Sequence[str], ids: Sequence[str], code: str, runner: Runner
) -> dict[str, Block | Frames]:
    """These of the encoder's blocks. `ids` name the items in messages.

    code: stands for the encoder's code in the cache's key. Without it nothing is cached.
    """
    labels = [f'item "{name}"' for name in ids] or [f"number {k + 1}" for k in range(len(stimuli))]
    items = list(zip(stimuli.hashes, stimuli.sources, labels, strict=True))
    sources = {key: source for key, source, _ in reversed(items) if source is not None}
    gaps = {
        k: f"{label} is not among the {stimuli.medium}" for k, (key, _, label) in enumerate(items) if key not in sources
    }
    parts = [encoder.blocks[name] for name in names]
    with located(encoder.where):
        if not sources:
            raise SimbenchError(f"there are no {stimuli.medium} to encode.")
        method = digest(encoder.plugin.name, code, encoder.revision, encoder.plugin.placeless, stimuli.medium)
        folder = cache_folder("encoded") / method
        entries, faults = packs.recall(folder, set(sources), parts), dict[str, str]()
        if new := {key: source for key, source in sources.items() if key not in entries}:
            outcomes = runner(_chunks(new, stimuli.medium))
            title = f"Encoding {len(new):,} {stimuli.medium} ({encoder.name or encoder.written.name})"
            with closing(outcomes), _progress(title, len(new)) as advance:
                for outcome in outcomes:
                    for pack in outcome.packs:
                        if code:
                            packs.store(folder, pack)
                        entries |= packs.unpacked(pack, parts)
                        advance(len(pack["hashes"]))
                    faults |= outcome.faults
                    if not entries and len(faults) >= 10:  # then it is hardly the stimuli's fault
                        break
        if faults:
            raise DataError(_complaint(encoder, [(s, label, faults[key]) for key, s, label in items if key in faults]))
        rows = [entries.get(key) for key, _, _ in items]
        return {
            name: named(name, packs.as_block(name, [row[k] if row else None for row in rows], gaps))
            for k, name in enumerate(names)
        }


def _chunks(sources: Chunk, medium: Medium) -> Iterator[Chunk]:
    """The smallest come first, so that those of one length meet and can share a batch."""
    most, room = CHUNKS[medium]
    sizes = {key: _size(source) for key, source in sources.items()}
    chunk, used = dict[str, Stimulus](), 0
    for key in sorted(sources, key=sizes.__getitem__):
        if chunk and (len(chunk) == most or used + sizes[key] > room):
            yield chunk
            chunk, used = {}, 0
        chunk[key] = sources[key]
        used += sizes[key]
    yield chunk


def _size(source: Stimulus) -> int:
    if isinstance(source, Path):
        return source.stat().st_size
    return len(source) if isinstance(source, str) else source.nbytes


def _complaint(encoder: Encoder, faults: Sequence[tuple[Any, str, str]]) -> str:
    names = [str(source) if isinstance(source, Path) else label for source, label, _ in faults]
    others = ", ".join(names[1:6]) + (f" and {len(names) - 6:,} more" if len(names) > 6 else "")
    message = f"{names[0]}: {encoder.where} cannot take it: {faults[0][2].rstrip('.')}."
    return message + (f" Nor can it take {others}." if others else "")


@contextmanager
def _progress(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """One line, and on a terminal a bar. That waits for the first chunk, before which a model may be downloading."""
    from rich.progress import BarColumn, MofNCompleteColumn, TimeRemainingColumn

    if total > 1:
        print(harmless(title), file=sys.stderr, flush=True)
    bar = progress_bar(BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    task = bar.add_task("", total=total)

    def advance(count: int) -> None:
        bar.advance(task, count)
        bar.start()

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
