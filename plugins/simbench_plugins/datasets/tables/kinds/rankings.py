"""Rankings: in the columns' order, by clicks or ranks beside the options shown, or with a row for each option."""

import numpy as np
import pandas as pd

from simbench import Array, Constraints, Indices, SimbenchError, judgements, require_memory
from simbench_plugins.datasets.tables import words
from simbench_plugins.datasets.tables.ids import UNKNOWN
from simbench_plugins.datasets.tables.rows.choices import clicks_in, named_places
from simbench_plugins.datasets.tables.rows.sheet import DROP_ADVICE, Sheet
from simbench_plugins.datasets.tables.rows.unanswered import refuse_unanswered


def read_rankings(sheet: Sheet) -> Constraints:
    layout = sheet.layout
    anchors, options = sheet.items(layout.columns("anchor")), sheet.items(layout.options, gaps=True)
    if options.shape[1] == 1:
        return _by_row(sheet, anchors[:, 0], options[:, 0])
    refuse_unanswered(sheet)
    twice, held = sheet.with_repeats(np.hstack([anchors, options])), options != UNKNOWN
    ranks = np.where(held, _ranks(sheet, options), np.nan)
    best, worst = np.fmin.reduce(ranks, axis=1), np.fmax.reduce(ranks, axis=1)
    sheet.lacking(~(best < worst), lambda row: f"a ranking needs a nearer and a farther item. {DROP_ADVICE}")
    copies = options == anchors
    sheet.leave_out_catches(twice, asked=copies.any(axis=1), failed=~(copies & (ranks == best[:, None])).any(axis=1))
    groups = sheet.groups
    return judgements.rankings(
        sheet.kept(anchors), sheet.kept(options), groups=sheet.kept(groups), ranks=sheet.kept(ranks)
    )


def _ranks(sheet: Sheet, options: Indices) -> Array:
    """Each option's rank, from 0. Those that were not ranked share the last."""
    layout, last = sheet.layout, options.shape[1]
    if layout.columns("ranks"):
        if len(layout.columns("ranks")) != last:
            raise SimbenchError(f"`ranks` must give {last} ranks, for {sheet.labels(sheet.shown[1:])}.")
        given, are_ranks = _lowest_first(sheet, layout.columns("ranks"))
        # Where ranks start from 1, a 0 that recurs in a row marks the options that were not picked.
        unpicked = (given < 0) | ((given == 0) & ((given == 0).sum(axis=1) > 1).any())
        given = np.where(np.isnan(given) | (unpicked & are_ranks), np.inf, given)
        ranks = (given[:, None, :] < given[:, :, None]).sum(axis=2).astype(float)
    elif layout.is_answered:
        ranks = _by_clicks(sheet, options)
    elif layout.columns("dissimilar"):
        return np.broadcast_to(np.arange(last) >= len(layout.columns("similar")), options.shape).astype(float)
    else:
        ranks = np.cumsum(options != UNKNOWN, axis=1) - 1.0
    chosen = sheet.numbers(*layout.columns("chosen"))[:, None] if layout.columns("chosen") else sheet.options.chosen
    if chosen is None:
        return ranks
    for flag in [column for column in sheet.further if column.is_named(words.IS_RANKED)]:
        ranks = np.where((sheet.numbers(flag.place)[:, None] == 0) & (ranks < chosen), 0, ranks)
    return np.minimum(ranks, chosen)


def _lowest_first(sheet: Sheet, columns: list[int]) -> tuple[Array, bool]:
    """The values that `ranks` names, lowest for the nearest; and whether they are ranks, not ratings or marks."""
    given, higher = np.column_stack([sheet.optional_numbers(column) for column in columns]), sheet.options.higher
    named = sheet.profiles[columns[0]].words
    if higher is None and not named & {"rank", "ranks", "ranking"}:
        if named & words.GRADED:
            raise SimbenchError(
                f"{sheet.table.path}: {sheet.labels(sheet.profiles_of(columns))} may hold ratings, and not ranks. Say "
                'what a higher value means: set higher = "similar" or "different".'
            )
        if named & words.ANSWER and np.isin(given[~np.isnan(given)], (0, 1)).all():  # 1 marks those that were chosen
            higher = "similar"
    return -given if higher == "similar" else given, higher is None


