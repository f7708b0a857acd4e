"""All of a study's items: its sources, joined by id."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import simbench
from simbench import Block, Frames, Indices, SimbenchError, Stimuli
from simbench.tables import Dialect, Stored, Table, read_stored
from simbench_plugins.datasets.tables.ids import UNKNOWN, Ids
from simbench_plugins.datasets.tables.items.sources import Items, read_source, require_matches
from simbench_plugins.datasets.tables.options import ItemOptions, Source, is_frame


def read_items(options: ItemOptions) -> Items:
    tables: dict[tuple[Path, str | None], Table] = {}

    def read(file: Stored, sheet: str | None) -> Table:
        if (file.path, sheet) not in tables:
            tables[file.path, sheet] = read_stored(file, Dialect(options.separator, options.decimal, sheet))
        return tables[file.path, sheet]

    sources = _sources(options)
    folders = [one for one in sources.values() if not is_frame(one["file"]) and one["file"].is_dir()]  # type: ignore[union-attr]
    encode = len(folders) > 1 or any("columns" in folder for folder in folders)
    items = _joined([read_source(name, source, options, read, encode=encode) for name, source in sources.items()])
    for option in ("categorical", "tags", "labels"):
        require_matches(getattr(options, option) or (), list(items.readings), option)
    column = options.text or ("text" if "text" in items.labels and items.stimuli is None else None)
    if column is None or Table.key(column) == items.ids.column:
        return items
    require_matches([column], list(items.labels), "text")
    name = next(name for name in items.labels if simbench.matching(column, [name]))
    stimuli = Stimuli("texts", [text or None for text in items.labels[name]])
    return replace(items, stimuli=stimuli, written=items.written | {"text": name})


def _sources(options: ItemOptions) -> dict[str | None, Source]:
    shared = {"id": options.id, "first_id": options.first_id}
    given: dict = {None: options.items}
    if isinstance(options.items, dict):
        if options.blocks is not None:
            raise SimbenchError("`blocks` divides one file of items. With several, give each its own `columns`.")
        given = options.items
        if "file" in given:  # one file with its options, not a block called "file"
            raise SimbenchError('name the block, as in items = { features = { file = "...", ... } }.')
    elif options.blocks is not None:
        given = {name: {"file": options.items, "columns": columns} for name, columns in options.blocks.items()}
    if not given:
        raise SimbenchError("there must be at least one block of items.")
    return {name: shared | (one if isinstance(one, dict) else {"file": one}) for name, one in given.items()}  # type: ignore[misc]


def _joined(parts: list[Items]) -> Items:
    """Items in order of first appearance. One that a source lacks has missing values in that source's blocks."""
    if len(parts) == 1:
        return parts[0]
    ids, places = parts[0].ids, []
    for part in parts:
        found = replace(ids, files=ids.files or part.ids.files).find(part.ids.names)
        if part is not parts[0] and part.ids.rivals:
            part.ids.require_certain(ids.names, ids.origin)
        if len(np.unique(found[found != UNKNOWN])) < (found != UNKNOWN).sum():
            twice = ids.names[np.bincount(found[found != UNKNOWN]).argmax()]
            raise SimbenchError(f'{part.ids.origin} has several ids that all stand for "{twice}" of {ids.origin}.')
        new = np.flatnonzero(found == UNKNOWN)
        _require_overlap(ids, part.ids, len(new))
        found[new] = len(ids) + np.arange(len(new))
        if len(new):
            names, origin = ids.names + [part.ids.names[row] for row in new], f"{ids.origin} or {part.ids.origin}"
            ids = Ids(names, origin, files=ids.files or part.ids.files, column=ids.column)
        elif not part.ids.numbered and not ids.rivals:  # the numbering is confirmed
            ids = replace(ids, assumed=False, files=ids.files or part.ids.files)
        places.append(found)
    joined = Items(ids, {})
    for part, found in zip(parts, places, strict=True):
        rows = np.full(len(ids), UNKNOWN)
        rows[found] = np.arange(len(found))
        absent = {
            item: f'{part.ids.origin} has no item "{ids.names[item]}"' for item in np.flatnonzero(rows < 0).tolist()
        }
        if part.stimuli is not None:
            sources = [part.stimuli.sources[row] if row >= 0 else None for row in rows]
            joined = replace(joined, stimuli=Stimuli(part.stimuli.medium, sources))
        for name, block in part.blocks.items():
            if name in joined.blocks:
                raise SimbenchError(f'two blocks are named "{name}". Pick one with `columns`, under a name of its own.')
            gaps = {int(found[row]): gap for row, gap in block.gaps.items()} | absent
            joined.blocks[name] = replace(_reordered(block, rows), gaps=gaps)
        joined.labels.update(
            {name: [texts[row] if row >= 0 else "" for row in rows] for name, texts in part.labels.items()}
        )
        for name, reading in part.readings.items():
            if (
                reading != "unused" and joined.readings.get(name) in ("labels", "unused")
            ) or name not in joined.readings:
                joined.readings[name] = reading
    return replace(
        joined, labels={key: texts for key, texts in joined.labels.items() if joined.readings[key] == "labels"}
    )


def _require_overlap(ids: Ids, other: Ids, new: int) -> None:
    """Row numbers that are off by one would join every item to its neighbour's features."""
    if new == len(other) or (new and len(ids) == len(other) and (ids.numbered or other.numbered)):
        raise SimbenchError(
            f'the ids of {ids.origin} ("{ids.names[0]}", ...) and {other.origin} ("{other.names[0]}", ...) '
            "do not match. Set the block's `id`, `first_id` or `ids`."
        )


def _reordered(block: Block | Frames, rows: Indices) -> Block | Frames:
    if np.array_equal(rows, np.arange(len(block))):
        return block
    if isinstance(block, Block):
        return replace(block, values=np.where(rows[:, None] < 0, np.nan, block.values[rows]))
    frames = [block.values[row] if row >= 0 else np.empty((0, len(block.columns))) for row in rows]
    return replace(block, values=frames, keys=None if block.keys is None else np.where(rows < 0, -1, block.keys[rows]))
