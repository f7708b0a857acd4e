"""False alarms, coverage and power of simbench's tests, on simulated studies.

    python benchmarks/significance.py [coverage] [learners] [noise] [power] [--runs N] [--seed N]

The studies are plain arrays, scored by the score plugins and tested by the code behind `simbench.compare`.
Items have two blocks of features, and there is one model for each block.
"""

import argparse
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.special import stdtrit
from threadpoolctl import threadpool_limits

from simbench import Compared, Rated
from simbench.analysis.comparison import against_chance, intervals
from simbench.analysis.jackknife import Estimates, from_rows
from simbench.analysis.rows import TestRows, fold_shares
from simbench.data.measures.variance import overfitted
from simbench_plugins.scores.accuracies import accuracy
from simbench_plugins.scores.correlations import kendall, pearson, spearman
from simbench_plugins.scores.likelihood import log_loss

COLUMNS = 8
DECAY = 0.6 ** np.arange(COLUMNS)
ODD_LAST = np.array([[1, 2, 0], [0, 2, 1], [0, 1, 2]])
OVERS = ("answers", "items", "people", "both")


@dataclass(frozen=True)
class World:
    """Items (blocks × items × columns), and how much each block counts for each person (people × blocks)."""

    vectors: np.ndarray
    tastes: np.ndarray

    def facets(self, left, right):
        return (self.vectors[:, left] - self.vectors[:, right]) ** 2

    def felt(self, left, right, person):
        return np.einsum("b...,...b->...", self.facets(left, right) @ DECAY, self.tastes[person])

    def questions(self, rng, count, width):
        """Rows of different items."""
        items = self.vectors.shape[1]
        rows = rng.integers(items, size=(3 * count, width))
        return rows[np.diff(np.sort(rows), axis=1).all(axis=1)][:count]

    def odd_ones_out(self, rng, count):
        """Answers as two constraints each, and each answer's person."""
        shown, person = self.questions(rng, count, 3), np.arange(count) % len(self.tastes)
        felt = self.felt(shown[:, ODD_LAST[:, 0]], shown[:, ODD_LAST[:, 1]], person[:, None])
        answers = np.take_along_axis(shown, ODD_LAST[(felt - 1.6 * rng.gumbel(size=felt.shape)).argmin(axis=1)], axis=1)
        return answers[:, [0, 1, 2, 1, 0, 2]].reshape(-1, 3), person

    def margins(self, triplets):
        """Blocks × constraints × facets."""
        return self.facets(triplets[:, 0], triplets[:, 2]) - self.facets(triplets[:, 0], triplets[:, 1])


def new_world(rng, items, people=1, counts=(1, 1), variety=0.0):
    return World(rng.normal(size=(2, items, COLUMNS)), counts * np.exp(variety * rng.normal(size=(people, 2))))


def tested(plugin, rows, over, luck=(0, 0)) -> Estimates:
    return from_rows(plugin.simbench_score.traits, rows, rows.values @ rows.shares, np.array(luck), over)


def misses(found: Estimates, truth=0.0) -> bool:
    """Whether the 95% interval of the difference excludes this value."""
    reach = stdtrit(found.between_freedom[0, 1], 0.975) * np.sqrt(found.between[0, 1])
    return abs(found.scores[0] - found.scores[1] - truth) > reach


def even(count):
    return np.full(count, 1 / count)


def fixed_choices(world, rng, count, plugin=accuracy) -> TestRows:
    """Each block's true weights, which nothing has to learn, on odd-one-out answers."""
    triplets, person = world.odd_ones_out(rng, count)
    gaps = world.margins(triplets) @ DECAY
    if plugin is accuracy:
        return TestRows(1.0 * (gaps > 0), even(2 * count), triplets, person.repeat(2))
    row, weights = np.arange(count).repeat(2), np.ones(count)
    tests = [
        Compared(1.0 * (g > 0).reshape(-1, 2).all(axis=1), weights, row, triplets.view, lambda g=g: (0, g))
        for g in gaps
    ]
    return TestRows(np.array([plugin(test) for test in tests]), even(count), triplets[::2], person)


