"""A cube together with its details, which are read once and only when something needs them."""

import json
from functools import cached_property
from typing import Any

import xarray as xr

from simbench.base.errors import SimbenchError, unknown
from simbench.base.types import Indices
from simbench.cube import CubeSource, Details, read_cube, read_details
from simbench.data.constraints import Constraints
from simbench.data.measures.score import Score
from simbench.data.ratings import Ratings

NO_OUTCOMES = "this merged cube has no outcomes, since its parts differ in their largest size or one lacks its own."


class Results:
    """What the analyses and charts of one cube share."""

    def __init__(self, source: CubeSource) -> None:
        self.cube = read_cube(source)
        self.standings: dict[tuple[str, str], Any] = {}

    @cached_property
    def details(self) -> Details:
        return read_details(self.cube)

    @cached_property
    def lacks(self) -> str:
        """Why it has no outcomes, as when it was saved again; empty if it has them."""
        try:
            return "" if self.details.outcomes else NO_OUTCOMES
        except SimbenchError as error:
            return str(error)

    def outcomes(self, sampling: str, metric: str) -> xr.Dataset:
        """The test rows of a score at the largest size, with their values for this cube's algorithms."""
        if self.lacks:
            raise SimbenchError(self.lacks)
        score = self.score(metric)
        return self.details.outcomes[sampling, score.values_of or score.name].sel(algorithm=self.labels("algorithm"))

    @cached_property
    def constraints(self) -> Constraints:
        return as_constraints(self.details.constraints)

    @cached_property
    def ratings(self) -> Ratings | None:
        if (group := self.details.ratings) is None:
            return None
        pairs, person = (group[name].values.astype(int) for name in ("pair", "person"))
        options = {"directed": bool(group.attrs["directed"]), "twins": _twins(self.details.constraints)}
        return Ratings(pairs, group["distance"].values, person, _groups(group), **options)  # type: ignore[arg-type]

    @cached_property
    def baselines(self) -> list[str]:
        """The algorithms that learn nothing."""
        return self.cube["algorithm"].values[self.cube["baseline"].values].tolist()

    @cached_property
    def strictest_first(self) -> list[str]:
        """The samplings, by how much their tests share with training. Any under which nothing applies are last."""
        shares = [self.cube[f"shared_{part}"].mean("fold").values.round(1) for part in ("triples", "pairs", "items")]
        untrained = self.cube["train_size"].max("fold").values == 0  # that leads only where it is alone
        unscored = ~(self.cube["applicable"] == 1).any(["algorithm", "fold", "size"]).values
        rows = zip(unscored, untrained, *shares, self.labels("sampling"), strict=True)
        return [row[-1] for row in sorted(rows, key=lambda row: row[:-1])]

    def labels(self, coordinate: str) -> list[Any]:
        return self.cube[coordinate].values.tolist()

    def attribute(self, name: str) -> Any:
        """One of the attributes that hold JSON."""
        return json.loads(self.cube.attrs[name])

    def known(self, coordinate: str, label: str) -> str:
        if label not in self.labels(coordinate):
            raise SimbenchError(unknown(coordinate, label, dict.fromkeys(self.labels(coordinate))))
        return label

    def sampling(self, name: str | None) -> str:
        """This sampling, or by default the strictest."""
        return self.strictest_first[0] if name is None else self.known("sampling", name)

    @cached_property
    def scores(self) -> dict[str, Score]:
        """The traits of each score that the cube holds."""
        return {traits["name"]: Score(**traits) for traits in self.attribute("scores") if traits["name"] in self.cube}

    def score(self, name: str | None = None) -> Score:
        """The traits of this score, or by default of the leading one."""
        return self.scores[self.metric(name)]

    def metric(self, name: str | None) -> str:
        """This metric, or by default the spec's."""
        name, present = name or self.cube.attrs["metric"], list(self.scores)
        if name not in present:
            hint = " A spec's `scores` adds others."
            raise SimbenchError(unknown("metric", name, present) + hint)
        return name


Source = CubeSource | Results


def opened(source: Source) -> Results:
    return source if isinstance(source, Results) else Results(source)


def as_constraints(group: xr.Dataset) -> Constraints:
    """The constraints that a cube's group `constraints` or `raw` holds."""
    return Constraints(
        group["triplet"].values,
        group["weight"].values,
        _groups(group),
        votes=bool(group.attrs["votes"]),
        derived=bool(group.attrs["derived"]),
        twins=_twins(group),
    )


def _groups(group: xr.Dataset) -> dict[str, Indices]:
    return dict(zip(group["group_name"].values.tolist(), group["group"].values, strict=True))


def _twins(group: xr.Dataset) -> Indices | None:
    return group["twin"].values.astype(int) if "twin" in group else None
