"""Refusals of tables whose answer may stand in a column without a role. The order shown must never pass for it."""

from collections.abc import Sequence

import numpy as np

from simbench import SimbenchError
from simbench.tables import folded
from simbench_plugins.datasets.tables import words
from simbench_plugins.datasets.tables.options import toml
from simbench_plugins.datasets.tables.rows.candidates import tallies
from simbench_plugins.datasets.tables.rows.choices import (
    FALSE,
    TRUE,
    clicks_in,
    is_key,
    keys_advice,
    position_ways,
    refuse_chosen_pair,
    side,
)
from simbench_plugins.datasets.tables.rows.profile import Profile, plain
from simbench_plugins.datasets.tables.rows.sheet import Sheet


def refuse_unanswered(sheet: Sheet) -> None:
    layout = sheet.layout
    options = sheet.profiles_of(layout.options)
    if layout.is_answered:
        return _refuse_rest_of_answer(sheet)
    if any(option.is_named(words.WINNER + words.LOSER, numbered=True) for option in options):
        return
    is_shown = any(option.words & (words.SIDES | words.OPTION) for option in options)
    by_role = isinstance(sheet.options.columns, dict) and layout.item_roles[-1] in layout.given and not is_shown
    verdicts = words.NEAR + words.FAR + words.ODD
    is_settled = by_role or any(option.is_named(verdicts, numbered=True) for option in options[-2:])
    suspects = [column for column in sheet.further if column.distinct and not column.is_named(words.IS_RANKED)]
    suspects = [one for one in suspects if not one.is_bookkeeping or (not is_settled and _holds_sides(sheet, one))]
    suspects.sort(
        key=lambda column: (bool(column.words & words.VERDICT), not column.words & words.ANSWER, _is_rare(column))
    )
    if is_settled:
        _refuse_contradiction(sheet, suspects, options)
        return
    _refuse_tallies(sheet, suspects, options)
    for column in suspects:
        refuse_chosen_pair(sheet, column)
        if advice := _as_order(sheet, column, options) or _as_choice(sheet, column, options, is_shown):
            _refuse(sheet, [column], advice)
    if not layout.given & {*layout.item_roles} and (is_shown and (suspects or options[0].words & words.SIDES)):
        which = "`order`" if layout.kind == "rankings" else "`choice`"
        meaning = "the last is always the odd one" if layout.kind == "odd-one-out" else "they run from near to far"
        raise SimbenchError(
            f"{sheet.table.path}: {sheet.labels(options)} are named like the order shown, and no column gives the "
            f"answer. Name that column in {which}. If {meaning}, set columns = {sheet.labels(sheet.shown)}."
        )


def _is_rare(column: Profile) -> bool:
    """As are the answers of a practice loop, which some programs log in a column of their own."""
    return bool(column.filled.mean() < 0.5)


def _siblings(sheet: Sheet, columns: list[Profile]) -> list[Profile]:
    """The further columns whose names go on from these, as `second_choice` does from `first_choice`."""
    names = [column.name for column in columns]
    return [other for other in sheet.further if other not in columns and words.in_series([*names, other.name])]


def _refuse_rest_of_answer(sheet: Sheet) -> None:
    """The columns that are named as the answer may hold only the first pick, or only the practice trials'."""
    picks = sheet.profiles_of(sheet.layout.columns("order", "choice"))
    if picks and sheet.layout.kind == "rankings" and (later := _siblings(sheet, picks)):
        _refuse(sheet, later, f"If it is, set order = {sheet.labels([*picks, *later])}.")
    for other in sheet.further if len(picks) == 1 and _is_rare(picks[0]) else ():
        is_alike = set(other.levels(3)) == set(picks[0].levels(3)) != set()
        if is_alike and not _is_rare(other) and not (other.filled & picks[0].filled).any():
            role = "order" if sheet.layout.columns("order") else "choice"
            rare = f"{sheet.label(picks[0])} is empty in most rows."
            _refuse(sheet, [other], f"{rare} For those, set {role} = {sheet.label(other)}.")


