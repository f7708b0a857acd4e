"""The `tables` dataset: a study from its own files."""

from pathlib import Path
from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

import simbench
from simbench_plugins.datasets.tables.options import Column, ItemOptions, JudgementOptions, Kind, Separator, Source


def tables(
    *,
    items: Path | dict[str, Path | Source],
    judgements: Path,
    kind: Kind,
    higher: Literal["similar", "different"] | None = None,
    columns: list[Column] | dict[str, Column | list[Column]] | None = None,
    choice: Column | None = None,
    first_position: Literal[0, 1] | None = None,
    weight: Column | None = None,
    participant: Column | None = None,
    groups: list[Column] | None = None,
    consolidate: bool | None = None,
    sample: PositiveInt | None = None,
    seed: NonNegativeInt = 0,
    missing: Literal["error", "drop"] = "error",
    id: Column | Literal[False] | None = None,
    first_id: int = 0,
    blocks: dict[str, str | list[str]] | None = None,
    categorical: list[str] | None = None,
    tags: list[str] | None = None,
    labels: list[str] | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    separator: Separator | None = None,
    decimal: Literal[".", ","] | None = None,
) -> simbench.Dataset:
    """Your own items and judgements, from tables, arrays or a folder of sounds.

    Tables are CSV, TSV, space-separated text, workbooks or Parquet; arrays are npy, npz or mat. A column is given by
    its name, or by its position from 1. docs/tables.md has every rule.

    items: a file or a folder of sounds; or a table of named blocks, each a file or {file, columns, id, ...}.
    judgements: the file of answers. For `labels` it may be a folder whose subfolders are the classes.
    kind: triplets, odd-one-out, votes, rankings, ratings, matrix or labels.
    higher: for ratings and matrices, whether a higher value means "similar" or "different".
    columns: the judgement columns in the kind's order, or by role, as in {anchor = "query"}.
    choice: the column that says which of the items shown was chosen, by id or by position.
    first_position: whether positions in `choice` count from 0 or from 1, where its values leave that open.
    weight: the column of weights, for triplets and odd-one-out answers.
    participant: the column that says who judged. Ratings and labels are compared within one participant.
    groups: columns that only group the judgements, whatever they look like.
    consolidate: net opposing constraints and break longer cycles. By default only votes are consolidated.
    sample: the most constraints to draw from ratings, a matrix or labels. By default all, or 100,000 from labels.
    seed: for that sample.
    missing: "drop" leaves out, and counts, judgements with an unknown item, an empty cell or a missing feature.
    id: the items' id column, by default the first; false if there is none. In npz and mat files, a variable.
    first_id: the id of the first row, where rows have no ids.
    blocks: the feature blocks of one items file, each a list of column names or patterns such as "mfcc*".
    categorical: item columns to read as categories, one 0/1 column per value.
    tags: item columns that hold lists such as "rock; live", one 0/1 column per tag.
    labels: item columns to show beside an item and never use as features.
    header: whether the judgements' first row names the columns. By default it does if it names no item.
    sheet: the sheet of judgements, in a workbook with several.
    separator: between the cells of text files. By default it is found from the cells.
    decimal: the decimal mark, where a number such as 1,250 leaves it open.
    """
    given = dict(locals())
    from simbench_plugins.datasets.tables.items import read_items
    from simbench_plugins.datasets.tables.kinds import read_judgements

    judgement_options = JudgementOptions.among(given)
    found = read_items(ItemOptions.among(given))
    constraints = read_judgements(judgement_options, found.ids)
    constraints.counts |= found.counts
    return simbench.Dataset(found.ids.names, found.blocks, constraints, found.labels, missing == "drop")
