"""Classes of items: given once, or by each participant of a sorting task."""

import numpy as np
import pandas as pd

from simbench import Constraints, Indices, SimbenchError, judgements
from simbench.tables import folded
from simbench_plugins.datasets.tables import words
from simbench_plugins.datasets.tables.ids import UNKNOWN
from simbench_plugins.datasets.tables.rows.shapes import PERSON
from simbench_plugins.datasets.tables.rows.sheet import Sheet

MARKS = {"1": True, "true": True, "yes": True, "x": True, "0": False, "false": False, "no": False, "": False}


def read_labels(sheet: Sheet) -> Constraints:
    layout = sheet.layout
    listed, groups = sheet.items(layout.shown, gaps=len(layout.shown) > 1), sheet.groups
    levels = []
    for place, column in enumerate(layout.columns("class")):
        names = sheet.names(column, required=not place)
        paths = pd.Series(names.categories).map(folded).str.strip("/\\").str.split(r"\s*[/\\>]\s*", n=50, expand=True)
        levels += [pd.factorize(parts)[0][names.codes] for _, parts in paths.items()]
    classes = np.column_stack(levels)
    _refuse_other_classes(sheet, levels[0])
    people = pd.factorize(groups["participant"])[0] if "participant" in groups else np.zeros(len(listed), dtype=int)
    rows, places = np.nonzero((listed != UNKNOWN) & ~sheet.left_out[:, None])
    items = listed[rows, places]
    again = pd.MultiIndex.from_arrays([people[rows], items]).duplicated()
    who = ', or "file" for a file each' * (sheet.rows.file is not None)
    sheet.refuse(
        np.isin(np.arange(len(listed)), rows[again]),
        lambda row: (
            f'item "{sheet.ids.names[items[again.argmax()]]}" already has a class. If several people gave classes, '
            f"name their column in `participant`{who}."
        ),
    )
    prototypes = None
    for column in layout.columns("prototype"):
        marks = [MARKS.get(text.lower()) for text in sheet.table.text(column)]
        prototypes = sheet.lookup(column)[rows] == items if None in marks else np.array(marks)[rows]
        cluster = np.unique(np.column_stack([people, classes]), axis=0, return_inverse=True)[1].ravel()
        marked = np.bincount(cluster[rows], prototypes, len(cluster))
        sheet.refuse(marked[cluster] != 1, lambda row: "its class needs exactly one prototype.")
    return judgements.labels(
        classes[rows],
        items,
        prototypes=prototypes,
        groups={name: values[rows] for name, values in groups.items()},
        within="participant" if "participant" in groups else None,
        sample=sheet.options.sample or judgements.LABEL_SAMPLE,
        seed=sheet.options.seed,
    )


def _refuse_other_classes(sheet: Sheet, classes: Indices) -> None:
    """A further column of classes may be a finer level, or another person's sorting."""
    layout, own = sheet.layout, sheet.profiles_of(sheet.layout.columns("class"))
    if len(own) > 1 and all(PERSON.fullmatch(column.name) for column in own):
        raise SimbenchError(
            f"{sheet.table.path}: in `columns`, {sheet.labels(own)} are the levels of one hierarchy. If each is one "
            f"person's sorting, set participant = {sheet.labels(own)} in its place. If not, rename them."
        )
    if "class" in layout.given:
        return
    recurring = [column for column in sheet.further if 1 < column.distinct < len(column.sample)]
    recurring = [column for column in recurring if not column.is_bookkeeping and not column.has_fractions]
    for column in recurring:
        values = sheet.names(column.place).codes.astype(int)
        if classes.max() < values.max() == len(np.unique(values * len(values) + classes)) - 1:
            levels = [one.place + 1 for one in [*sheet.shown, *own, column]]
            raise SimbenchError(
                f"{sheet.table.path}: column {column.place + 1} divides the classes further. If it holds subclasses, "
                f"set columns = {levels}. If not, set columns = {levels[:-1]}. If each column is one person's "
                f"sorting, set participant = {sheet.labels([*own, *recurring])}."
            )
    each_once = len(sheet.table.text(layout.shown[0]).categories) == len(sheet.table)
    siblings = [column for column in recurring if "class" not in layout.named or column.words & set(words.CLASS)]
    if siblings and each_once and not layout.columns("participant"):
        raise SimbenchError(
            f"{sheet.table.path}: several columns could hold the classes. If each is one person's sorting, set "
            f"participant = {sheet.labels([*own, *siblings])}. If only one counts, name it as in "
            f"columns = {sheet.labels([*sheet.shown, *own])}."
        )
    is_fine = 2 * own[0].distinct > len(own[0].sample)
    if siblings and "class" not in layout.named and (own[0].is_steady or is_fine or own[0].place < layout.shown[0]):
        raise SimbenchError(
            f"{sheet.table.path}: both {sheet.label(own[0])} and {sheet.label(siblings[0])} could hold the classes. "
            "Name the item's and the class's column in `columns`."
        )
