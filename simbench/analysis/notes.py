"""What a reader should know beside the scores, in plain words. The terminal and the page both say it."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from simbench.analysis.results import Results
from simbench.analysis.scores import final
from simbench.data.rows import ANSWER, ANSWER_GROUPINGS

# Under any other grouping, such as participant, a question on both sides is somebody else's answer and not a leak.
OWN_GROUPINGS = {"constraint", "triple", "pair", "item", ANSWER, *ANSWER_GROUPINGS}
HARMLESS, MOSTLY_NEW = 0.05, 0.1  # the shares of test rows that may repeat a question, or an item, from training
MEMORY = "A flexible learner can score well from memory, even on meaningless features"


@dataclass(frozen=True)
class Reach:
    """How a sampling splits, what its scores can and cannot show, and whether memory alone would raise them.

    tests: in a few words, what it tests on.
    tests_features: no learner can know the test items, so a score above chance is due to the features.
    """

    design: str
    tests: str
    meaning: str
    leaks: bool = False
    tests_features: bool = False


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: list[str]) -> str:
    """The first few names, fewer if they are long, and a count of the rest."""
    shown = next((count for count in (4, 3, 2) if len("".join(names[:count])) < 70), 1)
    if len(names) > shown + 1:
        names = [*names[:shown], f"{len(names) - shown} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _share(value: float) -> str:
    return "under 1%" if value < 0.01 else "over 99%" if 0.99 < value < 1 else f"{value:.0%}"


def reach(results: Results, sampling: str) -> Reach:
    """Read a sampling's audit, which comes from its folds' rows alone."""
    own = results.cube.sel(sampling=sampling)
    answers, triples, pairs, items = (
        float(own[f"shared_{part}"].mean()) for part in ("answers", "triples", "pairs", "items")
    )
    grouping, repeats = own["grouping"].item(), len(np.unique(own["repeat"].dropna("fold")))
    design = counted(int(own["repeat"].count()), "fold")
    design += "" if grouping == "item" and items else f" by {grouping}"
    design += f", from {repeats} passes" if repeats > 1 else ""
    rows = "ratings" if own["rows"] == "rated pairs" else "constraints"
    if own["train_size"].max() == 0:
        meaning = "Everything is tested and nothing is trained on, so only algorithms that learn nothing apply."
        return Reach("1 fold", "all judgements", meaning, tests_features=True)
    if not items:
        meaning = "No test item occurs in training, so the scores show how models do on new items."
        return Reach(design, "new items", meaning, tests_features=True)
    seen = f"{_share(items)} of the test {rows} have an item that training has seen"
    if own["known_items"].max() == 0 and items >= MOSTLY_NEW:
        meaning = f"Each test question has a new item, but {seen}. The scores show how new items relate to known ones."
        return Reach(design, "new items among known ones", meaning)
    is_own = OWN_GROUPINGS.issuperset(grouping.split("+"))
    if cause := _leak(own["rows"].item(), answers, triples if is_own else 0, pairs if is_own else 0):
        return Reach(design, "what training has partly seen", cause, leaks=True)
    if items < MOSTLY_NEW:
        meaning = f"Only {seen}, so the scores show how models do on mostly new items."
        return Reach(design, "mostly new items", meaning, tests_features=True)
    asked, repeated = ("pair", pairs) if rows == "ratings" else ("triple", triples)
    if not is_own:
        tests = f"new {'people' if grouping == 'participant' else f'values of {grouping}'}, known items"
        opening = f"No {grouping} is on both sides"
    elif repeated:
        tests, opening = "mostly new questions, known items", f"Only {_share(repeated)} repeat a {asked} from training"
    else:
        tests, opening = "new questions, known items", f"No test {asked} occurs in training"
    shows = f"The scores show how models do on {tests}; they cannot show how they do on new items."
    return Reach(design, tests, f"{opening}, and {seen}. {shows}")


def _leak(rows: str, answers: float, triples: float, pairs: float) -> str:
    """Why memory alone would raise the scores, if it would."""
    advice = "Use the sampler `groups` without `by`, or `items`."
    if pairs and rows == "derived constraints":
        return (
            f"The constraints are derived from pair values or labels, and {_share(pairs)} of the test constraints "
            f"compare a pair that training has seen. {MEMORY}. Hold items out, with the sampler `items`."
        )
    if pairs >= HARMLESS and rows == "rated pairs":
        return f"{_share(pairs)} of the test ratings are of a pair that is rated in training too. {MEMORY}. {advice}"
    if triples >= HARMLESS:
        return (
            f"{_share(triples)} of the test constraints are about the same three items as a training constraint. "
            f"{MEMORY}, so the scores cannot show how models do on new questions or new items."
        )
    if answers >= HARMLESS:
        return f"For {_share(answers)} of the test rows, training has a part of the same answer. {MEMORY}. {advice}"
    return ""


def failures(cube: xr.Dataset) -> list[tuple[str, str]]:
    """Each distinct error with where it happened, the most frequent first."""
    cells = _cells(cube["error"], cube["error"].values != "")
    groups = sorted(cells.groupby("value", sort=False), key=lambda group: -len(group[1]))
    return [(str(error), _where(rows, "cell")) for error, rows in groups]


def cautions(cube: xr.Dataset, metric: str) -> list[str]:
    """Tuning candidates that raised, twins, fits that did not converge, and folds with no score and no error."""
    cells = _cells(cube["left_out"], cube["left_out"].values != "")
    notes = [f"Left out of tuning in {_where(rows, 'fit')}: {why}" for why, rows in cells.groupby("value")][:5]
    if twins := json.loads(cube.attrs["data_summary"]).get("items that are twins of an earlier one"):
        notes.append(f"Twins: {twins:,} of the items repeat another's stimulus or features, and count as that item.")
    if len(cells := _cells(cube["converged"], cube["converged"].values == 0)):
        notes.append(f"Not converged: {_where(cells, 'fit')}. Their scores count, but may not be the optimum's.")
    table = final(cube, metric).query("failed == 0 and applicable and scored < folds").drop_duplicates("sampling")
    notes += [
        f"Under {sampling}, {folds - scored} of the {folds} folds have nothing that counts, so no score."
        for sampling, scored, folds in table[["sampling", "scored", "folds"]].to_numpy()
    ]
    return notes


def _cells(array: xr.DataArray, mask: np.ndarray) -> pd.DataFrame:
    places = {str(name): array[name].values[at] for name, at in zip(array.dims, np.nonzero(mask), strict=True)}
    return pd.DataFrame(places | {"value": array.values[mask]})


def _where(cells: pd.DataFrame, noun: str) -> str:
    algorithms, samplings, sizes = (
        listed([str(label) for label in sorted(set(cells[name]))]) for name in ("algorithm", "sampling", "size")
    )
    return f"{counted(len(cells), noun)} of {algorithms} (sampling {samplings}; size {sizes})"
