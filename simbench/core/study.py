"""A spec with every plugin found and every option checked. Nothing here reads data."""

import itertools
import json
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

from simbench.base.errors import SimbenchError, located, unknown
from simbench.base.limits import MAX_ALGORITHMS
from simbench.base.plain import plain
from simbench.core import local_files
from simbench.core.encoder import Encoder
from simbench.core.per_block import sets_by_table, spelled_out
from simbench.core.plugin import Plugin
from simbench.core.scores import bind_scores
from simbench.core.spec import AlgorithmTable, ColumnsTable, FeaturesTable, PluginTable, Spec, Weighting
from simbench.core.spec_file import check_size, find_spec_file, read_spec_file
from simbench.core.validation import key_path, validate

SpecSource = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Step:
    """A transform or facet, and the columns that it applies to."""

    where: str
    plugin: Plugin
    blocks: Sequence[str] | None
    columns: Sequence[str] | None
    name: str = ""
    per_column: bool = False
    scale: bool = False

    @property
    def identity(self) -> tuple[Any, ...]:
        return self.plugin.identity, self.blocks, self.columns, self.name, self.per_column, self.scale


@dataclass(frozen=True)
class FeatureSet:
    where: str
    blocks: Sequence[str] | None
    transforms: Sequence[Step]
    facets: Sequence[Step]

    @property
    def per_item(self) -> Sequence[Step]:
        """The leading transforms that look at one item alone, and so run once per dataset."""
        return list(itertools.takewhile(lambda step: step.plugin.traits.per_item, self.transforms))

    @property
    def per_fold(self) -> Sequence[Step]:
        return self.transforms[len(self.per_item) :]


NO_FEATURES = FeatureSet("features", [], [], [])  # it has the name "", which no table can have


@dataclass(frozen=True)
class Candidate:
    """One way to fit an algorithm. `choice` describes it among those that `tune` lists."""

    learner: Plugin
    features: str
    weighting: Weighting | None
    choice: str = ""


@dataclass(frozen=True)
class Algorithm:
    """The first candidate is the one taken when there are too few constraints to choose.

    only: a grouping and one of its values, to train on that group alone.
    """

    label: str
    table: str
    features: str
    candidates: Sequence[Candidate]
    timeout: float | None
    only: tuple[str, int] | None = None

    @property
    def is_baseline(self) -> bool:
        return all(candidate.learner.traits.baseline for candidate in self.candidates)


@dataclass(frozen=True)
class Study:
    name: str
    stem: str
    folder: Path
    spec: Spec
    dataset: Plugin
    encoders: Mapping[str, Encoder]
    features: Mapping[str, FeatureSet]
    samplers: Mapping[str, Plugin]
    algorithms: Sequence[Algorithm]
    scores: Mapping[str, Plugin]


def load_study(source: SpecSource) -> Study:
    """Read and bind a spec: a file, a shipped spec's name, or a mapping with paths relative to the working folder."""
    return bind_study(*read_source(source))


def read_source(source: SpecSource) -> tuple[str, str, Path, Any]:
    """A spec's name for messages, its stem, its folder and its content."""
    if isinstance(source, Mapping):
        with located("spec"):
            check_size(dict(source))
            return "spec", "spec", Path.cwd(), plain(source)
    path = find_spec_file(Path(source))
    return str(source), path.stem, path.absolute().parent, read_spec_file(path)


def bind_study(name: str, stem: str, folder: Path, data: Any, homes: Mapping[str, Path] = {}) -> Study:
    """`homes` has the folders of tables that come from another file, by keys such as `features` or `algorithms.svm`."""
    local_files.forget()
    with located(name):
        check_size(data)
        if isinstance(data, dict) and "studies" in data:
            raise SimbenchError("this is a suite. Name one of its studies.")
        spec = validate(Spec, data)
        tables = spec.features or {"all": validate(FeaturesTable, {})}
        encoders = {
            key: Encoder(key, _bind("encoder", table, key_path("encoders", key), homes.get("encoders", folder), key))
            for key, table in spec.encoders.items()
        }
        by_table, features = sets_by_table(tables, encoders), dict[str, FeatureSet]()
        for key, sets in by_table.items():
            bound = bind_features(tables[key], key_path("features", key), homes.get("features", folder))
            features |= {own: replace(bound, blocks=blocks) for own, blocks in sets.items()}
        algorithms: list[Algorithm] = []
        for key, table in spec.algorithms.items():
            room = MAX_ALGORITHMS - sum(len(algorithm.candidates) for algorithm in algorithms)
            home = homes.get(f"algorithms.{key}", folder)
            algorithms += _algorithms(key, spelled_out(table, by_table), list(features), spec.timeout, home, room)
        labels = sorted(algorithm.label for algorithm in algorithms)
        for label, following in itertools.pairwise(labels):
            if label == following:
                raise SimbenchError(
                    f'algorithms: two are labelled "{label}". Rename a table, or drop a repeated value.'
                )
        samplers = {
            key: _bind("sampler", table, key_path("samplings", key), homes.get("samplings", folder), key)
            for key, table in spec.samplings.items()
        }
        dataset = _bind("dataset", spec.dataset, "dataset", folder)
        scores = bind_scores(spec, homes.get("scores", folder))
    used = {candidate.features for algorithm in algorithms for candidate in algorithm.candidates}
    features = {key: value for key, value in (features | {"": NO_FEATURES}).items() if key in used}
    return Study(name, stem, folder, spec, dataset, encoders, features, samplers, algorithms, scores)


