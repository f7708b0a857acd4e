"""Ratings of pairs: one in each row, or one for each participant."""

import numpy as np
import pandas as pd

from simbench import Array, Constraints, Indices, SimbenchError, judgements
from simbench_plugins.datasets.tables import words
from simbench_plugins.datasets.tables.options import toml
from simbench_plugins.datasets.tables.rows.layout import PERSON_FILE
from simbench_plugins.datasets.tables.rows.sheet import Sheet

MISSING_CODES = (-9999, -999, -99, -9, 99, 999, 9999)
QUESTIONS = {"question", "scale", "dimension", "attribute", "measure", "variable", "criterion"}


def read_ratings(sheet: Sheet) -> Constraints:
    options, columns = sheet.options, sheet.layout.columns("value")
    assert options.higher is not None
    pairs = sheet.items(sheet.layout.shown)
    twice = sheet.with_repeats(pairs)
    if len(columns) > 1:
        # One column per participant, who may have left pairs out.
        sheet.leave_out_catches(twice, asked=np.zeros_like(twice), failed=twice)
        groups = sheet.groups
        cells = sheet.kept(np.column_stack([sheet.optional_numbers(column) for column in columns]))
        rows, who = np.nonzero(~np.isnan(cells))
        pairs, values = sheet.kept(pairs)[rows], cells[rows, who]
        groups = {name: each[rows] for name, each in sheet.kept(groups).items()}
        groups["participant"] = np.array(sheet.table.names)[columns][who]
    else:
        values = sheet.numbers(*columns, negative=True)
        _refuse_other_values(sheet, pairs, values)
        if not sheet.layout.columns("participant"):
            _find_participant(sheet, pairs)
        groups = sheet.groups
        _refuse_other_questions(sheet, pairs)
        sheet.leave_out_catches(
            twice, asked=twice, failed=_below_median(sheet, values, twice) if twice.any() else twice
        )
        pairs, values, groups = map(sheet.kept, (pairs, values, groups))
    _refuse_codes(sheet, values)
    within = "participant" if "participant" in groups else None
    return judgements.ratings(
        pairs, values, higher=options.higher, groups=groups, within=within, sample=options.sample, seed=options.seed
    )


def _refuse_codes(sheet: Sheet, values: Array) -> None:
    """Statistics programs write a number far off the scale where an answer is missing."""
    is_code = np.isin(values, MISSING_CODES)
    if is_code.any() and len(rest := values[~is_code]) >= 20:
        code = values[is_code][0]
        if (code < 0 <= rest.min()) or abs(code) > 9 * np.abs(rest).max():
            raise SimbenchError(
                f"{sheet.table.path}: the rating {code:g} seems to stand for a missing one, as the others run from "
                f"{rest.min():g} to {rest.max():g}. Empty those cells, or leave their rows out with `unless`."
            )


def _refuse_other_questions(sheet: Sheet, pairs: Indices) -> None:
    """Ratings of one pair on several scales must not be averaged as repeats."""
    for column in sheet.further:
        if column.words & QUESTIONS and not column.is_numeric and 1 < column.distinct <= 20:
            asked = pd.DataFrame(np.sort(pairs)).assign(who=sheet.groups.get("participant", 0))
            with_scale = asked.assign(scale=sheet.table.text(column.place))
            if asked.duplicated().sum() > with_scale.duplicated().sum():
                raise SimbenchError(
                    f"{sheet.table.path}: a pair is rated once for each {sheet.label(column)}. Keep one, as in "
                    f"where = {{ {sheet.label(column)} = {toml(column.cells[0])} }}. To average them, set "
                    f"{sheet.grouping(column)}."
                )


def _below_median(sheet: Sheet, values: Array, twice: np.ndarray) -> np.ndarray:
    """Which rows are rated less alike than their participant's median pair of two items."""
    alike = values if sheet.options.higher == "similar" else -values
    people = np.asarray(sheet.groups.get("participant", np.zeros(len(values))))
    medians = pd.Series(np.where(twice | sheet.incomplete, np.nan, alike)).groupby(people).transform("median")
    return np.asarray(alike < medians.to_numpy())


def _refuse_other_values(sheet: Sheet, pairs: Indices, values: Array) -> None:
    """Further columns of numbers may be other people's ratings; or the rating, if only its place picked another."""
    if "value" in sheet.layout.given:
        return
    value, shown = sheet.profiles_of(sheet.layout.columns("value")), sheet.shown
    others = [one for one in sheet.further if one.is_numeric and one.distinct > 1 and not one.is_bookkeeping]
    others = [one for one in others if not one.words & words.SPREAD]
    alike = [one for one in others if np.nanmin(values) <= np.nanmedian(one.numbers) <= np.nanmax(values)]
    is_named = "value" in sheet.layout.named
    alike = [column for column in alike if not is_named or column.words & set(words.VALUE)]
    if alike and not sheet.layout.columns("participant") and len(np.unique(pairs, axis=0)) == len(pairs):
        means = [column for column in [*value, *alike] if column.words & words.SUMMARY]
        numbers = [column.place + 1 for column in [*shown, *value, *alike] if column not in means]
        alone = [column.place + 1 for column in [*shown, (means or value)[0]]]
        raise SimbenchError(
            f"{sheet.table.path}: several columns may be the ratings of one participant each. If they are, set "
            f"columns = {numbers}. If only column {alone[2]} counts, set columns = {alone}."
        )
    is_order = value[0].counts_up or value[0].is_steady
    rivals = [column for column in others if not (column.counts_up or column.is_steady) and (column.name or is_order)]
    if rivals and not is_named:
        likely = max(
            [*value, *rivals], key=lambda one: (bool(one.words & set(words.VALUE)), one != value[0] and is_order)
        )
        raise SimbenchError(
            f"{sheet.table.path}: both {sheet.label(value[0])} and {sheet.label(rivals[0])} could hold the ratings. "
            f"Say which, as in columns = {sheet.labels([*shown, likely])}."
        )


def _find_participant(sheet: Sheet, pairs: Indices) -> None:
    """People use a scale differently, so their ratings must not be pooled by accident."""
    suspects = [column for column in sheet.further if not column.is_bookkeeping and not column.has_fractions]
    suspects = [column for column in suspects if not (column.is_numeric and column.words & words.SPREAD)]
    names = [column for column in sheet.further if column.words & {"name", "initials"} or column.words == {"id"}]
    names += [column for column in sheet.further if column.words == {"response", "id"}]
    suspects = [column for column in dict.fromkeys([*names, *suspects]) if not column.repeats(sheet.shown)]
    if sheet.rows.file in sheet.layout.further:
        (file,) = sheet.profiles_of([sheet.rows.file])
        recur = len(np.unique(np.sort(pairs), axis=0)) < len(pairs)
        suspects += [file] * (recur or all(map(PERSON_FILE.fullmatch, file.cells)))
    for column in suspects:
        if 1 < len(sheet.table.text(column.place).categories) <= len(sheet.table) / 2:
            raise SimbenchError(
                f"{sheet.table.path}: column {sheet.label(column)} may say who gave each rating. If it does, set "
                f"participant = {sheet.label(column)}. To pool the ratings, set {sheet.grouping(column)}."
            )
    for column in names:
        if column.words == {"name"} and column.filled.all() and len(sheet.table.text(column.place).categories) == 1:
            sheet.layout.further.remove(column.place)
            sheet.layout.roles["participant"] = [column.place]
            return
