"""Checks that a plugin keeps its contract, for its own tests. Each takes a function or a name, and its options."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import wavfile

from simbench.base.errors import describe
from simbench.base.hashing import digest
from simbench.core.encoder import Encoder
from simbench.core.plugin import Plugin, bind_now
from simbench.core.scores import declared, values_of
from simbench.data.constraints import Constraints
from simbench.data.dataset import Dataset, Frames
from simbench.data.distances import as_distance
from simbench.data.folds import checked_fold
from simbench.data.measures.tested import Compared, Rated
from simbench.data.pairs import Pairs
from simbench.data.stimuli import Stimuli
from simbench.engine.fit import training
from simbench.features.packs import Entry, packed, unpacked
from simbench.features.states import restore, state_of

Subject = str | Callable[..., Any]


def check_learner(learner: Subject, /, **options: Any) -> None:
    """The same seed gives the same distances, which are finite, and the inputs stay as they were.

    It is tried on a plain problem, one constraint, 13 constraints on 197 columns, constant columns and identical items.
    """
    plugin = bind_now("learner", learner, options)
    for case, X, triplets in _problems():
        with _case(plugin, case):
            pairs = Pairs(X, triplets[:, [0, 0]].ravel(), triplets[:, 1:].ravel())
            results = []
            for _ in range(2):
                train = training(X, triplets)
                inputs = [X, train.vectors, train.triplets, train.weights, train.margins]
                with _unchanged(inputs):
                    distance = as_distance(plugin(train, np.random.default_rng(0)))
                    results.append(distance.measure(pairs))
            _expect(np.array_equal(results[0], results[1], equal_nan=True), "the same seed gave different distances")
            if distance.state() is not None:
                again = as_distance(_restored(plugin, distance)).measure(pairs)
                _expect(np.allclose(again, results[0], equal_nan=True), "its state gives other distances")


def check_transform(transform: Subject, /, **options: Any) -> None:
    """The same seed gives the same output, finite and with one row per item, and the inputs stay as they were."""
    plugin = bind_now("transform", transform, options)
    for case, X, _ in _problems():
        with _case(plugin, case), _unchanged([X]):
            values: Any = X
            if plugin.traits.frames:
                frames = [np.resize(row, (3 + k, 12)) for k, row in enumerate(X)]
                values = Frames(frames, [f"bin{k}" for k in range(12)], np.arange(len(X)) % 12)
            seen = values if plugin.traits.per_item else X[:25]
            fitted, again = (plugin(seen, np.random.default_rng(0)) for _ in range(2))
            output = _array(fitted(values))
            _expect(output.ndim == 2 and len(output) == len(X), f"it gave the shape {output.shape}")
            _expect(np.isfinite(output).all(), "it gave NaN or infinite values")
            _expect(np.array_equal(output, _array(again(values))), "the same seed gave different values")
            if hasattr(fitted, "state"):
                _expect(np.allclose(output, _array(_restored(plugin, fitted)(values))), "its state gives other values")


def check_facet(facet: Subject, /, **options: Any) -> None:
    """Distances are finite, not negative, symmetric, 0 for identical items, and depend on their own pair alone."""
    plugin = bind_now("facet", facet, options)
    for case, X, _ in _problems():
        left, right = X[:15].copy(), X[15:].copy()
        left[:2] = right[0] = 0
        with _case(plugin, case), _unchanged([left, right]):
            values = np.asarray(plugin(left, right))
            _expect(values.ndim in (1, 2) and len(values) == len(left), f"it gave the shape {values.shape}")
            _expect(np.isfinite(values).all() and (values >= 0).all(), "it gave NaN, infinite or negative values")
            _expect(np.allclose(values, plugin(right, left)), "it is not symmetric")
            _expect(np.allclose(plugin(left, left), 0, atol=1e-6), "identical items are not at 0")
            _expect(np.allclose(values[3:4], plugin(left[3:4], right[3:4])), "a pair's value depends on other pairs")


def check_sampler(sampler: Subject, /, **options: Any) -> None:
    """The same seed gives the same folds, whose sides are disjoint and keep whole what the fold says they do."""
    plugin = bind_now("sampler", sampler, options)
    rng = np.random.default_rng(0)
    triples = np.array([10 * (k % 30) + rng.choice(10, 3, replace=False) for k in range(600)])
    triplets = np.vstack([triples, triples[:, [1, 0, 2]]])
    constraints = Constraints(triplets, groups={"participant": np.arange(1200) % 12, "fold": triplets[:, 0] // 60})
    with _case(plugin, "1,200 constraints"), _unchanged([triplets, constraints.weights, constraints.groups]):
        folds, again = (
            [checked_fold(fold, constraints) for fold in plugin(constraints, np.random.default_rng(0))]
            for _ in range(2)
        )
        _expect(folds, "it gave no folds")
        first, second = (digest([(fold.train, fold.test) for fold in each]) for each in (folds, again))
        _expect(first == second, "the same seed gave different folds")
        for fold in folds:
            units = triplets if fold.grouping == "item" else constraints.group(fold.grouping or "constraint")
            _expect(not np.intersect1d(units[fold.train], units[fold.test]).size, f"a {fold.grouping} is on both sides")


def check_encoder(encoder: Subject, /, **options: Any) -> None:
    """Its blocks are finite and those of its outline, and a stimulus gives the same alone as among others.

    It is tried on simulated stimuli of different sizes, of each medium that it takes.
    """
    bound = Encoder("it", bind_now("encoder", encoder, options))
    plugin, parts, refusals = bound.plugin, bound.outline.parts, []

    def made(medium: Any, sources: list[Any]) -> list[list[Entry]]:
        with _unchanged([sources]):
            output = plugin(Stimuli(medium, sources))
        return list(unpacked(packed([str(k) for k in range(len(sources))], output, parts), parts or [""]).values())

    with tempfile.TemporaryDirectory() as folder:
        samples = {key: each for key, each in _stimuli(Path(folder)).items() if key in (plugin.traits.media or key)}
        for medium, sources in samples.items():
            try:
                with _case(plugin, medium):
                    together = made(medium, sources)
            except AssertionError as error:  # where no media are declared, it is enough to take one
                refusals.append(error)
                continue
            with _case(plugin, medium):
                for source, entries in zip(sources, together, strict=True):
                    for among, alone in zip(entries, made(medium, [source])[0], strict=True):
                        _expect(np.isfinite(among.values).all(), "it gave NaN or infinite values")
                        _expect(
                            _alike(among.values, alone.values), "a stimulus's values depend on others, or on chance"
                        )
    if refusals and (plugin.traits.media or len(refusals) == len(samples)):
        raise AssertionError("; ".join(map(str, refusals))) from refusals[0]


def _stimuli(folder: Path) -> dict[str, list[Any]]:
    rng = np.random.default_rng(0)
    sounds = [folder / f"{length}.wav" for length in (8000, 3000, 20000)]
    for path in sounds:
        wavfile.write(path, 16000, rng.integers(-9000, 9000, int(path.stem), dtype=np.int16))
    pictures = [rng.integers(0, 256, (*size, 3), dtype=np.uint8) for size in ((64, 64), (48, 80), (64, 64))]
    return {"sounds": sounds, "pictures": pictures, "texts": ["cello", "A longer text, with a café in it.", "drum"]}


def _alike(first: np.ndarray, second: np.ndarray) -> bool:
    """But for the rounding of single precision, which differs with the size of a batch."""
    return first.shape == second.shape and np.allclose(first, second, rtol=0, atol=1e-4 * np.abs(first).max())


def check_dataset(dataset: Subject, /, **options: Any) -> None:
    """Two loads agree, every block and label has a row per item, and each constraint names three different items."""
    plugin = bind_now("dataset", dataset, options)
    with _case(plugin, "its data"):
        contents = []
        for _ in range(2):
            data = plugin()
            _expect(isinstance(data, Dataset), "it did not return a simbench.Dataset")
            triplets, blocks = data.constraints.triplets, [data.block(name).values for name in data.blocks]
            _expect(len(triplets), "it has no constraints")
            _expect(np.diff(np.sort(triplets), axis=1).all(), "a constraint names one item twice")
            _expect(all(len(texts) == len(data.ids) for texts in data.labels.values()), "a label lacks items")
            contents.append(digest(data.ids, triplets, data.constraints.weights, data.constraints.groups, blocks))
        _expect(contents[0] == contents[1], "two loads differ")


def check_score(score: Subject, /, **options: Any) -> None:
    """It gives one finite value per row, the same each time, also where all distances tie, and changes no input.

    Their mean lies in its range, is better for a good model than for a random one, and for that one is near `chance`.
    """
    plugin = bind_now("score", score, options)
    traits, kinds = declared(plugin).traits, declared(plugin).rows
    for kind in kinds:
        means = {}
        for case, test in _tested(kind):
            with _case(plugin, f"{case} ({kind})"):
                inputs = (
                    [vars(test)] if isinstance(test, Rated) else [test.satisfied, test.weights, test.near, test.far]
                )
                with _unchanged(inputs):
                    values = values_of(plugin, test)
                _expect(np.array_equal(values, values_of(plugin, test)), "two calls gave different values")
                means[case], error = values.mean(), values.std() / len(values) ** 0.5
                _expect(
                    traits.bounds[0] - 1e-9 <= means[case] <= traits.bounds[1] + 1e-9, "its mean is out of its range"
                )
                if case == "a random model" and traits.chance is not None:
                    _expect(
                        abs(means[case] - traits.chance) <= 4 * error + 0.01, f"{means[case]:.3g} is not its chance"
                    )
        with _case(plugin, f"a good and a random model ({kind})"):
            _expect(
                traits.sign * (means["a good model"] - means["a random model"]) > 0, f"{traits.better} is not better"
            )


def _tested(kind: str) -> Iterator[tuple[str, Compared | Rated]]:
    """What a score is given. People rate the pair (0, 1) of each triple, or pick it as the closest."""
    rng = np.random.default_rng(0)
    triples = np.array([rng.choice(30, 3, replace=False) for _ in range(600)])
    felt = np.abs(rng.normal(size=(600, 3)))
    if kind != "ratings":
        felt[:, : 2 if kind == "constraints" else 3].sort(axis=1)
    good = felt + 0.3 * rng.random(felt.shape)
    models = {"a good model": good, "a random model": rng.permutation(good.ravel()).reshape(felt.shape)}
    for case, distances in (models | {"a constant distance": np.ones(felt.shape), "three rows": good[:3]}).items():
        rows = np.arange(len(distances))
        if kind == "ratings":
            yield case, Rated(distances[:, 0].copy(), felt[rows, 0].round(1), rows // 100, triples[rows, :2])
            continue
        each = 1 if kind == "constraints" else 2
        near, far = distances[:, [0] * each], distances[:, 1 : 1 + each]
        satisfied = (far >= near).all(axis=1) / (1 + (far == near).sum(axis=1))
        triplets = triples[rows][:, [0, 1, 2, 1, 0, 2][: 3 * each]].reshape(-1, 3)
        sides = near.ravel(), far.ravel()
        yield case, Compared(satisfied, np.ones(len(rows)), rows.repeat(each), triplets.copy, partial(tuple, sides))  # type: ignore[arg-type]


def _problems() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    rng = np.random.default_rng(0)
    triplets = np.array([rng.choice(30, 3, replace=False) for _ in range(80)])
    yield "80 constraints on 8 columns", rng.random((30, 8)), triplets
    yield "one constraint", rng.random((30, 8)), triplets[:1]
    yield "13 constraints on 197 columns", rng.random((30, 197)), triplets[:13]
    yield "constant columns", np.hstack([rng.random((30, 6)), np.zeros((30, 1)), np.ones((30, 1))]), triplets
    yield "some identical items", rng.random((5, 8))[np.arange(30) % 5], triplets
    yield "only identical items", np.ones((30, 8)), triplets


def _array(output: Any) -> np.ndarray:
    return output.summary().values if isinstance(output, Frames) else np.asarray(output)


def _restored(plugin: Plugin, fitted: Any) -> Any:
    return restore(plugin, *state_of(plugin, fitted))


def _expect(condition: Any, complaint: str) -> None:
    if not condition:
        raise AssertionError(complaint)


@contextmanager
def _case(plugin: Plugin, case: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        reason = str(error) if isinstance(error, AssertionError) else describe(error)
        raise AssertionError(f"the {plugin.kind} {plugin.name}, on {case}: {reason}") from error


@contextmanager
def _unchanged(inputs: list[Any]) -> Iterator[None]:
    before = digest(inputs)
    yield
    _expect(digest(inputs) == before, "it changed its inputs")
