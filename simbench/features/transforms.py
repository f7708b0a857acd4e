"""Applying a feature set's transforms to named blocks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simbench.base.errors import DataError, SimbenchError, located, unknown
from simbench.base.names import find_all
from simbench.base.types import Array
from simbench.core.study import Step
from simbench.data.dataset import Block, Frames

Blocks = Mapping[str, Block | Frames]
Fitter = Callable[[Step, Any], Callable[[Any], Any]]
Choice = dict[str, list[int]]


class MissingValue(DataError):
    """An item lacks a feature. The first argument says which; the advice is for the author of a spec."""

    def __str__(self) -> str:
        return (
            f'{self.args[0]} Mend the data, drop such items with missing = "drop" in [dataset], '
            "or begin the feature set with the transform `impute`."
        )


def named(name: str, block: Block | Frames) -> Block | Frames:
    """The block, with its columns numbered after it if they have no names."""
    if len(block.columns) or isinstance(block, Frames):
        return block
    width = block.values.shape[1]
    return replace(block, columns=[name] if width == 1 else [f"{name}_{k + 1}" for k in range(width)])


def summarised(blocks: Blocks, names: Sequence[str] | None = None) -> dict[str, Any]:
    """The blocks with frames turned into mean and deviation; `names` limits that to some."""
    return {
        name: block.summary() if isinstance(block, Frames) and name in (names or blocks) else block
        for name, block in blocks.items()
    }


def check_blocks(names: Sequence[str], blocks: Mapping[str, Any]) -> None:
    for name in names:
        if name not in blocks:
            raise SimbenchError(unknown("feature block", name, blocks))


def choose(blocks: Mapping[str, Block], names: Sequence[str] | None, patterns: Sequence[str] | None) -> Choice:
    """The positions of the columns, by block, that match a name, a pattern or `block.column`."""
    check_blocks(names or (), blocks)
    offered = [
        (name, k, column)
        for name in blocks
        if name in (names or blocks)
        for k, column in enumerate(blocks[name].columns)
    ]
    plain = [column for _, _, column in offered]
    qualified = {f"{name}.{column}": place for place, (name, _, column) in enumerate(offered)}
    chosen = set() if patterns else set(range(len(offered)))
    for pattern in patterns or ():
        is_qualified = pattern in qualified and pattern not in plain
        chosen.update([qualified[pattern]] if is_qualified else find_all("column", [pattern], plain))
    choice: Choice = {}
    for name, k, _ in (offered[place] for place in sorted(chosen)):
        choice.setdefault(name, []).append(k)
    return choice


def gather(blocks: Mapping[str, Block], choice: Choice, ids: Sequence[str], *, missing: bool = False) -> Array:
    """The chosen columns side by side. A missing value is an error unless `missing` allows it."""
    values = np.ascontiguousarray(np.hstack([blocks[name].values[:, columns] for name, columns in choice.items()]))
    bad = np.isinf(values) if missing else ~np.isfinite(values)
    if bad.any():
        item, position = np.argwhere(bad)[0]
        name, k = [(name, k) for name, columns in choice.items() for k in columns][position]
        cause = (
            blocks[name].gaps.get(item)
            or f'item "{ids[item]}" has {values[item, position]} for {blocks[name].columns[k]}'
        )
        more = f" (and {others:,} more items)" if (others := bad.any(axis=1).sum() - 1) else ""
        raise MissingValue(f"{cause.rstrip('.')}{more}.")
    return values


def apply(blocks: Blocks, steps: Sequence[Step], fitter: Fitter, ids: Sequence[str]) -> dict[str, Block]:
    """Run the steps, each as `fitter` fits or recalls it. Frames that are left become their mean and deviation."""
    for step in steps:
        with located(step.where):
            blocks = (_on_frames if step.plugin.traits.frames else _on_columns)(blocks, step, fitter, ids)
    return summarised(blocks)


def _on_frames(blocks: Blocks, step: Step, fitter: Fitter, ids: Sequence[str]) -> Blocks:
    framed = [name for name, block in blocks.items() if isinstance(block, Frames)]
    check_blocks(step.blocks or (), blocks)
    if not framed or step.columns or not set(step.blocks or ()) <= set(framed):
        raise SimbenchError(
            f"{step.plugin.name} takes whole blocks of frames. Those are: {', '.join(framed) or 'none'}."
        )
    result = dict(blocks)
    for name in step.blocks or framed:
        fitted = fitter(step, blocks[name])
        output = fitted(blocks[name])
        if not isinstance(output, Frames):
            output = Block(*_named_output(output, fitted, blocks[name].columns, step, len(ids)), blocks[name].gaps)
        result[name] = output
    return result


def _on_columns(given: Blocks, step: Step, fitter: Fitter, ids: Sequence[str]) -> Blocks:
    blocks = summarised(given, step.blocks)
    choice = choose(blocks, step.blocks, step.columns)
    values = gather(blocks, choice, ids, missing=step.plugin.traits.missing)
    columns = [blocks[name].columns[k] for name, positions in choice.items() for k in positions]
    fitted = fitter(step, values)
    output, names = _named_output(fitted(values), fitted, columns, step, len(ids))
    drops_rest = step.plugin.traits.drops_rest
    result = {name: block for name, block in blocks.items() if name in choice or not drops_rest}
    start = 0
    for name, positions in choice.items():
        block = blocks[name]
        rest = [] if drops_rest else sorted(set(range(len(block.columns))) - set(positions))
        parts = [block.values[:, rest]]
        labels = [block.columns[k] for k in rest]
        if names == columns or len(choice) == 1:
            own = slice(start, start + len(positions)) if names == columns else slice(None)
            parts, labels, start = [*parts, output[:, own]], labels + names[own], start + len(positions)
        order = np.argsort(rest + positions) if names == columns else np.arange(len(labels))
        result[name] = Block(np.hstack(parts)[:, order], [labels[k] for k in order], block.gaps)
    if names != columns and len(choice) > 1:  # columns that mix several blocks form a new one
        name = step.plugin.name
        while name in result and len(result[name].columns):
            name += "_"
        result[name] = Block(output, names)
    return {name: block for name, block in result.items() if len(block.columns)}


def _named_output(output: Any, fitted: Any, columns: Sequence[str], step: Step, items: int) -> tuple[Array, list[str]]:
    values = np.asarray(output, dtype=float)
    if values.ndim != 2 or len(values) != items or not values.shape[1]:
        raise SimbenchError(f"{step.plugin.name} returned the shape {values.shape} for {items} items.")
    if hasattr(fitted, "names"):
        return values, [str(name) for name in fitted.names(list(columns))]
    if values.shape[1] == len(columns):
        return values, list(columns)
    return values, [f"{step.plugin.name}_{k + 1}" for k in range(values.shape[1])]
