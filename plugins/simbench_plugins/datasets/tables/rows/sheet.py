"""A table of judgements with its roles known: its cells as items, numbers and groupings."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from simbench import Array, Indices, SimbenchError
from simbench.tables import MARKUP, Table, folded, unwrapped
from simbench_plugins.datasets.tables import words
from simbench_plugins.datasets.tables.ids import BLANKS, UNKNOWN, Ids
from simbench_plugins.datasets.tables.options import JudgementOptions, toml
from simbench_plugins.datasets.tables.rows.layout import Layout
from simbench_plugins.datasets.tables.rows.loading import Rows
from simbench_plugins.datasets.tables.rows.profile import LABELLED, Profile, profiles

# A column with more distinct names than this was written by a program, such as time stamps.
MOST_TYPED = 20_000
CATCH = re.compile(r"(?i)catch([ _-]?trial)?|attention[ _-]?(check|trial)")
YES = re.compile(r"(?i)1(\.0)?|true|yes")
DROP_ADVICE = 'To leave such judgements out, set missing = "drop".'


@dataclass
class Sheet:
    """has_items: whether `ids` come from a table of items, or only from the judgements.
    incomplete, caught: the rows marked so far by `missing = "drop"`, and as catch trials.
    """

    rows: Rows
    layout: Layout
    options: JudgementOptions
    ids: Ids
    has_items: bool
    catches: dict[str, tuple[int, int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.table = self.rows.table
        self.incomplete = np.zeros(len(self.table), dtype=bool)
        self.caught = np.zeros(len(self.table), dtype=bool)

    @staticmethod
    def of_trials(rows: Rows, layout: Layout, options: JudgementOptions, ids: Ids | None) -> Sheet:
        """Without the rows of a log that show no item, such as instructions and fixation crosses."""
        rows = _without_marked_catches(rows, layout, ids)
        texts = [rows.table.text(column) for column in layout.shown]
        blank = [_each(own, lambda cell: cell in BLANKS or ("<" in cell and _is_prose(cell))) for own in texts]
        is_short = np.any(blank[:3], axis=0) if layout.kind != "labels" else np.all(blank, axis=0)
        known = ids or Ids.of_cells(cell for own in texts for cell in own[~is_short].unique().tolist())
        if is_short.any():
            unknown = np.all([_each(own, lambda cell: not known.knows(cell)) for own in texts], axis=0)
            others = is_short & unknown
            rows = _without_others(rows, others, options) if not others.all() else rows
            known = ids or Ids.of_cells([cell for own in texts for cell in own[~others].unique()])
        return Sheet(rows, layout, options, known, ids is not None)

    @property
    def left_out(self) -> np.ndarray:
        return self.incomplete | self.caught

    @cached_property
    def profiles(self) -> list[Profile]:
        return profiles(self.rows, self.ids)

    def profiles_of(self, columns: Sequence[int]) -> list[Profile]:
        return [self.profiles[column] for column in columns]

    @property
    def shown(self) -> list[Profile]:
        return self.profiles_of(self.layout.shown)

    @property
    def further(self) -> list[Profile]:
        """The file's own columns that have no role."""
        return self.profiles_of([column for column in self.layout.further if column != self.rows.file])

    def label(self, column: Profile) -> str:
        """A column as a spec writes it."""
        return toml(self.rows.label(column.place))

    def labels(self, columns: Sequence[Profile]) -> str:
        return toml(self.rows.labels([column.place for column in columns]))

    def grouping(self, *columns: Profile) -> str:
        """The line of a spec that makes these columns mere groupings."""
        return f"groups = {self.labels([*self.profiles_of(self.layout.columns('groups')), *columns])}"

    def lookup(self, column: int) -> Indices:
        """Each cell's item, or UNKNOWN."""
        texts = self.table.text(column)
        return self.ids.find(texts.categories.tolist()).take(texts.codes)

    def items(self, columns: Sequence[int], *, gaps: bool = False) -> Indices:
        """The items in these columns, rows × columns. With `gaps`, an empty cell is UNKNOWN and no fault."""
        items = np.stack([self.lookup(column) for column in columns]).T  # each column stays in one piece
        unknown = items == UNKNOWN
        if gaps and unknown.any():
            unknown &= ~np.column_stack([_each(self.table.text(column), BLANKS.__contains__) for column in columns])
        if not unknown.any():
            return items
        doubt, rows = self.doubt, unknown.any(axis=1)

        def cause(row: int) -> str:
            column = columns[unknown[row].argmax()]
            name, text = self.table.names[column], self.table.cell(row, column)
            if not text or not self.has_items:
                return f"{name} is {toml(text) + ', which names no item' if text else 'empty'}. {DROP_ADVICE}"
            advice = doubt or DROP_ADVICE
            if not doubt and (rows.all() or len(self.ids) < 3):
                advice = f"No judgement has all its items there: check {self.ids.origin}, `kind`, `columns` and `id`."
            return f"{self.ids.complaint(text)} {advice}"

        # Dropping cannot mend ids that are off by one: every other judgement would name the wrong items.
        self.lacking(rows, cause, droppable=not doubt)
        return items

    @cached_property
    def doubt(self) -> str:
        """Why the cells could name other items than they seem to, if they could."""
        if not self.has_items:
            return ""
        return self.ids.doubt(list(set().union(*(self.table.text(at).categories.tolist() for at in self.layout.shown))))

    def lacking(self, rows: np.ndarray, cause: Callable[[int], str], *, droppable: bool = True) -> None:
        """Mark incomplete rows to be dropped, if the spec allows it, and otherwise refuse them."""
        if self.options.missing != "drop" or not droppable or (rows | self.left_out).all():
            self.table.refuse(rows & ~self.caught, cause)
        self.incomplete |= rows

    def refuse(self, rows: np.ndarray, cause: Callable[[int], str]) -> None:
        """Refuse the marked rows that are not left out anyway."""
        self.table.refuse(rows & ~self.left_out, cause)

    def with_repeats(self, items: Indices) -> np.ndarray:
        """The rows that hold an item twice, as catch trials do. Where most do, the columns are wrong."""
        twice = np.zeros(len(items), dtype=bool)
        for first, second in combinations(items.T, 2):
            twice |= (first == second) & (second != UNKNOWN)
        twice &= ~self.incomplete
        if 2 * twice.sum() > (~self.incomplete).sum():
            self.table.refuse(
                twice,
                lambda row: (
                    f"an item appears twice in {self.labels(self.shown)}. Most rows are such, so they are no catch "
                    "trials: name the items' columns in `columns`, and a column of answers in `choice`."
                ),
            )
        return twice

    def leave_out_catches(self, rows: np.ndarray, asked: np.ndarray, failed: np.ndarray) -> None:
        """Mark catch trials. Those that were `asked` have a right answer, and count for their participant."""
        asked = rows & asked & ~self.incomplete
        self.caught |= rows
        if asked.any():
            people = np.asarray(self.groups.get("participant", np.full(len(rows), "")))[asked]
            tally = pd.Series(failed[asked]).groupby(people.astype(str)).agg(["size", "sum"])
            self.catches = {str(name): (int(size), int(wrong)) for name, size, wrong in tally.itertuples()}

    def numbers(self, column: int, *, negative: bool = False) -> Array:
        values = self.optional_numbers(column)
        self.lacking(np.isnan(values), lambda row: f"{self.table.describe(row, column)} {DROP_ADVICE}")
        if not negative:
            name = self.table.names[column]
            self.refuse(values < 0, lambda row: f"{name} is {self.table.cell(row, column)}, but cannot be negative.")
        return values

    def optional_numbers(self, column: int) -> Array:
        """A column's numbers, also in brackets, with a label, or as true and false; NaN where there is none."""
        table = self.table
        if any(_number_in(cell) != cell for cell in self.profiles[column].cells[:50]):
            texts = table.text(column)
            cells = pa.array(map(_number_in, texts.categories), pa.string()).take(texts.codes)
            table = replace(table, columns=[*table.columns[:column], cells, *table.columns[column + 1 :]])
        return table.numbers(column, missing=True)

    def names(self, column: int, *, required: bool = False) -> pd.Categorical:
        """A column of names. Those that differ only in letter case or spacing are one, spelled as it first appears."""
        texts = self.table.text(column)
        if required:
            self.lacking(np.asarray(texts == ""), lambda row: f"{self.table.names[column]} is empty. {DROP_ADVICE}")
        if len(texts.categories) > (MOST_TYPED if required or column not in self.layout.further else 200):
            return texts
        merged = pd.factorize(np.array([folded(text) for text in texts.categories.tolist()], dtype=object))[0]
        return pd.Categorical.from_codes(merged[texts.codes], texts.categories[np.unique(merged, return_index=True)[1]])

    @cached_property
    def groups(self) -> dict[str, Any]:
        """Every column without a role, and those of the participant and the trial under these names as well."""
        groups: dict[str, Any] = {}
        special = {role: column for role in ("participant", "trial") for column in self.layout.columns(role)}
        for column in [*special.values(), *self.layout.columns("groups"), *self.layout.further]:
            name = self.table.names[column]
            name = f"{name}_column" if name in ("participant", "trial") and special.get(name) != column else name
            values = self._whole(column)
            if values is None:
                values = self.names(column, required=special.get("participant") == column)
            groups.setdefault(name, values)
            groups |= {role: values for role, own in special.items() if own == column}
        return groups

    def _whole(self, column: int) -> Indices | None:
        """A million trial numbers are far cheaper as numbers than as names."""
        first = self.table.cell(0, column)
        if not first.isdigit():
            return None
        try:
            whole = self.table.columns[column].cast("int64")
        except ValueError:
            return None
        return None if whole.null_count or whole.to_numpy().min() < 0 else whole.to_numpy()

    def kept(self, values: Any) -> Any:
        """Per-row values, or a mapping to such, without the rows that are left out."""
        if isinstance(values, dict):
            return {name: self.kept(one) for name, one in values.items()}
        return values if values is None or not self.left_out.any() else values[~self.left_out]


