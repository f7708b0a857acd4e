"""A run's answer in words: whether the features explain anything, who leads, and what that does not show."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from simbench.analysis.comparison import against_chance, holm
from simbench.analysis.notes import counted, listed, reach
from simbench.analysis.results import Results, Source, opened
from simbench.analysis.standing import Standing, standing

Verdict = Literal["explains", "nothing", "too few", "untested"]

LEVEL = 0.05
ENOUGH_ANSWERS = 40
WIDE = 0.3  # of a score's range: an interval that leaves almost anything open


@dataclass(frozen=True)
class Claim:
    """verdict: what can be said of the features. `untested` if no sampling could show it.
    sampling: the one that it rests on.
    above_chance: the algorithms that support it, best first.
    """

    verdict: Verdict
    sampling: str
    above_chance: list[str]
    headline: str
    sentences: list[str]


def claim(cube: Source, metric: str | None = None) -> Claim:
    """The answer that the summary and the page give.

    The features explain something if an algorithm that uses them is significantly above chance on items that it never
    saw, after Holm's correction over those algorithms. On known items, any flexible learner could be so from memory.
    """
    results = opened(cube)
    scored = [each for name in results.strictest_first if (each := standing(results, name, metric)).best]
    if not scored:
        name = results.strictest_first[0]
        return Claim("untested", name, [], f"No algorithm has a score in every fold of sampling “{name}”.", [])
    found = next((each for each in scored if reach(results, each.sampling).tests_features), scored[0])
    witnesses = _witnesses(results, found)
    above, _ = beyond_chance(results, found, witnesses)
    verdict = _verdict(results, found, witnesses, above)
    headline, sentences = _opening(results, found, verdict, above)
    if verdict != "too few":
        sentences += _leads(results, found) if verdict != "nothing" else []
        sentences += [text for other in scored if other is not found for text in _elsewhere(results, found, other)][:2]
    if human := found.ceiling:
        lower, answers = found.score.text(human.lower), counted(human.answers, "answer")
        sentences.append(f"The human ceiling is at least {lower}: so well do others predict a person, on {answers}.")
    return Claim(verdict, found.sampling, above if verdict == "explains" else [], headline, sentences)


def beyond_chance(results: Results, found: Standing, labels: list[str]) -> tuple[list[str], list[str]]:
    """Those of these algorithms that are significantly better than chance, and those that are worse."""
    places = [results.labels("algorithm").index(label) for label in labels]
    significant = holm(against_chance(found.estimates)[places]) < LEVEL
    better = found.score.sign * (found.estimates.scores[places] - (found.score.chance or 0)) > 0
    names = np.array(labels, dtype=object)
    return list(names[significant & better]), list(names[significant & ~better])


def reversed_note(results: Results, metric: str | None = None) -> list[str]:
    """Ask about the data's direction only if what learns nothing is significantly worse than chance."""
    baselines = results.baselines
    if results.score(metric).pooling is None:  # only a score of agreement shows a reversal: a loss stops at chance
        metric = next((name for name, score in results.scores.items() if score.pooling), metric)
    found = [standing(results, name, metric) for name in results.strictest_first] if baselines else []
    tested = [each for each in found if each.baseline]
    if not tested:
        return []
    widest = max(tested, key=lambda each: each.estimates.questions)
    above, below = beyond_chance(results, widest, baselines)
    if above or not below:
        return []
    chance = widest.score.text(widest.score.chance or 0)
    advice = "Are the judgements reversed? Check `higher` and `columns`."
    return [f"{listed(below)} {'are' if below[1:] else 'is'} significantly worse than chance ({chance}). {advice}"]


def _ranked(found: Standing) -> list[str]:
    return list(found.board["mean"].dropna().index)


def _witnesses(results: Results, found: Standing) -> list[str]:
    """The algorithms whose scores speak of the features: they use some, and cannot remember the test items."""
    cube, on_new_items = results.cube, reach(results, found.sampling).tests_features
    eligible = (cube["features"] != "") & ~cube["knows_items"] & (cube["baseline"] | on_new_items)
    labels = set(cube["algorithm"].values[eligible.values])
    return [label for label in _ranked(found) if label in labels]


def _verdict(results: Results, found: Standing, witnesses: list[str], above: list[str]) -> Verdict:
    summary = results.attribute("data_summary")
    answers = summary.get("rated pairs") or summary.get("judgements") or summary.get("constraints", 0)
    if max(answers, summary.get("classes", 0) and summary.get("triples", 0)) < ENOUGH_ANSWERS:
        return "too few"
    if above:
        return "explains"
    using_features = set(results.cube["algorithm"].values[results.cube["features"].values != ""])
    unheard = using_features.intersection(_ranked(found)).difference(witnesses)
    if results.lacks or found.score.chance is None or not witnesses:
        return "untested"
    return "untested" if unheard and not reach(results, found.sampling).tests_features else "nothing"