def _by_clicks(sheet: Sheet, options: Indices) -> Array:
    columns, width = sheet.profiles_of(sheet.layout.columns("order", "choice")), options.shape[1]
    is_rank = columns[0].words & {"rank", "ranks"} and sheet.options.first_position is None
    cells: dict[str, int] = {}
    parts = []
    for column in columns:
        texts = sheet.table.text(column.place)
        lists = [clicks_in(text, sheet, width) for text in texts.categories.tolist()]
        longest = max(map(len, lists))
        require_memory(8.0 * len(texts) * longest * width, str(sheet.table.path), "Is one of its lists far too long?")
        padded = [[cells.setdefault(one, len(cells)) for one in own] + [-1] * (longest - len(own)) for own in lists]
        parts.append(np.array(padded, dtype=int)[texts.codes])
    codes = np.hstack(parts)
    if is_rank and all(map(str.isdigit, cells)) and not columns[0].repeats(sheet.shown) and codes.shape[1] == width:
        raise SimbenchError(
            f"{sheet.table.path}: if {sheet.labels(columns)} holds each option's rank, name it in `ranks`, and not in "
            "`order`. If it lists positions in the order picked, set first_position = 0 or 1."
        )
    sheet.lacking((codes < 0).all(axis=1), lambda row: f"no option was picked. {DROP_ADVICE}")
    places = named_places(sheet, columns[0], list(cells), codes, options)
    ranks, turn = np.full(options.shape, float(width)), np.cumsum(places != UNKNOWN, axis=1) - 1
    row, click = np.nonzero(places != UNKNOWN)
    ranks[row, places[row, click]] = turn[row, click]
    is_plain = ~sheet.with_repeats(options)
    sheet.refuse(((ranks < width).sum(axis=1) < turn[:, -1] + 1) & is_plain, lambda row: "an option is picked twice.")
    sheet.refuse(((ranks < width) & (options == UNKNOWN)).any(axis=1), lambda row: "an empty option is picked.")
    # The worst of a best and a worst comes after those that were not picked.
    is_last = np.repeat([column.is_named(words.FAR) for column in columns], [part.shape[1] for part in parts])[click]
    ranks[row[is_last], places[row, click][is_last]] = width + 1
    return ranks


def _by_row(sheet: Sheet, anchors: Indices, items: Indices) -> Constraints:
    """The rows of one participant, trial and anchor are one ranking."""
    columns = sheet.layout.columns("ranks", "order")
    if len(columns) != 1:
        raise SimbenchError(
            f"{sheet.table.path}: a ranking needs several items after its anchor. If each row holds one item, name "
            "the column of its rank in `ranks`."
        )
    given = _lowest_first(sheet, columns)[0][:, 0]
    sheet.lacking(items == UNKNOWN, lambda row: f"the row names no item to rank. {DROP_ADVICE}")
    sheet.leave_out_catches(sheet.with_repeats(np.column_stack([anchors, items])), items < -1, items < -1)
    groups = sheet.groups
    keys = [groups[name] for name in ("participant", "trial", "file") if name in groups]
    ranking = pd.MultiIndex.from_arrays([np.where(sheet.left_out, -1, anchors), *keys]).factorize()[0]
    advice = "Name the columns that tell rankings apart in `trial` and `participant`."
    sheet.refuse(pd.MultiIndex.from_arrays([ranking, items]).duplicated(), lambda row: f"ranked twice. {advice}")
    if "trial" not in groups:
        tied = pd.MultiIndex.from_arrays([ranking, given]).duplicated() & ~np.isnan(given)
        sheet.refuse(tied, lambda row: f"its anchor has this rank twice. {advice}")
    _, first, ranking = np.unique(sheet.kept(ranking), return_index=True, return_inverse=True)
    by_ranking = pd.Series(np.nan_to_num(sheet.kept(given), nan=np.inf)).groupby(ranking)
    place, rank = by_ranking.cumcount().to_numpy(), by_ranking.rank(method="min").to_numpy() - 1
    chosen = sheet.layout.columns("chosen")
    most = sheet.kept(sheet.optional_numbers(*chosen)) if chosen else sheet.options.chosen or np.inf
    require_memory(16.0 * len(first) * (place.max() + 1), str(sheet.table.path), advice)
    options, ranks = np.full((len(first), place.max() + 1), UNKNOWN), np.zeros((len(first), place.max() + 1))
    options[ranking, place], ranks[ranking, place] = sheet.kept(items), np.fmin(rank, most)
    own = {name: values[first] for name, values in sheet.kept(groups).items()}
    return judgements.rankings(sheet.kept(anchors)[first], options, groups=own, ranks=ranks)
