"""Answers as experiments log them: the items shown, and cells that point at one of them by id, position or key."""

import re
from collections.abc import Sequence

import numpy as np

from simbench import Indices, SimbenchError
from simbench.tables import Table, shown
from simbench_plugins.datasets.tables import words
from simbench_plugins.datasets.tables.ids import BLANKS, UNKNOWN
from simbench_plugins.datasets.tables.options import toml
from simbench_plugins.datasets.tables.rows.profile import Profile, plain
from simbench_plugins.datasets.tables.rows.shapes import entries
from simbench_plugins.datasets.tables.rows.sheet import DROP_ADVICE, Sheet

TRUE, FALSE = {"1", "true", "yes", "y", "t", "correct"}, {"0", "-1", "false", "no", "n", "f", "incorrect", "wrong"}
KEYBOARD = ("1234567890", "qwertyuiop", "asdfghjkl;", "zxcvbnm,./")
KEY_NAME = re.compile(r".|\d{1,3}|key.|digit\d|num(pad)?_?\d|space|enter|return|[lr](shift|ctrl|alt)|(arrow)?(up|down)")
BESIDE_A_SIDE = words.FILLER | words.OPTION | {"arrow", "button", "btn", "key", "side", "the", "choice", "resp", "box"}
SWAPPED = {"flip", "flipped", "swap", "swapped", "reversed", "mirrored", "switched"}


def chosen_places(sheet: Sheet, options: Indices) -> Indices:
    """For each row, the place of the option that `choice` names."""
    (column,) = sheet.profiles_of(sheet.layout.columns("choice"))
    texts = sheet.table.text(column.place)
    cells = texts.categories.tolist()
    empty = np.array([(cell in BLANKS and not sheet.ids.knows(cell)) or not plain(cell) for cell in cells])[texts.codes]
    sheet.lacking(empty, lambda row: f"{sheet.table.names[column.place]} is empty. {DROP_ADVICE}")
    places = named_places(sheet, column, cells, texts.codes[:, None], options)[:, 0]
    names = sheet.profiles_of(sheet.layout.options)
    if sheet.layout.kind == "triplets" and column.is_named((*words.FAR, *words.ODD, "different")):
        places = 1 - places
    _refuse_second_answer(sheet, column, names, places)
    return places


def named_places(sheet: Sheet, column: Profile, cells: list[str], codes: Indices, options: Indices) -> Indices:
    """The place among each row's options that its cells name, by the one way of naming that fits them all.

    codes: rows × entries, into `cells`, with -1 where a row has fewer.
    """
    given, held = sheet.options, codes >= 0
    readings = {}
    if given.keys is None and given.first_position is None:
        readings["an id"] = _by_id(np.append(sheet.ids.find(cells), UNKNOWN), codes, options)
    if not readings or _unread(sheet, readings["an id"], held) or len(cells) < 3 * options.shape[1] + 5:
        plains = [plain(cell) for cell in cells]
        sides = [side(cell) for cell in cells]
        for how, way in _ways(sheet, column, set(plains) - {plain(blank) for blank in BLANKS} - {""}).items():
            meant = [way.get(text, way.get(word, UNKNOWN)) for text, word in zip(plains, sides, strict=True)]
            if not readings or max(meant, default=UNKNOWN) != UNKNOWN:
                readings[how] = np.append(meant, UNKNOWN).astype(np.int32)[codes]
    unread = {how: _unread(sheet, places, held) for how, places in readings.items()}
    best = min(readings, key=unread.__getitem__)
    wrong = (readings[best] == UNKNOWN) & held

    def cause(row: int) -> str:
        start = f'the choice "{cells[codes[row, wrong[row].argmax()]][:60]}"'
        if given.keys is not None:
            return f"{start} is none of the `keys`. To leave such rows out, name it in `unless`."
        advice = keys_advice(sheet, column) if column.levels(options.shape[1]) and column.known < 0.5 else ""
        return f"{start} is neither one of the items to choose from nor the position of one. {advice}".strip()

    sheet.refuse(wrong.any(axis=1), cause)
    for how, places in readings.items():
        if (
            given.first_position is None
            and not unread[how]
            and (sheet.kept(places) != sheet.kept(readings[best])).any()
        ):
            raise SimbenchError(
                f"{sheet.table.path}: {sheet.table.names[column.place]} could be {best} or {how}. "
                "For positions, set first_position = 0 or 1; or list in `keys` what it holds for each option."
            )
    return readings[best]


