"""The roles that columns play in each kind of judgement, and those that a spec gives them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from simbench import SimbenchError
from simbench_plugins.datasets.tables import words
from simbench_plugins.datasets.tables.options import Column, JudgementOptions, as_list
from simbench_plugins.datasets.tables.rows.loading import Rows

NEAR, FAR = words.NEAR + words.EXPECTED, words.FAR + words.UNEXPECTED
# Each kind's roles in their order, with the names by which a header claims them.
ROLES: dict[str, dict[str, Sequence[str]]] = {
    "triplets": {"anchor": words.ANCHOR, "near": NEAR, "far": FAR},
    "odd-one-out": {"first": (), "second": (), "odd": (*words.ODD, *words.MOST_DIFFERENT, *words.UNEXPECTED)},
    "votes": dict.fromkeys(("first", "second", "third", "first_votes", "second_votes", "third_votes"), ()),
    "rankings": {"anchor": words.ANCHOR, "similar": words.NEAR, "dissimilar": words.FAR},
    "ratings": {"first": (), "second": (), "value": words.VALUE},
    "labels": {"item": words.ITEM, "class": words.CLASS, "prototype": ("prototype",)},
}
ITEM_ROLES = {"triplets": 3, "odd-one-out": 3, "votes": 3, "rankings": 3, "ratings": 2, "labels": 1}
SEVERAL = ("similar", "dissimilar", "class", "value", "item")
ANSWER_ROLES = ("choice", "counts", "order", "ranks")
PERSON_FILE = re.compile(rf"(.*[/_ -])?(s|p|pp|vp|{'|'.join(words.PARTICIPANT)})[ ._-]?\d+([/_ -].*)?", re.IGNORECASE)


@dataclass
class Layout:
    """roles: the columns of each role, among them those of the options such as `choice` and `groups`.
    further: the columns that nothing accounts for.
    given: the roles that the spec names. `named`: those that the header does.
    """

    kind: str
    roles: dict[str, list[int]]
    further: list[int]
    given: set[str] = field(default_factory=set)
    named: set[str] = field(default_factory=set)

    def columns(self, *roles: str) -> list[int]:
        return [column for role in roles for column in self.roles.get(role, ())]

    @property
    def item_roles(self) -> list[str]:
        return list(ROLES[self.kind])[: ITEM_ROLES[self.kind]]

    @property
    def shown(self) -> list[int]:
        """The columns of items."""
        return self.columns(*self.item_roles)

    @property
    def options(self) -> list[int]:
        """The columns of the items to choose from."""
        return self.shown[self.kind in ("triplets", "rankings") :]

    @property
    def is_answered(self) -> bool:
        """Whether columns beside the items give the answer."""
        return bool(self.columns(*ANSWER_ROLES))


def given_roles(rows: Rows, options: JudgementOptions) -> dict[str, list[int]]:
    """The columns that the spec names, by role. A column of lists stands for its parts."""

    def places(given: Column | list[Column] | None) -> list[int]:
        return [part for column in map(rows.index, as_list(given)) for part in rows.parts.get(column, [column])]

    kind, order = options.kind, list(ROLES[options.kind])
    roles = (
        {role: places(given) for role, given in options.columns.items()} if isinstance(options.columns, dict) else {}
    )
    if isinstance(options.columns, list):
        listed, each = places(options.columns), [places(column) for column in options.columns]
        if kind == "labels" or (kind == "rankings" and len(each) == 3 and len(listed) > 3):
            roles = dict(zip(order, [each[0], listed[len(each[0]) :]] if kind == "labels" else each, strict=False))
        elif kind == "rankings":
            roles = {"anchor": listed[:1], "similar": listed[1:]}
        elif kind == "ratings" and len(listed) >= 2:
            roles = {"first": listed[:1], "second": listed[1:2], "value": listed[2:]}
        elif len(listed) == len(order):
            roles = {role: [column] for role, column in zip(order, listed, strict=True)}
        else:
            raise SimbenchError(
                f"`columns` must give {len(order)} columns for {kind}, not {len(listed)}: {', '.join(order)}."
                + " Quadruplets, which compare two pairs, are not supported." * (len(listed) == 4)
            )
    for role, given in roles.items():
        if role not in order:
            raise SimbenchError(f'columns: {kind} have no role "{role}". They have: {", ".join(order)}.')
        if len(given) > 1 and role not in SEVERAL:
            raise SimbenchError(f"columns: {role} takes one column.")
    roles |= {role: places(getattr(options, role)) for role in (*ANSWER_ROLES, "weight", "trial", "groups")}
    if isinstance(options.participant, list):
        roles["value"] = places(options.participant)
    elif options.participant == "file" and "file" not in rows.table.names:
        raise SimbenchError(f'{rows.table.path}: participant = "file" needs a folder, a pattern or a list of files.')
    else:
        roles["participant"] = places(options.participant)
    roles["chosen"] = places(options.chosen) if isinstance(options.chosen, str) else []
    return {role: given for role, given in roles.items() if given}