def _opening(results: Results, found: Standing, verdict: Verdict, above: list[str]) -> tuple[str, list[str]]:
    score, audit = found.score, reach(results, found.sampling)
    top = found.board.loc[found.best]
    where = f"{'the leaking ' * audit.leaks}sampling “{found.sampling}”, on {audit.tests}"
    interval = "" if np.isnan(top["low"]) else f"95% interval {score.number(top['low'])} to {score.text(top['high'])}"
    chance = "" if score.chance is None else f"chance is {score.text(score.chance)}"
    figures = "; ".join(filter(None, [interval, chance]))
    figures = f" ({figures})" if figures else ""
    highest = f"The highest score under {where}, is {score.phrase(top['mean'])}{figures}."
    if verdict == "too few":
        return "There are too few answers to conclude anything.", [highest, "Even noise can score well on so few."]
    if verdict == "nothing":
        sentences = [highest, "No algorithm that rests on the features alone is significantly better than chance."]
        if score.chance is not None and not top["low"] <= score.chance <= top["high"] and len(_ranked(found)) > 1:
            sentences.append("The test allows for how many were tried, and a single interval does not.")
        span = score.bounds[1] - score.bounds[0]
        if not top["high"] - top["low"] < WIDE * span:
            sentences.append("The answers are too few or too mixed to rule an effect out.")
        return "The features explain nothing that this data can show.", sentences
    winner = _winner(results, found)
    if verdict == "explains":
        proof = [] if found.best in above else [f"The evidence for the features comes from {listed(above)}."]
        return f"The features explain part of the judgements. {winner}", [f"That is under {where}{figures}.", *proof]
    sentences = [f"That is under {where}{figures}."]
    if (results.cube["features"] != "").any() and not audit.tests_features:
        needed = "the sampler `items`" + ', with new = "all"' * ("new items" in audit.tests)
        sentences.append(f"It does not show that the features explain anything: that takes {needed}.")
    return winner, sentences


def _tied_first(found: Standing) -> list[str]:
    means = found.board["mean"]
    return list(means.index[np.isclose(means, means.iloc[0], rtol=0, atol=1e-9)])


def _grid_of(results: Results, label: str) -> str:
    """The table of the spec whose grid this algorithm is a point of, if it is one."""
    table = str(results.cube["table"].sel(algorithm=label).item())
    return table if "=" in label.removeprefix(table) else ""


def _winner(results: Results, found: Standing) -> str:
    first, phrase = _tied_first(found), found.score.phrase(found.board["mean"].iloc[0])
    if len(first) > 1:
        return f"{counted(len(first), 'algorithm')} share the best score, {phrase}."
    if _grid_of(results, first[0]):
        return f"The best score is {phrase}, but it flatters: it was picked from a grid on test data."
    return f"{first[0]} {'scores best, with' if len(_ranked(found)) > 1 else 'has'} {phrase}."


def _leads(results: Results, found: Standing) -> list[str]:
    """How the best one stands to the baseline and to the others."""
    first, best, others = _tied_first(found), _ranked(found)[0], _ranked(found)[1:]
    if len(first) > 1:
        return [f"They are {listed(first)}."]
    if table := _grid_of(results, best):
        return [f"For a fair score of {table}, use `tune` in place of `grid`."]
    sentences = []
    if found.baseline == best:
        sentences += ["It learns nothing, and no learner does better."] * bool(set(others) - set(results.baselines))
    elif found.baseline and (drowning := results.cube["drowned_by"].sel(algorithm=found.baseline).item()):
        sentences.append(
            f"The lead of {best} over the baseline {found.baseline} is no finding: there, the other features are "
            f"drowned by the units of {drowning}. Add the transform `standardize`."
        )
    elif (lead := found.versus(best, found.baseline)) is not None:
        gap, verdict = found.score.gap(lead["difference"]), "significant" if lead["significant"] else "not significant"
        sentences.append(f"The lead of {best} over the baseline {found.baseline}, {gap}, is {verdict}.")
    rivals = [label for label in others if label != found.baseline]
    close = [label for label in rivals if (pair := found.versus(best, label)) is None or not pair["significant"]]
    if close:
        sentences.append(f"The data cannot tell it apart from {listed(close)}.")
    elif rivals:
        sentences.append(f"It is significantly ahead of {listed(rivals)}.")
    return sentences


def _elsewhere(results: Results, found: Standing, other: Standing) -> list[str]:
    """A learner's higher score on known items, which needs no features, and what a learner without any gets there."""
    score, audit, means = other.score, reach(results, other.sampling), other.board["mean"].dropna()
    is_higher = score.sign * (means.iloc[0] - found.board["mean"].iloc[0]) > 0
    if audit.tests_features or not is_higher or other.best == other.baseline:
        return []
    where = f"{'the leaking ' * audit.leaks}“{other.sampling}” ({audit.tests})"
    text = f"Under {where} the best score is {score.text(means.iloc[0])}, but memory of the items can raise that"
    bare = [label for label in means.index if results.cube["features"].sel(algorithm=label) == ""]
    return [f"{text}: {bare[0]} gets {score.text(means[bare[0]])} without features." if bare else f"{text}."]
