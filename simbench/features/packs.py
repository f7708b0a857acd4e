"""The cache of encoded stimuli.

Stimuli that were encoded together share one file of plain arrays, a pack, and each is found by its own hash.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from simbench.base.errors import SimbenchError
from simbench.base.files import replacing
from simbench.base.hashing import digest
from simbench.base.types import Array
from simbench.data.dataset import Block, Frames

Pack = dict[str, np.ndarray]


class Entry(NamedTuple):
    """One stimulus in one block: a vector, or frames × columns. `key` is as in `Frames.keys`."""

    values: Array
    columns: Sequence[str]
    key: int | None


Entries = dict[str, list[Entry]]  # by the stimulus's hash, one for each part that is wanted


def packed(hashes: Sequence[str], output: Any, parts: Sequence[str]) -> Pack:
    """What an encoder returned, as arrays, once it is certain that it is what its outline says."""
    given = output if isinstance(output, Mapping) else {"": output}
    if set(given) != set(parts or [""]):
        raise SimbenchError(
            f"it returned the parts {list(output) if isinstance(output, Mapping) else []}, but its outline has "
            f"{list(parts)}. Declare them with @simbench.traits(outline=...)."
        )
    pack = {"hashes": np.array(hashes, dtype=bytes)}
    for part, block in given.items():
        if isinstance(block, Frames):
            values, pack[f"lengths.{part}"] = np.concatenate(block.values), np.array([len(f) for f in block.values])
            pack |= {} if block.keys is None else {f"keys.{part}": np.asarray(block.keys)}
        else:
            is_single = getattr(block, "dtype", None) == np.float32  # kept so, at half the size
            block = block if isinstance(block, Block) else Block(block)
            values = block.values.astype(np.float32) if is_single else block.values
        if len(block) != len(hashes) or values.ndim != 2 or values.dtype.kind not in "biuf" or not values.shape[1]:
            raise SimbenchError(
                f"it must give numbers for each of {len(hashes)} stimuli, not the shape {values.shape}."
            )
        pack |= {f"values.{part}": values, f"columns.{part}": np.array(block.columns, dtype=str)}
    return pack


def unpacked(pack: Mapping[str, np.ndarray], parts: Sequence[str]) -> Entries:
    def entries(part: str) -> Iterator[Entry]:
        values: Any = pack[f"values.{part}"]
        if f"lengths.{part}" in pack:
            values = np.split(values, np.cumsum(pack[f"lengths.{part}"])[:-1])
        columns = pack[f"columns.{part}"].tolist()
        keys = pack[f"keys.{part}"].tolist() if f"keys.{part}" in pack else [None] * len(values)
        return (Entry(each, columns, key) for each, key in zip(values, keys, strict=True))

    return {name: own for name, *own in zip(_hashes(pack), *map(entries, parts), strict=True)}


def as_block(name: str, entries: Sequence[Entry | None], gaps: Mapping[int, str]) -> Block | Frames:
    """One block from each item's entry. An item without a stimulus has None, and is missing."""
    present = [entry for entry in entries if entry]
    first = present[0]
    width = first.values.shape[-1]
    if any((entry.values.ndim, entry.values.shape[-1]) != (first.values.ndim, width) for entry in present):
        raise SimbenchError(f'the block "{name}" has {width} columns for some stimuli, and not for others.')
    if first.values.ndim == 1:
        rows = [entry.values if entry else np.full(width, np.nan) for entry in entries]
        return Block(np.array(rows, dtype=float), first.columns, gaps)
    frames = [entry.values if entry else np.empty((0, width)) for entry in entries]
    keys = None if first.key is None else np.array([entry.key if entry else -1 for entry in entries])
    return Frames(frames, first.columns or [f"{name}_{k + 1}" for k in range(width)], keys, gaps)


def store(folder: Path, pack: Pack) -> None:
    arrays: dict[str, Any] = pack
    with replacing(folder / f"{digest(pack['hashes'])}.npz", durable=False) as partial:
        np.savez(partial, **arrays)


def recall(folder: Path, hashes: set[str], parts: Sequence[str]) -> Entries:
    """The entries that the folder has of these stimuli. A pack that fails its checksums is passed over."""
    found: Entries = {}
    for path in sorted(folder.glob("[!.]*.npz")):
        if len(found) == len(hashes):
            break
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as pack:
                if wanted := [name for name in _hashes(pack) if name in hashes and name not in found]:
                    entries = unpacked(pack, parts)
                    found |= {name: entries[name] for name in wanted}
        except OSError, ValueError, KeyError, EOFError, BadZipFile, NotImplementedError:
            continue
    return found


def _hashes(pack: Mapping[str, np.ndarray]) -> list[str]:
    return pack["hashes"].astype(str).tolist()