def bind_features(table: FeaturesTable, where: str, folder: Path) -> FeatureSet:
    def step(kind: str, inner: ColumnsTable, place: str, *facet: Any) -> Step:
        return Step(place, _bind(kind, inner, place, folder), inner.block, inner.columns, *facet)

    transforms = [step("transform", t, key_path(where, "transforms", i)) for i, t in enumerate(table.transforms)]
    facets = [
        step("facet", facet, key_path(where, "facets", name), name, facet.per_column, facet.scale)
        for name, facet in table.facets.items()
    ]
    features = FeatureSet(where, table.blocks, transforms, facets)
    for late in features.per_fold:
        if late.plugin.traits.frames:
            raise SimbenchError(
                f"{late.where}: {late.plugin.name} works on frames, so list it before "
                f"{features.per_fold[0].plugin.name}, which needs them summarised."
            )
    return features


def _bind(kind: str, table: PluginTable, where: str, folder: Path, default: str = "") -> Plugin:
    plugin = Plugin(kind, table.use or default, table.model_extra or {}, folder)
    return plugin.check(where, list(type(table).model_fields))


def _algorithms(
    name: str, table: AlgorithmTable, feature_sets: list[str], timeout: float | None, folder: Path, room: int
) -> list[Algorithm]:
    where = key_path("algorithms", name)
    fixed = {key: value for key, value in table if key in table.model_fields_set and value is not None}
    for part, keys, taken in (("grid", table.grid, fixed), ("tune", table.tune, fixed | table.grid)):
        for key in keys.keys() & taken.keys():
            raise SimbenchError(f"{key_path(where, part, key)}: {key} is set twice in this table. Keep one.")
    moved = {key: key_path(where, part) for part in ("grid", "tune") for key in getattr(table, part)}
    with located(key_path(where, "use")):
        featureless = Plugin("learner", table.use or name, {}, folder).traits.featureless
    grid = {"features": (table.features or feature_sets)[: 1 if featureless else None]}
    grid = {} if "features" in table.tune else grid
    grid |= table.grid
    if math.prod(map(len, [*grid.values(), *table.tune.values()])) > room:
        raise SimbenchError(f"{where}: a spec may have at most {MAX_ALGORITHMS:,} algorithms and tuning candidates.")
    # The middle of each list comes first: it is the fallback, and it wins ties.
    tune = {key: values if key == "features" else _middle_first(values) for key, values in table.tune.items()}

    def candidate(point: dict[str, Any], choice: dict[str, Any]) -> Candidate:
        options = (table.model_extra or {}) | point | choice
        features, weighting = options.pop("features"), options.pop("weighting", table.weighting)
        for key, value, known in (("features", features, feature_sets), ("weighting", weighting, get_args(Weighting))):
            if value not in known and (key, value) != ("weighting", None):
                what = "feature set" if key == "features" else key
                raise SimbenchError(f"{key_path(moved.get(key, where), key)}: {unknown(what, str(value), known)}")
        learner = Plugin("learner", table.use or name, options, folder)
        learner.check(where, list(AlgorithmTable.model_fields), moved)
        described = " ".join(f"{key}={_text(value)}" for key, value in choice.items())
        return Candidate(learner, "" if featureless else features, weighting, described)

    algorithms = []
    for point in _combinations(grid):
        varied = [(key, value) for key, value in point.items() if len(grid[key]) > 1]
        label = " ".join(
            [name, *(str(value) if key == "features" else f"{key}={_text(value)}" for key, value in varied)]
        )
        candidates = [candidate(point, choice) for choice in _combinations(tune)]
        features = " | ".join(dict.fromkeys(each.features for each in candidates))
        algorithms.append(Algorithm(label, name, features, candidates, table.timeout or timeout))
    return algorithms


def _combinations(values: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(values, point, strict=True)) for point in itertools.product(*values.values())]


def _middle_first(values: list[Any]) -> list[Any]:
    middle = (len(values) - 1) // 2
    return [values[index] for index in sorted(range(len(values)), key=lambda index: abs(index - middle))]


def _text(value: Any) -> str:
    return value if isinstance(value, str) and value.isprintable() else json.dumps(value, default=str)