def _refuse(sheet: Sheet, columns: Sequence[Profile], advice: str) -> None:
    several = len(columns) > 1
    subject = f"the columns {sheet.labels(columns)} look" if several else f"column {sheet.label(columns[0])} looks"
    raise SimbenchError(
        f"{sheet.table.path}: {subject} like the choice among the items shown. {advice} "
        f"If {'they only group' if several else 'it only groups'} the judgements, set {sheet.grouping(*columns)}."
    )


def _refuse_contradiction(sheet: Sheet, suspects: list[Profile], options: list[Profile]) -> None:
    """Names such as near and far may say what was expected. Then another column says what people answered."""
    expected = options[-1 if sheet.layout.kind == "odd-one-out" else 0]
    counted = tallies(suspects, options)
    if counted and (counted[options.index(expected)].numbers < np.max([one.numbers for one in counted], axis=0)).any():
        _refuse_tallies(sheet, counted, options)
    as_shown = [column for column in suspects if not column.words & words.ANSWER and column.repeats(options)]
    for column in suspects if sheet.layout.kind != "rankings" else ():
        values = set(column.levels(2))
        is_verdict = column.words & words.VERDICT and values & FALSE
        is_flag = column.words & (words.ANSWER | {"y", "label"}) and values & FALSE - {"0"}
        if column.words & words.ANSWER and column.repeats(options) and not column.repeats([expected]):
            _refuse(sheet, [column], f"If it is, set choice = {sheet.label(column)}.")
        if (is_verdict or is_flag) and values <= TRUE | FALSE and not as_shown and len(options) == 2:
            _refuse(sheet, [column], keys_advice(sheet, column))


def _refuse_tallies(sheet: Sheet, suspects: list[Profile], options: list[Profile]) -> None:
    """Votes or ranks, with one column for each option."""
    numeric = [column for column in suspects if column.is_numeric and not column.counts_up]
    numeric = [column for column in numeric if not np.isnan(column.numbers).all()]
    found = tallies(numeric, options)
    for start in range(0 if found else len(numeric) - len(options) + 1):
        run = numeric[start : start + len(options)]
        total = np.nansum([column.numbers for column in run], axis=0)
        small = all(not column.has_fractions and np.nanmax(column.numbers) < 1000 for column in run)
        alike = bool(words.in_series([column.name for column in run]))
        alike = alike or (not run[0].name and run[-1].place - run[0].place < len(run))
        small = small or bool(run[0].words & words.GRADED)
        if not any(column.is_steady for column in run) and (
            (small and alike) or total.max() - total.min() < 0.03 * total.max()
        ):
            found = found or run
    if not found or any(np.nanmin(column.numbers) < 0 for column in found):
        return
    if sheet.layout.kind == "rankings":
        given = sheet.labels(found)
        advice = f"If each holds its option's rank, set ranks = {given}. If they hold the clicks, set order = {given}."
        if found[0].words & {"click", "clicks", "clicked", "picks"}:
            advice = f"If they hold the clicks, set order = {given}."
        if found[0].words & words.GRADED:
            advice = f'If each rates its option, set ranks = {given}, and higher = "similar" or "different".'
    elif any(column.words & {"dist", "distance", "rank", "dissimilarity"} for column in found):
        return
    else:
        advice = f"If they hold the votes for {sheet.labels(options)}, set counts = {sheet.labels(found)}."
    _refuse(sheet, found, advice)


def _as_order(sheet: Sheet, column: Profile, options: list[Profile]) -> str:
    """Advice, if a column could say in which order the options were picked."""
    if sheet.layout.kind != "rankings":
        return ""
    label = sheet.label(column)
    if column.repeats(options):
        later = [other for other in sheet.further if other.place >= column.place and other.repeats(options)]
        return f"If it is, set order = {sheet.labels(later) if len(later) > 1 else label}."
    lists = [clicks_in(text, sheet, len(options)) for text in list(column.frequencies)[:100]]
    if column.is_numeric and not column.has_fractions:  # as in 3142
        lists = [list(text) for text in column.frequencies if len(set(text)) == len(text) > 1]
        lists = lists if len(lists) == column.distinct else []
    ways = position_ways(sheet, options).values()
    known = [all(any(plain(one) in way for way in ways) or sheet.ids.knows(one) for one in own) for own in lists]
    keyed = [all(map(is_key, map(plain, own))) for own in lists]
    if any(len(own) > 1 for own in lists) and max(np.mean(known), np.mean(keyed)) > 0.8:
        numbers = all(one.isdigit() for own in lists for one in own)
        ranks = f" If it lists each option's rank, set ranks = {label}." * numbers
        return f"If it lists the options in the order picked, set order = {label}.{ranks}"
    if column.words & (words.ANSWER | {"order"}):
        later = _siblings(sheet, [column])
        return f"If it is, set order = {sheet.labels([column, *later]) if later else label}."
    if column.words & {"n", "k", "top", "num"} and column.levels(len(options)) and column.is_numeric:
        return f"If it says how many of them were ranked, set chosen = {toml(sheet.table.names[column.place])}."
    return ""