def fixed_ratings(world, rng, pairs, shared) -> TestRows:
    """The same for ratings: everyone rates these pairs, each of which has a `shared` part that no feature explains."""
    people = len(world.tastes)
    person, rated = np.arange(people).repeat(len(pairs)), np.tile(pairs, (people, 1))
    distances = world.facets(*pairs.T) @ DECAY
    ratings = (world.tastes @ distances + shared).ravel() + 4 * rng.normal(size=len(person))
    values = [spearman(Rated(np.tile(each, people), ratings, person, rated)) for each in distances]
    return TestRows(np.array(values), even(len(person)), rated, person)


def some_pairs(world, rng, most=150):
    """Up to `most` different pairs, and the part of each that everyone hears alike."""
    pairs = rng.permutation(np.unique(np.sort(world.questions(rng, 4 * most, 2)), axis=0))[:most]
    return pairs, 3 * rng.normal(size=len(pairs))


def replications(rng, kind, over, items, people, runs):
    """Studies that draw anew what `over` names, and keep the rest."""
    first = new_world(rng, items, people, variety=0.5)
    asked = some_pairs(first, rng)
    for _ in range(runs):
        other = new_world(rng, items, people, variety=0.5)
        world = {"answers": first, "items": replace(first, vectors=other.vectors), "both": other}.get(over)
        world = world or replace(first, tastes=other.tastes)
        if kind == "choices":
            yield tested(accuracy, fixed_choices(world, rng, max(300, 10 * people)), over)
        else:
            yield tested(
                spearman, fixed_ratings(world, rng, *asked if over == "people" else some_pairs(world, rng)), over
            )


