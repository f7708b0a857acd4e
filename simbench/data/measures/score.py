"""What a score declares about itself. A cube stores this, so reading one needs no plugin."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args

Function = TypeVar("Function", bound=Callable[..., Any])
Pooling = Literal["majority", "ranks", "standardised"]
Better = Literal["higher", "lower"]


@dataclass(frozen=True)
class Score:
    """The traits of a score, and how its figures are written.

    label: what it measures, such as "constraints satisfied" or "Spearman's ρ".
    rows: what it gives one value for: "constraints", "ratings", or the whole answers of a grouping, such as "ranking".
    better: which way is better.
    low, high: its range; None where it has no bound.
    chance: what guessing scores; None if that is not known.
    percent: it is a share, and is written in percent.
    weighted: a row counts by its weight or votes. Otherwise rows count equally; for ratings, people do.
    pooling: how other people's answers are pooled for a noise ceiling. None if it has no ceiling.
    values_of: the score whose values it only weighs differently, so that a cube keeps them once.
    """

    name: str
    label: str
    rows: str = "constraints"
    better: Better = "higher"
    low: float | None = None
    high: float | None = None
    chance: float | None = None
    percent: bool = False
    weighted: bool = False
    pooling: Pooling | None = None
    values_of: str | None = None

    @property
    def sign(self) -> int:
        """The factor that makes higher better."""
        return 1 if self.better == "higher" else -1

    @property
    def bounds(self) -> tuple[float, float]:
        return -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high

    @property
    def factor(self) -> int:
        """From a stored value to a written one."""
        return 100 if self.percent else 1

    @property
    def digits(self) -> int:
        return 1 if self.percent else 3

    @property
    def title(self) -> str:
        """For an axis or a caption: "% of constraints satisfied", or "log loss, lower is better"."""
        return f"{'% of ' * self.percent}{self.label}{', lower is better' * (self.sign < 0)}"

    def number(self, value: float, sign: str = "") -> str:
        """For a table: "59.8" or "0.248"; with the sign "+", "+3.2"."""
        return "–" if math.isnan(value) else f"{self.factor * value:{sign}z.{self.digits}f}"

    def text(self, value: float) -> str:
        """For a sentence: "59.8%" or "0.248"."""
        return self.number(value) + "%" * (self.percent and not math.isnan(value))

    def phrase(self, value: float) -> str:
        """With its meaning: "59.8% of constraints satisfied" or "a Spearman's ρ of 0.248"."""
        if self.percent:
            return f"{self.text(value)} of {self.label}"
        return f"{'an' if self.label[:1].lower() in 'aeiou' else 'a'} {self.label} of {self.text(value)}"

    def gap(self, difference: float) -> str:
        """The size of a difference: "3.2 points" or "0.031"."""
        return self.number(abs(difference)) + " points" * self.percent


@dataclass(frozen=True)
class Declared:
    """A score plugin's traits, before a dataset settles its rows and its chance level."""

    traits: Score
    rows: Sequence[str]
    leads: bool


def score_traits(
    *,
    better: Better,
    range: tuple[float | None, float | None],
    rows: str | Sequence[str] = "constraints",
    label: str = "",
    chance: float | None = None,
    percent: bool = False,
    weighted: bool = False,
    pooling: Pooling | None = None,
    values_of: str | None = None,
    leads: bool = False,
) -> Callable[[Function], Function]:
    """Mark a function as a score. Most traits are those of `Score`.

    range: its lowest and highest value; None where it has no bound.
    rows: given several kinds, it gets the first that the data has.
    label: by default its name.
    chance: by default what it gives a model for which all pairs are equally far apart.
    leads: as a default score, it is the `metric` of a spec that names none. One on ratings goes first.
    """
    kinds = [rows] if isinstance(rows, str) else list(rows)
    low, high = (None if end is None or math.isinf(end) else float(end) for end in range)
    if better not in get_args(Better):
        raise ValueError(f'better is "higher" or "lower", not {better!r}.')
    if low is not None and high is not None and low >= high:
        raise ValueError(f"range is (lowest, highest), not {range}.")
    if not kinds or ("ratings" in kinds and len(kinds) > 1):
        raise ValueError('rows is "ratings", or else "constraints" or groupings of them.')
    if pooling not in (None, *(("ranks", "standardised") if kinds == ["ratings"] else ("majority",))):
        raise ValueError('pooling is "ranks" or "standardised" for ratings, and "majority" for other rows.')
    level = None if chance is None else float(chance)
    traits = Score("", label, kinds[0], better, low, high, level, percent, weighted, pooling, values_of)

    def mark(function: Function) -> Function:
        function.__dict__["simbench_score"] = Declared(traits, kinds, leads)
        return function

    return mark
