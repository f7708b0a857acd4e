"""Which cells are explained and mapped."""

from collections.abc import Mapping

import numpy as np

from simbench.engine.cell import Cell
from simbench.engine.insights.explainer import MAP
from simbench.engine.plan import Plan, Position

BEST = 3  # of many algorithms, so many are explained under each sampling


class Chosen:
    """explained: by algorithm and sampling, the cells whose importance and misses go into the cube.
    mapped: for the best algorithm of each sampling, its first cell under the sampling where it trains on most.

    Neither depends on what a cache happens to hold.
    """

    def __init__(self, plan: Plan, cells: Mapping[Position, Cell]) -> None:
        self.explainer, last = plan.explainer, len(plan.sizes) - 1
        self.explained: dict[tuple[int, int], list[Position]] = {}
        self.mapped: list[Position] = []
        score = self.explainer.score
        if score is None:
            return
        leaders = set()
        for s, sampling in enumerate(plan.samplings):
            means = {}
            for a in range(len(plan.study.algorithms)):
                own = [cells[a, s, f, last] for f in range(len(sampling.folds))]
                tested = np.array([cell.values["scores"][score.name][1] for cell in own if cell.values], dtype=float)
                if np.isfinite(tested).any() and not any(cell.error for cell in own):
                    means[a] = score.sign * np.nanmean(tested)
            ranked = sorted(means, key=lambda a: -means[a])
            leaders.update(ranked[:1])
            for a in ranked if self.explainer.at_once else ranked[:BEST]:
                places = [(a, s, f, last) for f in range(self.explainer.folds[s])]
                self.explained[a, s] = [place for place in places if cells[place].values]
        for a in sorted(leaders):
            first = [(a, s, 0, last) for s in range(len(plan.samplings)) if cells[a, s, 0, last].values]
            self.mapped += sorted(first, key=lambda place: -plan.samplings[place[1]].sizes[0])[:1]

    def lacking(self, cells: Mapping[Position, Cell]) -> dict[Position, tuple[bool, bool]]:
        """The cells that are yet to be explained, or mapped, or both."""
        wanted = [place for places in self.explained.values() for place in places]
        unexplained = dict.fromkeys(place for place in wanted if not self.explainer.has_explained(cells[place]))
        unmapped = dict.fromkeys(place for place in self.mapped if MAP not in cells[place].values)
        return {place: (place in unexplained, place in unmapped) for place in sorted(unexplained | unmapped, key=_fold)}


def _fold(place: Position) -> tuple[int, int]:
    return place[1:3]
