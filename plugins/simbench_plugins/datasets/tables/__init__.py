"""The `tables` dataset: a study from its own files."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

import simbench
from simbench_plugins.datasets.tables.options import (
    Cell,
    Column,
    DataFrame,
    Filter,
    ItemOptions,
    JudgementOptions,
    Kind,
    Separator,
    Source,
)

ITEM_ROLES = {
    "numbers": "a feature",
    "categories": "features, one for each category",
    "tags": "features, one for each tag",
    "labels": "a label, not a feature",
    "unused": "in no block",
}


def tables(
    *,
    items: Path | DataFrame | dict[str, Path | DataFrame | Source] | None = None,
    judgements: Path | DataFrame | Annotated[list[Path], Field(min_length=1)],
    kind: Kind,
    higher: Literal["similar", "different"] | None = None,
    columns: list[Column] | dict[str, Column | list[Column]] | None = None,
    choice: Column | None = None,
    keys: list[Cell] | None = None,
    first_position: Literal[0, 1] | None = None,
    counts: Column | list[Column] | None = None,
    order: Column | list[Column] | None = None,
    ranks: Column | list[Column] | None = None,
    chosen: PositiveInt | str | None = None,
    weight: Column | None = None,
    participant: Column | list[Column] | None = None,
    trial: Column | None = None,
    groups: list[Column] | None = None,
    where: Filter | None = None,
    unless: Filter | None = None,
    consolidate: bool | None = None,
    sample: PositiveInt | None = None,
    seed: NonNegativeInt = 0,
    missing: Literal["error", "drop"] = "error",
    id: Column | Literal[False] | None = None,
    first_id: int | None = None,
    blocks: dict[str, str | list[str]] | None = None,
    categorical: list[str] | None = None,
    tags: list[str] | None = None,
    labels: list[str] | None = None,
    text: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    separator: Separator | None = None,
    decimal: Literal[".", ","] | None = None,
) -> simbench.Dataset:
    """Your own items and judgements, from tables, logs, arrays or a folder of stimuli.

    Tables are CSV, TSV, space-separated text, JSON, workbooks, Parquet or data frames; arrays are npy, npz or mat.
    A column is given by its name, or by its position from 1. docs/tables.md has every rule.

    items: a file, or a folder of sounds, pictures or texts; or a table of named blocks, each a file or
        {file, columns, id, ...}. Without it, the items are those that the judgements name, and have no features.
    judgements: a file, a pattern, a folder, a zip archive, or a list of those. For `labels`, also a folder whose
        subfolders are the classes.
    kind: triplets, odd-one-out, votes, rankings, ratings, matrix or labels.
    higher: for ratings, matrices and `ranks`, whether a higher value means "similar" or "different".
    columns: the judgement columns in the kind's order, or by role, as in {anchor = "query"}.
    choice: the column that says which of the items shown was chosen, by id, position or key.
    keys: what `choice` or `order` holds for each option, in the order shown, as in ["f", "j"].
    first_position: whether positions in `choice` or `order` count from 0 or from 1, where the values leave that open.
    counts: in place of a choice, the columns with the votes for each option, or with their shares.
    order: for rankings, the column or columns that list the options shown in the order they were picked.
    ranks: for rankings, the column or columns with each option's rank; the lowest is the nearest.
    chosen: for rankings, how many options were ranked, or the column that says so. The rest are in no order.
    weight: the column of weights, for triplets and odd-one-out answers.
    participant: the column that says who judged, or "file". Ratings and labels are compared within one participant,
        and may list one column for each.
    trial: the column that marks the rows of one answer, within each participant. By default one called `trial`.
    groups: columns that only group the judgements, whatever they look like.
    where: keep only the rows with these values, as in {stage = "main"}; each is a value or a list.
    unless: leave out the rows with any of these values.
    consolidate: net opposing constraints and break longer cycles. By default only votes are consolidated.
    sample: the most constraints to draw from ratings, a matrix or labels. By default all, or 100,000 from labels.
    seed: for that sample.
    missing: "drop" leaves out, and counts, judgements with an unknown item, an empty cell or a missing feature.
    id: the items' id column, by default the first; false if there is none. In npz and mat files, a variable.
    first_id: the id of the first row, where rows have no ids. By default 0, if some judgement names item 0.
    blocks: the feature blocks of one items file, each a list of column names or patterns such as "mfcc*".
    categorical: item columns to read as categories, one 0/1 column per value.
    tags: item columns that hold lists such as "rock; live", one 0/1 column per tag.
    labels: item columns to show beside an item and never use as features.
    text: the item column for encoders of texts to read. By default one called `text`, or else the ids.
    header: whether the judgements' first row names the columns. By default it does if it names no item.
    sheet: the judgements' sheet in a workbook, variable in an array file, or key in a JSON object.
    separator: between the cells of text files. By default it is found from the cells.
    decimal: the decimal mark, where a number such as 1,250 leaves it open.
    """
    given = dict(locals())
    from simbench_plugins.datasets.tables.items.joining import read_items
    from simbench_plugins.datasets.tables.items.sources import Items
    from simbench_plugins.datasets.tables.reading import read_judgements

    judgement_options, item_options = JudgementOptions.among(given), ItemOptions.among(given)
    found = None if items is None else read_items(item_options)
    constraints, ids, schema = read_judgements(judgement_options, found.ids if found else None)
    found = found or Items(ids, {})
    constraints.counts |= found.counts
    stimuli = found.stimuli
    if stimuli is None and not ids.numbered and not ids.files:
        stimuli = simbench.Stimuli("texts", ids.names)
    roles = {ids.column: "the id"} if ids.column and not ids.numbered else {}
    roles |= {name: ITEM_ROLES[use] for name, use in found.readings.items()}
    schema = replace(schema, items=roles, options={**schema.options, **found.written})
    return simbench.Dataset(ids.names, found.blocks, constraints, found.labels, missing == "drop", stimuli, schema)