def _by_id(items: Indices, codes: Indices, options: Indices) -> Indices:
    """The first place among its row's options of each cell's item."""
    places = np.full(codes.shape, UNKNOWN, dtype=np.int32)
    if (items != UNKNOWN).any():
        named = items[codes]
        for place in reversed(range(options.shape[1])):
            places[(named == options[:, [place]]) & (named != UNKNOWN)] = place
    return places


def _unread(sheet: Sheet, places: Indices, held: np.ndarray) -> int:
    return int((((places == UNKNOWN) & held).any(axis=1) & ~sheet.left_out).sum())


def _ways(sheet: Sheet, column: Profile, values: set[str]) -> dict[str, dict[str, int]]:
    options, keys = sheet.profiles_of(sheet.layout.options), sheet.options.keys
    if keys is not None:
        way = {plain(shown(key)): place for place, key in enumerate(keys)}
        if len(way) != len(options):
            raise SimbenchError(f"`keys` must list {len(options)} different keys, for {sheet.labels(options)}.")
        return {"a key": way}
    about = words.option_asked(column.name, [option.name for option in options])
    if values <= TRUE | FALSE and (about is not None or column.words & (words.VERDICT | words.TALLY)):
        if about is None or len(options) > 2:
            advice = keys_advice(sheet, column) if len(options) == 2 else "Give `counts` a column for each option."
            raise SimbenchError(f"{sheet.table.path}: {sheet.label(column)} says yes or no, not which item. {advice}")
        return {"a yes or no": dict.fromkeys(TRUE, about) | dict.fromkeys(FALSE, 1 - about)}
    if column.is_numeric and (about is not None or column.words & words.TALLY):
        raise SimbenchError(
            f"{sheet.table.path}: {sheet.label(column)} seems to hold votes, and not a choice. Name such columns in "
            "`counts`. If it is a choice, list in `keys` what it holds for each option."
        )
    return position_ways(sheet, options)


def position_ways(sheet: Sheet, options: Sequence[Profile]) -> dict[str, dict[str, int]]:
    """The ways to write a position, each as a map from its texts to places among the options."""
    n, first = len(options), sheet.options.first_position
    starts = {f"a position from {start}": start for start in (1, 0) if first in (None, start)}
    if sheet.layout.kind == "triplets" and first != 0:
        starts["a position that counts the anchor"] = 2
    ways = {how: [str(start + at) for at in range(n)] for how, start in starts.items()}
    names = [option.name for option in options]
    if all(names) and not any(map(str.isdigit, names)):
        ways["a column's name"] = [plain(name) for name in names]
        ways["that name"] = [plain(name.rpartition(".")[2]) for name in names]
        ways["its key"] = [Table.key(name) for name in names]
    ways["the choice among ordinals"] = ["1st", "2nd", "3rd"][:n]
    for series in words.SERIES[:-1]:
        own = list(series[::2] if n == 2 and len(series) == 3 else series[:n])
        holders = [[place for place, option in enumerate(options) if word in option.words] for word in own]
        if all(len(places) == 1 for places in holders):  # the header knows best where left is
            own = [word for _, word in sorted(zip(holders, own, strict=True))]
        elif own[0] == "l" and "right" in options[0].words:
            own.reverse()
        ways["/".join(own)] = own
    return {how: {text: place for place, text in enumerate(texts)} for how, texts in ways.items() if len(texts) == n}


def side(text: str) -> str:
    """The word that says where, in an answer such as `ArrowLeft` or `Sound B`."""
    own = [word for word in words.words(re.sub("(?i)^arrow", "arrow ", plain(text))) if word not in BESIDE_A_SIDE]
    return own[0] if len(own) == 1 and own[0] in words.PLACES and not text.startswith("-") else ""


def is_key(text: str) -> bool:
    return bool(KEY_NAME.fullmatch(text))