def _each(texts: pd.Categorical, test: Callable[[str], object]) -> np.ndarray:
    passed = np.fromiter(map(bool, map(test, texts.categories.tolist())), bool)
    return passed[texts.codes] if passed.any() else np.zeros(len(texts), dtype=bool)


def _number_in(cell: str) -> str:
    cell = unwrapped(cell) if cell[:1] in ("[", "{") else cell
    return point[1] if (point := LABELLED.fullmatch(cell)) else {"true": "1", "false": "0"}.get(cell.lower(), cell)


def _is_prose(cell: str) -> bool:
    """HTML that shows a sentence, and not one item."""
    return bool(MARKUP.search(cell)) and "src" not in cell and len(unwrapped(cell).split()) > 2


def _without_marked_catches(rows: Rows, layout: Layout, ids: Ids | None) -> Rows:
    """Those that show an item twice stay for now, as they have a right answer."""
    marked, columns = np.zeros(len(rows.table), dtype=bool), profiles(rows, ids)
    for column in [columns[place] for place in layout.further if place != rows.file]:
        is_flag = bool(CATCH.fullmatch("_".join(words.words(column.name)).removeprefix("is_")))
        if is_flag or (column.distinct <= 10 and not column.is_numeric and not (ids and column.known > 0.5)):
            found = _each(rows.table.text(column.place), (YES if is_flag else CATCH).fullmatch)
            marked |= found & (2 * found.sum() < len(found))
    for first, second in combinations(map(rows.table.text, layout.shown), 2) if marked.any() else ():
        is_item = _each(first, ids.knows if ids else bool)
        marked &= ~(is_item & (np.asarray(first) == np.asarray(second)))
    return rows.without(marked, "catch trials left out, which are marked as such")


def _without_others(rows: Rows, others: np.ndarray, options: JudgementOptions) -> Rows:
    """A whole file of other rows may be one whose columns have other names, so that is not passed over by default."""
    table: Table = rows.table
    empty = sorted(set(table.origins[others].tolist()) - set(table.origins[~others].tolist())) if table.files else []
    if empty and options.missing != "drop":
        more = f" So it is with {len(empty) - 1} more files." * (len(empty) > 1)
        raise SimbenchError(
            f"{table.files[empty[0]]}: none of its rows holds a judgement in the columns that the other files use."
            f'{more} Leave it out by a pattern, or set missing = "drop".'
        )
    rows = rows.without(others, "other rows skipped, which show no item")
    return replace(rows, counts=rows.counts | {"files without a judgement": len(empty)}) if empty else rows
