"""Which column of a table of judgements plays which role."""

import re
from dataclasses import dataclass

from simbench import SimbenchError
from simbench.judgements import Table
from simbench_plugins.datasets.tables.ids import UNKNOWN, Ids
from simbench_plugins.datasets.tables.options import ANSWERS, Column, JudgementOptions, index_or_name

ANCHOR = r"anchor|reference|ref|query|seed|head|target|probe"
NEAR = r"near|nearer|similar|more_similar|positive|pos|closer|winner"
FAR = r"far|farther|dissimilar|less_similar|negative|neg|further|loser"
COUNT = r".*(votes?|count).*"
# Each kind's roles in their order, with the names by which a header claims them. "" claims nothing.
ROLES = {
    "triplets": {"anchor": ANCHOR, "near": NEAR, "far": FAR},
    "odd-one-out": {"first": "", "second": "", "odd": r"odd|odd_?one|odd_?one_?out|outlier|oddball"},
    "votes": {
        "first": "",
        "second": "",
        "third": "",
        "first_votes": COUNT,
        "second_votes": COUNT,
        "third_votes": COUNT,
    },
    "rankings": {"anchor": ANCHOR, "similar": rf"({NEAR})s?_?\d*", "dissimilar": rf"({FAR})s?_?\d*"},
    "ratings": {"first": "", "second": "", "value": r"value|rating|score|(dis)?similarity|distance|response"},
    "labels": {
        "item": r"item|id|file",
        "class": r"class|cluster|label|category|folder",
        "prototype": r"(is_)?prototype",
    },
}
# These roles take any number of columns, or none.
OPEN = ("similar", "dissimilar", "prototype")
PARTICIPANT = r"participant|subject|subj|rater|listener|user|worker|judge|annotator|respondent|observer|person"
GROUPING = (
    r"trial|session|block|fold|split|condition|question|time|timestamp|date|rt|row|index|id|no|nr|#|unnamed:_0"
    r"|(response|submission)_?id|(start|end|recorded)_?(date|time)|duration.*"
)


@dataclass(frozen=True)
class Layout:
    """roles: the columns of each role, `choice`, `weight` and `participant` among them.
    groups: the columns that are known to only group the judgements.
    further: the columns that nothing accounts for.
    """

    roles: dict[str, list[int]]
    groups: list[int]
    further: list[int]


def fits(pattern: str, name: str) -> bool:
    """Whether a column's name is one of these words, perhaps as in `anchor_id` or `trialNumber`."""
    return bool(
        pattern and re.fullmatch(rf"((item|clip|is)_)?({pattern})(_?(id|item|items|no|nr|num|number|index))?", name)
    )


def with_header(table: Table, options: JudgementOptions, ids: Ids) -> Table:
    """Take the first row as the header, if it is one. A first judgement must not be lost as a header or a title."""
    if table.title and (first := next(filter(None, table.title), "")) and ids.knows(first):
        raise SimbenchError(f'{table.path}: the line that starts with "{first}" has too few columns for a judgement.')
    if table.header is not None or options.header is False:
        return table
    if options.header or _is_header(table, options, ids):
        return table.headed(ragged=options.kind == "rankings")
    return table


def _is_header(table: Table, options: JudgementOptions, ids: Ids) -> bool:
    cells, below = table.row(0), table.take(slice(1, 200))
    if any(isinstance(column, str) for given in _given(options).values() for column in given):
        return True
    words = "|".join(filter(None, [*ROLES[options.kind].values(), PARTICIPANT, GROUPING, "choice|weight|left|right"]))
    alone = [cell not in below.text(column).categories for column, cell in enumerate(cells)]
    known = ids.find(cells) != UNKNOWN
    worded = [fits(words, Table.key(cell)) and not item for cell, item in zip(cells, known, strict=True)]
    if any(word and once for word, once in zip(worded, alone, strict=True)) and (all(alone) or known.any()):
        return table.starts_with_header()
    if cells == ["", *map(str, range(len(cells) - 1))]:  # pandas' own names for its index and columns
        return True
    return not known.any() and all(alone) and table.starts_with_header()


