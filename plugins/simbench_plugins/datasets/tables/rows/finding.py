"""Which column plays which role: as the spec says, else the header, else the cells, and only then the order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from simbench import SimbenchError
from simbench_plugins.datasets.tables import words
from simbench_plugins.datasets.tables.options import ANSWERS, JudgementOptions, toml
from simbench_plugins.datasets.tables.rows.candidates import is_stranger, item_columns, tallies
from simbench_plugins.datasets.tables.rows.layout import PERSON_FILE, ROLES, Layout, given_roles
from simbench_plugins.datasets.tables.rows.loading import Rows
from simbench_plugins.datasets.tables.rows.profile import Profile


def find_layout(rows: Rows, columns: Sequence[Profile], options: JudgementOptions) -> Layout:
    roles = given_roles(rows, options)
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
        named = words.NEAR + words.FAR if kind == "triplets" else words.ODD + words.MOST_DIFFERENT
        verdicts = (*named, "answer", "response", "selection", "pick")
        found = []
        for column in self.free:
            others = [*given, *item_columns([one for one in self.free if one is not column], wanted)]
            if len(others) < 3 or not column.distinct:
                continue
            is_last = all(self.rows.source(other.place) < column.place for other in others[:3])
            is_position = is_last and not given and column.is_named(verdicts[:-4]) and column.distinct <= 3
            if column.is_named(("choice",)) or (column.is_named(verdicts) and (column.repeats(others) or is_position)):
                found.append(column)
        for own, other in ((words.NEAR, words.FAR), (words.FAR, words.NEAR)) if kind == "triplets" else ():
            if any(one.is_named(other) for one in pool):
                found = [column for column in found if not column.is_named(own)]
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
        pool = [column for column in pool if not is_stranger(column, pool)]
        if self._are_picked_from(pool):
            layout.roles["order"] = [*layout.roles.pop("similar"), *layout.roles.pop("dissimilar", ())]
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

    def _are_picked_from(self, options: list[Profile]) -> bool:
        """Whether the columns that were named as ranked are only a best, and perhaps a worst, among these."""
        layout = self.layout
        best, worst = ([self.columns[place] for place in layout.columns(role)] for role in ("similar", "dissimilar"))
        if layout.is_answered or "similar" in layout.given or len(best) != 1 or len(worst) > 1 or len(options) < 3:
            return False
        return all(one.repeats(options) for one in best + worst) and all(one.is_named(words.FAR) for one in worst)

    def find_groupings(self) -> None:
        rows, layout = self.rows, self.layout
        named = [column for column in self.free if column.distinct and not (column.has_fractions or column.is_verdict)]
        if not isinstance(self.options.participant, list):
            self.claim("participant", words.PARTICIPANT, named)
        self.claim("trial", ("trial",), [column for column in named if column.distinct > 2 or column.is_numeric])
        if self.options.kind in ANSWERS:
            self.claim("weight", ("weight", "weights"), self.free)
        if rows.file in layout.further and not layout.columns("participant") and self.options.kind != "ratings":
            files = rows.table.text(rows.file).categories
            self.take("participant", [self.columns[rows.file]] * all(map(PERSON_FILE.fullmatch, files)))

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
        free.sort(key=lambda column: self.options.kind == "ratings" and bool(column.words & words.SPREAD))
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