def _as_choice(sheet: Sheet, column: Profile, options: list[Profile], is_shown: bool) -> str:
    """Advice, if a column could say which option was chosen."""
    label, values = sheet.label(column), column.levels(len(options))
    if column.repeats(options):
        expected = options[-1 if sheet.layout.kind == "odd-one-out" else 0]
        return "" if column.repeats([expected]) and not is_shown else f"If it is, set choice = {label}."
    about = words.option_asked(column.name, [option.name for option in options])
    is_share = column.has_fractions and np.nanmin(column.numbers) >= 0 and np.nanmax(column.numbers) <= 1
    if len(options) == 2 and (is_share or (column.is_numeric and column.words & words.TALLY - {"n", "count"})):
        if about is None and not is_share and not column.has_fractions and not is_shown:
            return f"If it is, give `counts` a column for each option. If it says how often, set weight = {label}."
        first, second = options if about != 1 else options[::-1]
        turned = f" If it is that for {sheet.label(second)}, swap those two in `columns` as well." * (about is None)
        return f"If it is the share of votes for {sheet.label(first)}, set counts = [{label}].{turned}"
    if column.is_numeric and column.words & words.GRADED - {"score"} and column.distinct > len(options):
        return "If its values lean towards one option, add a column with that option, and name it in `choice`."
    is_named = bool(column.words & words.ANSWER or (column.words & words.VERDICT and column.distinct > 1))
    is_named = is_named or column.is_named(words.NEAR + words.FAR) or (about is not None and column.distinct <= 3)
    # Whatever the language, an answer has a value for each option, and changes from row to row.
    is_shown = is_shown or (bool(column.name) and len(values) == len(options) and _alternates(column))
    places = position_ways(sheet, options).values()
    is_position = bool(values) and any(all(value in way or side(value) in way for value in values) for way in places)
    looks = is_position or (values and all(is_key(value) or value in TRUE | FALSE for value in values))
    if len(values) == 1 and not (is_named or (is_position and not column.is_numeric and len(values[0]) > 1)):
        return ""
    if not (is_named or ((looks or (is_shown and values)) and not _follows_participant(sheet, column))):
        return ""
    # Participants 1, 2 and 3 look like positions too, but in a long file further ones follow.
    if not is_named and len(sheet.table.text(column.place).categories) > len(options) + 5:
        return ""
    if values and not (is_position and not {*values} <= TRUE | FALSE) and not (about is not None and looks):
        return keys_advice(sheet, column)
    return f"If it is, set choice = {label}."


def _alternates(column: Profile) -> bool:
    """Whether its values change often, and not by a rule such as taking turns."""
    codes = column.texts.codes
    in_turn = any((codes[step:] == codes[:-step]).all() for step in (2, 3, 4, 6))
    return len(codes) > 10 and not column.is_steady and not in_turn


def _holds_sides(sheet: Sheet, column: Profile) -> bool:
    """Whether a column named like bookkeeping has the cells of an answer all the same."""
    values = set(column.levels(3))
    is_answer = {side(value) for value in values} <= words.SIDES | {"middle"} or "correct" in values
    return len(values) > 1 and is_answer and _alternates(column) and not _follows_participant(sheet, column)


def _follows_participant(sheet: Sheet, column: Profile) -> bool:
    """Whether each person has one value throughout, as with a group that they were assigned to."""
    for person in sheet.profiles_of(sheet.layout.columns("participant")):
        pairs = {(who, folded(cell)) for who, cell in zip(person.texts.codes, column.texts, strict=True)}
        return len(pairs) == len(person.cells) <= len(person.sample) / 5
    return False
