"""A cube seen through one score: what the charts and tables of a page share, worked out once."""

from collections.abc import Iterable
from functools import cached_property
from itertools import count, cycle
from typing import Any, NamedTuple

import pandas as pd

from simbench.analysis.notes import Reach, listed, reach
from simbench.analysis.results import Source, opened
from simbench.analysis.scores import over_folds
from simbench.analysis.sizes import trained_on
from simbench.analysis.standing import Standing, standing
from simbench.report.charts.style import COLOURS, DASHES, GREY, SAFE_COLOURS, Ruler
from simbench.report.text import marked


class Look(NamedTuple):
    """An algorithm's colour, and the number of its dash or shape."""

    colour: str
    turn: int


def looks(labels: list[str], plain: list[str]) -> dict[str, Look]:
    """Any two labels differ by a colour that colour-blind readers can tell, or by dash. `plain` ones are grey."""
    coloured = (Look(COLOURS[k % len(COLOURS)], k // SAFE_COLOURS % len(DASHES)) for k in count())
    grey = (Look(GREY, turn) for turn in cycle(range(1, len(DASHES))))
    return {label: next(grey if label in plain else coloured) for label in labels}


class View:
    def __init__(self, source: Source, metric: str | None = None) -> None:
        self.results = opened(source)
        self.cube, self.metric = self.results.cube, self.results.metric(metric)
        applies = (self.cube["applicable"] == 1).any(["algorithm", "fold", "size"])
        self.samplings = [
            name for name in self.results.strictest_first if applies.sel(sampling=name) or not applies.any()
        ]
        self.ruler = self.ruler_of(self.metric)
        self.looks = looks(self.results.labels("algorithm"), self.results.baselines)
        self._tables: dict[str, pd.DataFrame] = {}
        self._leads: dict[tuple[str, str | None], dict[Any, Any]] = {}

    def ruler_of(self, score: str) -> Ruler:
        return Ruler(self.results.score(score))

    def standing(self, sampling: str | None = None) -> Standing:
        return standing(self.results, sampling, self.metric)

    def versus(self, sampling: str, algorithm: str, other: str | None) -> dict[str, Any] | None:
        """`Standing.versus` for a whole leaderboard, which takes one pass over the pairs."""
        if (sampling, other) not in self._leads:
            pairs = self.standing(sampling).pairs.dropna(subset="p").reset_index()
            ahead, behind = pairs[pairs["against"] == other], pairs[pairs["algorithm"] == other]
            behind = behind.assign(algorithm=behind["against"], difference=-behind["difference"])
            both = pd.concat([ahead, behind]).set_index("algorithm")
            self._leads[sampling, other] = both[["difference", "p_holm", "significant"]].to_dict("index")
        return self._leads[sampling, other].get(algorithm)

    def size(self, sampling: str) -> int:
        """How much a sampling trains on at the largest size."""
        return int(self.sizes.loc[sampling].iloc[-1])

    @cached_property
    def reaches(self) -> dict[str, Reach]:
        return {name: reach(self.results, name) for name in self.samplings}

    @cached_property
    def sizes(self) -> pd.DataFrame:
        return trained_on(self.cube)

    @cached_property
    def ranked(self) -> list[str]:
        """The algorithms, best first under the strictest sampling."""
        return list(self.standing().board.index)

    def scores(self, score: str | None = None) -> pd.DataFrame:
        """`over_folds` of the whole cube, with the real training size as `constraints`."""
        score = score or self.metric
        if score not in self._tables:
            real: Any = self.sizes.stack()
            self._tables[score] = over_folds(self.cube, score).join(real.rename("constraints"), on=["sampling", "size"])
        return self._tables[score]

    def final(self, score: str | None = None) -> pd.DataFrame:
        """`scores` at the largest size."""
        table = self.scores(score)
        return table[table["size"] == table["size"].max()]

    def marked(self, sampling: str) -> str:
        """A sampling's name for a legend or a column. Wherever the name goes, so does the mark of a leak."""
        return marked(sampling, self.reaches[sampling].leaks)

    def named(self, sampling: str) -> str:
        """The same within a sentence or a title."""
        return marked(f"sampling “{sampling}”", self.reaches[sampling].leaks)

    def warning(self, samplings: Iterable[str]) -> str:
        """What a figure of these samplings says under its title."""
        leaking = [f"“{name}”" for name in dict.fromkeys(samplings) if self.reaches[name].leaks]
        subject = f"Samplings {listed(leaking)} leak" if leaking[1:] else f"Sampling {''.join(leaking)} leaks"
        return f"{subject}: memory alone can raise such scores." if leaking else ""