def clicks_in(text: str, sheet: Sheet, width: int) -> list[str]:
    """What a cell lists, also as in 3142, CADB or 3-1-4-2."""
    if not sheet.ids.knows(text) and text not in {column.name for column in sheet.shown}:
        letters = text.isalpha() and len(set(text)) == len(text) and {*text.lower()} <= {*"abcdefgh"[:width]}
        if (text.isdigit() or letters) and 1 < len(text) <= width < 10:
            return list(text)
        if re.fullmatch(r"(\d\d?|[a-hA-H])([-_/](\d\d?|[a-hA-H]))+", text):
            return re.split("[-_/]", text)
        return entries(text, sheet.ids, spaced=True)
    return entries(text, sheet.ids)


def keys_advice(sheet: Sheet, column: Profile) -> str:
    """Say how to read a column of keys, with the likeliest order first and what each order means."""
    options = sheet.profiles_of(sheet.layout.options)
    keys = sorted(column.levels(len(options)), key=_across)
    if len(keys) == 2 and {*keys} <= TRUE | FALSE and (keys != ["0", "1"] or column.words & words.VERDICT):
        keys.sort(key=lambda key: key not in TRUE)
    elif len(keys) == 3 and {len(set(key)) for key in keys} == {2} and len(set("".join(keys))) == 3:
        keys.sort(key=sorted, reverse=True)  # "bc" is the pair that leaves out the first
    elif "right" in options[0].words:
        keys.reverse()
    keys += ["..."] * (len(options) - len(keys))
    meaning = " and ".join(
        f"{toml(key)} means {sheet.rows.title(option.place)}" for key, option in zip(keys, options, strict=True)
    )
    return f"If {meaning}, set choice = {sheet.label(column)} and keys = {toml(keys)}; if not, reorder the keys."


def _across(key: str) -> tuple[float, str]:
    """How far to the right a key lies, whether it is given by its letter or its code."""
    letter = chr(int(key)).lower() if key.isdecimal() and 48 <= int(key) <= 122 else key.removeprefix("key")
    rows = [row.index(letter) + 0.3 * height for height, row in enumerate(KEYBOARD) if letter in [*row]]
    return (float(key) if re.fullmatch(r"-?\d", key) else rows[0] if rows else 0.0), key


def refuse_chosen_pair(sheet: Sheet, column: Profile) -> None:
    """Asked for the odd one out, people may have picked the two that belong together."""
    options = sheet.profiles_of(sheet.layout.options)
    if sheet.layout.kind != "odd-one-out" or not column.repeats(options):
        return
    for other in sheet.further:
        is_partner = other is not column and words.in_series([column.name, other.name])
        if is_partner and other.repeats(options) and not other.repeats([column]):
            raise SimbenchError(
                f"{sheet.table.path}: {sheet.labels([column, other])} seem to name the two items that belong together, "
                "and `choice` must name the odd one. Add a column with the third item, and name that in `choice`."
            )


def _refuse_second_answer(sheet: Sheet, column: Profile, options: Sequence[Profile], places: Indices) -> None:
    """A choice must not reorder columns that give the answer already, nor miss that the sides were swapped."""
    label, is_id = sheet.label(column), column.repeats(options)
    expected = 2 if sheet.layout.kind == "odd-one-out" else 0
    is_outcome = options[expected].is_named(words.WINNER)
    is_doubtful = options[expected].is_named(words.NEAR) and "choice" not in sheet.layout.given and not is_id
    if (is_outcome or is_doubtful) and (sheet.kept(places) != expected).any():
        advice = f" If it chooses between those two, set choice = {label}." if is_doubtful else " Drop `choice`."
        raise SimbenchError(
            f"{sheet.table.path}: {sheet.labels(options)} give the answer, and {label} would change it."
            + advice
            + f" If it only says where an item was shown, set {sheet.grouping(column)}." * is_doubtful
        )
    if is_id and "choice" in sheet.layout.given and column.words & words.SIDES and not column.words & words.ANSWER:
        raise SimbenchError(f"{sheet.table.path}: {label} says where an item was shown, and not which was chosen.")
    refuse_chosen_pair(sheet, column)
    for other in sheet.further if not is_id and not options[0].words & words.SIDES else ():
        if other.words & SWAPPED and other.distinct == 2:
            raise SimbenchError(
                f"{sheet.table.path}: column {sheet.label(other)} may say that the options were shown in another "
                f"order than {sheet.labels(options)}. If {label} refers to the columns' order all the same, set "
                f"{sheet.grouping(other)}. If not, put the options in the order shown first."
            )