def coverage(rng, runs):
    """The true values are the means over the studies that keep the same items or people."""
    print(
        "| Judgements | Items | People | " + " | ".join(f"`{over}`" for over in OVERS) + " |\n|---" + "|--:" * 6 + "|"
    )
    for kind, items, people in product(("choices", "ratings"), (12, 30, 1000), (5, 20, 100)):
        cells = []
        for over in OVERS:
            alarms, covered = [], []
            for _ in range(4):
                found = list(replications(rng, kind, over, items, people, runs // 4))
                truth = np.mean([each.scores for each in found], axis=0)
                alarms += [misses(each, truth[0] - truth[1]) for each in found]
                covered += [(low <= truth) & (truth <= high) for low, high in map(intervals, found)]
            cells.append(f"{100 * np.mean(alarms):.1f} / {100 * np.mean(covered):.1f}")
        print(f"| {kind} | {items:,} | {people} | {' | '.join(cells)} |", flush=True)


def folds_of(rng, sampler, rows, items):
    """Training and test masks: 10 folds of triples or pairs, or 3 folds of items in 10 repeats."""
    if sampler == "groups":
        question = np.unique(np.sort(rows) @ items ** np.arange(rows.shape[1]), return_inverse=True)[1]
        test = rng.permutation(question.max() + 1)[question] % 10 == np.arange(10)[:, None]
        return ~test, test
    part = rng.permuted(np.tile(np.arange(items) % 3, (10, 1)), axis=1)[:, rows.T]
    inside = (part[:, None] == np.arange(3)[:, None, None]).sum(axis=2).reshape(30, -1)
    usable = (inside == rows.shape[1]).any(axis=1)
    return inside[usable] == 0, inside[usable] == rows.shape[1]


def learned(world, rng, sampler, count=430):
    """Cross-validate least-squares weights for each block. Returns the test rows, and each model's share of luck."""
    triplets, person = world.odd_ones_out(rng, count)
    margins = world.margins(triplets)
    train, test = folds_of(rng, sampler, triplets, world.vectors.shape[1])
    gram = (train @ (margins[..., None] * margins[..., None, :]).reshape(2, len(triplets), -1)).reshape(2, -1, 8, 8)
    weights = np.linalg.solve(gram + np.eye(COLUMNS), (train @ margins)[..., None])[..., 0]
    right = 1.0 * (weights @ margins.transpose(0, 2, 1) > 0)
    fold, row = np.nonzero(test)
    rows = TestRows(right[:, fold, row], fold_shares(fold, np.ones(len(row))), triplets[row], person.repeat(2)[row])
    trained = ((right * train).sum(axis=2) / train.sum(axis=1)).mean(axis=1)
    return rows, overfitted(trained, rows.values @ rows.shares, 0.5)


def learners(rng, runs):
    print("| The two blocks | Items | Sampler | Called different | Without the training term | First above chance |")
    print("|---|--:|---|--:|--:|--:|")
    cases = [("count equally", items, (1, 1)) for items in (12, 30, 100, 1000)]
    cases += [("are both noise", items, (0, 0)) for items in (12, 30, 1000)]
    for (case, items, counts), sampler in product(
        [*cases, ("differ by 5 points", 1000, (1.24, 1))], ("groups", "items")
    ):
        rates = []
        for _ in range(runs):
            rows, luck = learned(new_world(rng, items, counts=counts), rng, sampler)
            found = tested(accuracy, rows, "items", luck)
            above = against_chance(found)[0] < 0.05 and found.scores[0] > 0.5
            rates.append([misses(found), misses(tested(accuracy, rows, "items")), above])
        print(f"| {case} | {items:,} | `{sampler}` | {' | '.join(f'{r:.1%}' for r in np.mean(rates, 0))} |", flush=True)


def folded_ratings(world, rng, sampler, plugin) -> TestRows:
    """All pairs, rated by everyone, in 10 folds of pairs or in 3 folds of items with 10 repeats.

    The ratings follow the first block. The first model is the second block, which is noise to them.
    """
    people, items = len(world.tastes), world.vectors.shape[1]
    pairs = np.transpose(np.triu_indices(items, 1))
    distances = world.facets(*pairs.T) @ DECAY
    ratings = distances[0] + 2 * rng.normal(size=(people, len(pairs)))
    fold, pair = (each.repeat(people) for each in np.nonzero(folds_of(rng, sampler, pairs, items)[1]))
    person = np.arange(len(pair)) % people
    own = fold * people + person
    values = [plugin(Rated(each[pair], ratings[person, pair], own, pairs[pair])) for each in distances[::-1]]
    return TestRows(np.array(values), fold_shares(fold, 1 / np.bincount(own)[own]), pairs[pair], person)


def noise(rng, runs):
    print("| Score | Items | Sampler | Noise called above chance | Called below | Covered, real features |")
    print("|---|--:|---|--:|--:|--:|")
    for plugin, items, sampler in product((spearman, pearson, kendall), (12, 30), ("groups", "items")):
        studies = (folded_ratings(new_world(rng, items, 5), rng, sampler, plugin) for _ in range(runs))
        found = [tested(plugin, rows, "both") for rows in studies]
        low, high = np.moveaxis([intervals(each) for each in found], 0, -1)
        truth = np.mean([each.scores[1] for each in found])
        rates = np.mean([low[0] > 0, high[0] < 0, (low[1] <= truth) & (truth <= high[1])], axis=1)
        print(f"| `{plugin.__name__}` | {items} | `{sampler}` | {' | '.join(f'{r:.1%}' for r in rates)} |", flush=True)


def power(rng, runs):
    """Models that learn nothing. The last two columns are t-tests by triple."""
    print("| Score | Gap | Called different | Plain t-test | With the factor 1.75 |\n|---|--:|--:|--:|--:|")
    cases = [("both are noise", (0, 0)), ("none", (1, 1)), ("", (1.32, 1)), ("", (1.4, 1))]
    for plugin, (case, counts) in product((accuracy, log_loss), cases):
        gaps, rates = [], []
        for _ in range(runs):
            rows = fixed_choices(new_world(rng, 1000, counts=counts), rng, 430, plugin)
            found, plain = (tested(plugin, rows, over) for over in ("items", "answers"))
            gaps.append(found.scores[0] - found.scores[1])
            rates.append([misses(each) for each in (found, plain, replace(plain, between=1.75 * plain.between))])
        gap = case or found.score.gap(np.mean(gaps))
        print(f"| `{plugin.__name__}` | {gap} | {' | '.join(f'{r:.1%}' for r in np.mean(rates, 0))} |", flush=True)


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (coverage, learners, noise, power)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        for name in arguments.parts or PARTS:
            PARTS[name](np.random.default_rng(arguments.seed), arguments.runs)
            print()
