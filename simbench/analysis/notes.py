"""What a reader should know beside the scores, in plain words. The terminal and the page both say it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from simbench.analysis.results import Results
from simbench.analysis.scores import final

# Under any other grouping, such as participant, a triple on both sides is another person's answer and not a leak.
OWN_GROUPINGS = ("constraint", "triple", "ranking", "odd_one_out")


@dataclass(frozen=True)
class Reach:
    """How a sampling splits, what its scores can and cannot show, and whether memory alone would raise them."""

    design: str
    meaning: str
    leaks: bool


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
    """Read a sampling's audit."""
    own = results.cube.sel(sampling=sampling)
    triples, pairs, items = (float(own[f"shared_{part}"].mean()) for part in ("triples", "pairs", "items"))
    grouping, repeats = own["grouping"].item(), len(np.unique(own["repeat"].dropna("fold")))
    design = f"{counted(int(own['repeat'].count()), 'fold')} by {grouping}"
    design += f", from {repeats} passes" if repeats > 1 else ""
    memory = "A flexible learner can score well from memory, even on meaningless features"
    if not items:
        return Reach(design, "No test item occurs in training, so the scores show how models do on new items.", False)
    if pairs and results.details.constraints.attrs["derived"]:
        return Reach(
            design,
            f"The constraints are derived from pair values or labels, and {_share(pairs)} of the test constraints "
            f"compare a pair that training has seen. {memory}. Hold items out, with the sampler `items`.",
            True,
        )
    if triples >= 0.05 and grouping in OWN_GROUPINGS:
        return Reach(
            design,
            f"{_share(triples)} of the test constraints are about the same three items as a training constraint. "
            f"{memory}, so the scores cannot show how models do on new questions or new items.",
            True,
        )
    if pairs >= 0.5 and grouping in ("constraint", "triple") and "ranking" in results.constraints.groups:
        return Reach(
            design,
            f"The folds part the constraints of a ranking, and {_share(pairs)} of the test constraints compare a pair "
            f"that training has seen. {memory}. Keep rankings whole, with the sampler `groups` or `items`.",
            True,
        )
    if triples:
        opening = f"Of the test constraints, {_share(triples)} repeat a triple from training, and"
        shows = "mostly new questions" if grouping in OWN_GROUPINGS else f"the answers of a new {grouping}"
    else:
        opening, shows = "No test triple occurs in training. Of the test constraints,", "new questions"
    seen = f"{_share(items)} have an item that training has seen"
    seen += f" ({_share(pairs)} a compared pair)" if pairs else ""
    about = "about mostly new items" if items < 0.25 else "about known items; they cannot show how they do on new items"
    return Reach(design, f"{opening} {seen}. The scores show how models do on {shows}, {about}.", False)


def failures(cube: xr.Dataset) -> list[tuple[str, str]]:
    """Each distinct error with where it happened, the most frequent first."""
    cells = _cells(cube["error"], cube["error"].values != "")
    groups = sorted(cells.groupby("value", sort=False), key=lambda group: -len(group[1]))
    return [(str(error), _where(rows, "cell")) for error, rows in groups]


def cautions(cube: xr.Dataset, metric: str) -> list[str]:
    """A baseline below chance, fits that did not converge, and folds that have no score though they did not fail."""
    notes, baseline = [], cube["accuracy"].sel(split="test")[cube["baseline"].values]
    if baseline.size and baseline.mean(["sampling", "fold", "size"]).max() < 0.45:
        notes.append("The baseline is below chance (50%). Are the judgements reversed? Check `higher` and `columns`.")
    if len(cells := _cells(cube["converged"], cube["converged"].values == 0)):
        notes.append(f"Not converged: {_where(cells, 'fit')}. Their scores count, but may not be the optimum's.")
    table = final(cube, metric).query("failed == 0 and scored < folds").drop_duplicates("sampling")
    notes += [
        f"Under {sampling}, {folds - scored} of the {folds} folds have no whole test question that counts, so no score."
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
