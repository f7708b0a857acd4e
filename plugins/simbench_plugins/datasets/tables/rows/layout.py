"""Which column plays which role: as the spec says, else the header, else the cells, and only then the order."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from simbench import SimbenchError
from simbench_plugins.datasets.tables import words
from simbench_plugins.datasets.tables.options import ANSWERS, Column, JudgementOptions, as_list, toml
from simbench_plugins.datasets.tables.rows.candidates import item_columns, tallies
from simbench_plugins.datasets.tables.rows.loading import Rows
from simbench_plugins.datasets.tables.rows.profile import Profile

# Each kind's roles in their order, with the names by which a header claims them.
ROLES: dict[str, dict[str, Sequence[str]]] = {
    "triplets": {"anchor": words.ANCHOR, "near": words.NEAR, "far": words.FAR},
    "odd-one-out": {"first": (), "second": (), "odd": words.ODD},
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


def find_layout(rows: Rows, columns: Sequence[Profile], options: JudgementOptions) -> Layout:
    roles = _given(rows, options)
    taken = [column for role, own in roles.items() for column in own if role != "groups"]
    if len(set(taken)) < len(taken):
        twice = rows.table.names[max(taken, key=taken.count)]
        raise SimbenchError(f"{rows.table.path}: the spec gives the column {twice} two roles.")
    roles["groups"] = [column for column in roles.get("groups", ()) if column not in taken]
    free = [place for place in range(len(columns)) if place not in {*taken, *roles["groups"], *rows.parts}]
    finder = _Finder(rows, columns, options, Layout(options.kind, roles, free, set(roles)))
    finder.find_answer_column()
    finder.find_items()
    finder.find_groupings()
    finder.find_values()
    return finder.layout


def _given(rows: Rows, options: JudgementOptions) -> dict[str, list[int]]:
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


@dataclass
class _Finder:
    rows: Rows
    columns: Sequence[Profile]
    options: JudgementOptions
    layout: Layout

    @property
    def free(self) -> list[Profile]:
        """In the file's order, where a list's parts stand in its place."""
        places = sorted(self.layout.further, key=lambda place: (self.rows.source(place), place))
        return [self.columns[place] for place in places if place != self.rows.file]

    @property
    def open_roles(self) -> list[str]:
        return [role for role in self.layout.item_roles if not self.layout.roles.get(role)]

    def take(self, role: str, columns: Sequence[Profile], *, named: bool = False) -> None:
        if columns:
            self.layout.roles.setdefault(role, []).extend(column.place for column in columns)
            self.layout.further = [place for place in self.layout.further if place not in self.layout.roles[role]]
            self.layout.named |= {role} if named else set()

    def claim(self, role: str, names: Sequence[str], among: Sequence[Profile]) -> None:
        """Give a role that is still open to the column whose name fits it best."""
        fitting = [column for column in among if column.is_named(names) and column.place in self.layout.further]
        if fitting and not self.layout.roles.get(role):
            self.take(role, [min(fitting, key=lambda column: column.standing(names) or 0)], named=True)

    def find_answer_column(self) -> None:
        """A column beside the items shown that plainly holds the answer."""
        kind, layout = self.options.kind, self.layout
        if kind == "rankings":
            numeric = [column for column in self.free if column.is_numeric]
            if self.options.chosen is None:
                self.claim("chosen", words.N_CHOSEN, numeric)
            if not layout.is_answered:
                self.claim("ranks", ("rank",), numeric)
        if kind not in ANSWERS or layout.is_answered:
            return
        given, wanted = [self.columns[place] for place in layout.shown], len(self.open_roles)
        pool = [*given, *item_columns(self.free, wanted)] if wanted else given
        if kind == "triplets" and all(
            any(one.is_named(names) for one in pool) for names in (words.WINNER, words.LOSER)
        ):
            return
        verdicts = (*(words.NEAR if kind == "triplets" else words.ODD), "answer", "response", "selection", "pick")
        found = []
        for column in self.free:
            others = [*given, *item_columns([one for one in self.free if one is not column], wanted)]
            if len(others) < 3 or not column.distinct:
                continue
            is_last = all(self.rows.source(other.place) < column.place for other in others[:3])
            is_position = is_last and not given and column.is_named(verdicts[:-4]) and column.distinct <= 3
            if column.is_named(("choice",)) or (column.is_named(verdicts) and (column.repeats(others) or is_position)):
                found.append(column)
        if kind == "triplets" and any(one.is_named(words.FAR) for one in pool):
            found = [column for column in found if not column.is_named(words.NEAR)]
        if len(found) == 1 or any(column.is_named(("choice",)) for column in found):
            self.claim("choice", ("choice", *verdicts), found)

    def find_items(self) -> None:
        kind, layout = self.options.kind, self.layout
        if not self.open_roles or (kind == "rankings" and layout.columns("anchor") and layout.columns("similar")):
            return
        free = self.free
        if layout.is_answered:  # a choice refers to the items as they were shown
            as_shown = [column for column in free if not column.is_named(words.WINNER + words.LOSER + words.ODD)]
            free = as_shown if len(item_columns(as_shown, len(self.open_roles))) >= len(self.open_roles) else free
        is_open = kind == "rankings"
        pool = item_columns(free, len(self.open_roles) - is_open, every=is_open)
        if layout.is_answered and any(one.words & words.SIDES for one in pool):
            sorted_out = [one for one in pool if not one.is_named(words.NEAR + words.FAR)]
            pool = sorted_out if len(sorted_out) >= len(self.open_roles) - is_open else pool
        for role in self.open_roles:
            if role in ("similar", "dissimilar"):
                self.take(role, [one for one in pool if one.is_named(ROLES[kind][role], numbered=True)], named=True)
            else:
                self.claim(role, ROLES[kind][role], self.free if kind == "labels" and not pool else pool)
        pool = [column for column in pool if column.place in layout.further]
        if is_open:
            return self._find_ranked(pool)
        pool = self._without_repeats(pool)
        if kind == "triplets" and len(pool) == 1 and pool[0].words & words.ANSWER and self.open_roles == ["far"]:
            pool = []
        spare = [column for column in self.free if column not in pool and not column.is_bookkeeping]
        picked = [*pool, *sorted(spare, key=lambda column: column.is_numeric)][: len(self.open_roles)]
        picked = self._arranged(sorted(picked, key=self.free.index))
        for role, column in zip(self.open_roles, picked, strict=False):
            self.take(role, [column])
        if kind == "labels" and (parts := self.rows.parts.get(self.rows.source(layout.shown[0] if picked else -1))):
            self.take("item", [self.columns[part] for part in parts if part in layout.further])
        for role in self.open_roles:
            self._lacks(role)

    def _without_repeats(self, pool: list[Profile]) -> list[Profile]:
        """Pass over a column that only repeats the others, if enough are left. It is an answer, or a copy."""
        taken = [self.columns[place] for place in self.layout.shown]
        for column in sorted(pool, key=lambda column: (not column.words & words.ANSWER, -pool.index(column))):
            others = [other for other in pool if other is not column]
            if len(others) >= len(self.open_roles) and column.repeats([*taken, *others]):
                pool = others
        return pool

    def _arranged(self, picked: list[Profile]) -> list[Profile]:
        """Left before right, 1 before 2; the anchor before a pair of those, and a chosen item where its role is."""
        kind, names = self.options.kind, [column.name for column in picked]
        if kind == "triplets" and len(picked) == 3:
            series = words.in_series(names)
            sided = bool(series) and any(column.words & words.SIDES for column in picked)
            pairs = [at for at in range(3) if words.in_series(names[:at] + names[at + 1 :])]
            anchor = series.index(1) if series and sided else pairs[0] if len(pairs) == 1 and not series else 0
            return [picked[anchor], *self._arranged(picked[:anchor] + picked[anchor + 1 :])]
        if kind in ANSWERS and not self.layout.is_answered:
            answers = [column for column in picked if column.words & words.ANSWER]
            if (
                len(answers) == 1
                and len(picked) == (2 if kind == "triplets" else 3)
                and "near" not in self.layout.named
            ):
                others = [column for column in picked if column not in answers]
                return [*answers, *others] if kind == "triplets" else [*others, *answers]
            return picked
        series = words.in_series(names)
        return [picked[series.index(place)] for place in sorted(series)] if series else picked

    def _find_ranked(self, pool: list[Profile]) -> None:
        layout = self.layout
        if not layout.columns("anchor"):
            self.take("anchor", pool[:1] or self._lacks("anchor"))
            pool = pool[1:]
        for column in pool if not layout.columns("similar") or not layout.columns("dissimilar") else ():
            if not column.repeats([self.columns[place] for place in layout.shown]):
                self.take("similar", [column])
        ranked = sorted(layout.columns("similar"), key=lambda place: (self.rows.source(place), place))
        if not ranked:
            self._lacks("similar")
        if series := words.in_series([self.columns[place].name for place in ranked]):
            ranked = [place for _, place in sorted(zip(series, ranked, strict=True))]
        layout.roles["similar"] = ranked
        sources = list(dict.fromkeys(map(self.rows.source, ranked)))
        if 1 < len(sources) < len(ranked) and not layout.columns("dissimilar"):
            if len(sources) > 2:
                raise SimbenchError(
                    f"{self.rows.table.path}: say in `columns` which lists are `similar`, and which not."
                )
            layout.roles["similar"], layout.roles["dissimilar"] = (
                [place for place in ranked if self.rows.source(place) == source] for source in sources
            )

    def find_groupings(self) -> None:
        rows, layout = self.rows, self.layout
        named = [column for column in self.free if column.distinct and not column.has_fractions]
        if not isinstance(self.options.participant, list):
            self.claim("participant", words.PARTICIPANT, named)
        self.claim("trial", ("trial",), [column for column in named if column.distinct > 2 or column.is_numeric])
        if self.options.kind in ANSWERS:
            self.claim("weight", ("weight", "weights"), self.free)
        if rows.file in layout.further and not layout.columns("participant") and self.options.kind != "ratings":
            files = rows.table.text(rows.file).categories  # type: ignore[arg-type]
            self.take("participant", [self.columns[rows.file]] * all(map(PERSON_FILE.fullmatch, files)))  # type: ignore[index]

    def find_values(self) -> None:
        """The roles that hold no items."""
        kind, layout = self.options.kind, self.layout
        if kind == "votes" and (roles := [role for role in list(ROLES[kind])[3:] if not layout.columns(role)]):
            counted = tallies(self.free, [self.columns[place] for place in layout.shown]) if len(roles) == 3 else []
            counted = counted or self._plain(lambda column: column.is_numeric, roles, len(roles))
            for role, column in zip(roles, counted, strict=False):
                self.take(role, [column])
        elif kind == "ratings" and not layout.columns("value"):
            fitting = [column for column in self.free if column.is_named(words.VALUE) and column.distinct]
            exact = [column for column in fitting if (column.standing(words.VALUE) or 0) < 2]
            numeric = [column for column in fitting if column.is_numeric]
            if len(exact or numeric or fitting) > 1:
                self._ask(exact or numeric or fitting, "value")
            self.take("value", exact or numeric or fitting, named=True)
            self.take("value", [] if fitting else self._plain(lambda column: column.is_numeric, ["value"], 1))
        elif kind == "labels":
            self.claim("class", words.CLASS, self.free)
            self.claim("prototype", ("prototype",), self.free)
            self.take("class", [] if layout.columns("class") else self._plain(lambda column: True, ["class"], 1))

    def _plain(self, fits: Callable[[Profile], bool], roles: list[str], count: int) -> list[Profile]:
        """The first columns that nothing else explains; those after the items come first."""
        free = [column for column in self.free if not column.is_bookkeeping]
        last = max(map(self.rows.source, self.layout.shown))
        found = sorted(free, key=lambda column: (not fits(column), column.place < last))[:count]
        return found if len(found) == count else self._lacks(roles[len(found)])

    def _ask(self, columns: Sequence[Profile], role: str) -> None:
        first, second = self.rows.labels([column.place for column in columns])[:2]
        raise SimbenchError(
            f"{self.rows.table.path}: both {first} and {second} could be the {role}. Say which, as in "
            f"columns = {{ {role} = {toml(first)} }}."
        )

    def _lacks(self, role: str) -> list[Profile]:
        table, kind = self.rows.table, self.options.kind
        cells = table.header if self.rows.named else table.row(0)
        raise SimbenchError(
            f"{table.path}: {kind} need the columns {', '.join(ROLES[kind]).removesuffix(', prototype')}, but none is "
            f"left for {role} among: {', '.join(cells or ())[:200]}. Check `kind`, or name the columns in `columns`."
        )