def find_layout(table: Table, options: JudgementOptions) -> Layout:
    """The spec's word comes first, then the header's names, then the columns' order."""
    roles = {role: [table.index(index_or_name(one)) for one in given] for role, given in _given(options).items()}
    taken = [column for columns in roles.values() for column in columns]
    if len(set(taken)) < len(taken):
        raise SimbenchError(
            f"{table.path}: the spec gives the column {table.names[max(taken, key=taken.count)]} two roles."
        )
    free = [column for column in range(len(table.columns)) if column not in taken]
    groups = roles.pop("groups", [])

    def claim(pattern: str, most: int | None = 1) -> list[int]:
        found = [column for column in free if fits(pattern, table.names[column])][:most]
        free[:] = [column for column in free if column not in found]
        return found

    patterns = ROLES[options.kind]
    extras = {"participant": PARTICIPANT} | (
        {"choice": "choice", "weight": "weights?"} if options.kind in ANSWERS else {}
    )
    for role, pattern in extras.items():
        roles[role] = roles.get(role) or claim(pattern)
    if table.header and not table.header[0] and 0 in free and len(free) > 2:
        free.remove(0)  # the row numbers that pandas and R write
    if options.kind == "labels":
        roles["item"] = roles.get("item") or claim(patterns["item"])
    groups += claim(f"{GROUPING}|{PARTICIPANT}", None)
    if options.kind in ANSWERS and not (
        roles["choice"] or options.columns or any(fits(FAR, name) for name in table.names)
    ):
        # After all three items shown, a column named `odd` or `winner` is the choice.
        roles["choice"] = [column for column in free[3:4] if fits(patterns.get("odd", NEAR), table.names[column])]
        free[:] = [column for column in free if column not in roles["choice"]]
    for role, pattern in patterns.items():
        roles[role] = roles.get(role) or claim(pattern, None if role in OPEN else 1)
    for role in patterns:
        if not roles[role] and role not in OPEN:
            roles[role] = claim(".*")
            if not roles[role]:
                raise SimbenchError(
                    f"{table.path}: {options.kind} need the columns {', '.join(patterns).removesuffix(', prototype')}, "
                    f"but none is left for {role} among: {', '.join(table.header or table.row(0))[:200]}. "
                    "Check `kind`, or name the columns in `columns`."
                )
    if options.kind == "rankings" and options.columns is None and not roles["dissimilar"]:
        roles["similar"] = sorted(roles["similar"] + claim(".*", None))
    return Layout(roles, groups, free)


def _given(options: JudgementOptions) -> dict[str, list[Column]]:
    """The columns that the spec names, by role."""
    order, columns = list(ROLES[options.kind]), options.columns or {}
    if isinstance(columns, list):
        if options.kind in ("rankings", "labels"):
            columns = {order[0]: columns[0], order[1]: columns[1:]}
        elif options.kind == "ratings" and len(columns) > len(order):
            columns = {"first": columns[0], "second": columns[1], "value": columns[2:]}
        elif len(columns) == len(order):
            columns = dict(zip(order, columns, strict=True))
        else:
            raise SimbenchError(f"`columns` must list {len(order)} columns for {options.kind}: {', '.join(order)}.")
    for role, given in columns.items():
        if role not in order:
            raise SimbenchError(f'columns: {options.kind} have no role "{role}". They have: {", ".join(order)}.')
        if isinstance(given, list) and len(given) > 1 and role not in ("similar", "dissimilar", "class", "value"):
            raise SimbenchError(f"columns: {role} takes one column.")
    named = {role: getattr(options, role) for role in ("choice", "weight", "participant", "groups")} | columns
    return {role: given if isinstance(given, list) else [given] for role, given in named.items() if given}
