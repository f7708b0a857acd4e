"""The parts of the page that explain the best model: importance, the map, and the judgements that it misses."""

import pandas as pd

from simbench.analysis import insights
from simbench.analysis.comparison import against_chance
from simbench.analysis.notes import listed
from simbench.report.charts import insights as charts
from simbench.report.view import View
from simbench.report.writing import Table

MOST_COMPARED = 2
MOST_MISSES = 10


def telling_sampling(view: View) -> str:
    """The strictest sampling whose best model beats chance, or else the strictest. A map of guesses shows nothing."""
    labels = view.results.labels("algorithm")
    for name in view.samplings:
        found, chance = view.standing(name), view.ruler.score.chance
        if found.best is None or view.reaches[name].leaks:
            continue
        if chance is None:
            return name
        is_ahead = view.ruler.score.sign * (found.board["mean"][found.best] - chance) > 0
        if is_ahead and against_chance(found.estimates)[labels.index(found.best)] < 0.05:
            return name
    return view.samplings[0]


def compared(view: View) -> list[str]:
    """The algorithms whose importance the page shows: the best, and the next that learns."""
    ranked = insights.explained(view.results, "importance", view.samplings[0], view.metric)
    learners = [label for label in ranked[1:] if label not in view.results.baselines]
    return [*ranked[:1], *learners][:MOST_COMPARED]


def faults(view: View) -> list[str]:
    """Why the best model is not explained, if that is due to an error."""
    best = view.standing().best
    why = best and insights.fault(view.results, best, view.samplings[0])
    return [f"{best} could not be explained in full: {why}"] if why else []


def importance_text(view: View, algorithm: str) -> str:
    table = insights.importance(view.results, algorithm, view.samplings[0])
    clear = list(table.index[table["low"] > 0])
    if clear:
        opening = f"{algorithm} relies most on {listed(clear)}."
    else:
        opening = f"No one feature is clearly important to {algorithm}."
    divide = " To divide a block, name its parts as blocks or facets in the spec." * bool((table["columns"] > 1).any())
    return (
        f"{opening} A feature's importance is how much worse the test score gets when its values are shuffled among "
        "the held-out items, so it does not depend on units. Correlated features share their importance: each can look "
        f"idle where the other stands in. It says what the model uses, not what causes people's answers.{divide}"
    )


def importance_table(view: View, algorithm: str) -> Table:
    sampling = view.samplings[0]
    table = charts.worded(view, algorithm, sampling)
    ruler = view.ruler_of(table.attrs["score"])
    texts = table[["feature", "loss", "interval"]].set_axis(["feature", view.marked(sampling), "95% interval"], axis=1)
    caption = f"Importance to {algorithm}: how much worse {ruler.score.name} gets when shuffled, in {ruler.steps}."
    return Table(texts, 1, caption)


def misses(view: View) -> tuple[str, list[Table]]:
    """What to say of the best model's worst misses, and their table if the cube has them."""
    sampling = telling_sampling(view)
    best = view.standing(sampling).best
    if best not in insights.explained(view.results, "sureness", sampling, view.metric):
        return "", []
    table = insights.missed(view.results, best, sampling)[:MOST_MISSES]
    texts = {f"What people answered, {view.named(sampling)}": table["judgement"]}
    if "margin" in table:
        texts["Margin"] = table["margin"].map("{:.1f}×".format)
        if (table["for"] + table["against"] > 1).any():
            texts["For : against"] = table["for"].map("{:,g} : ".format) + table["against"].map("{:,g}".format)
        key = "Its margin the wrong way is given as a multiple of its mean margin."
    else:
        texts |= {name.capitalize(): table[name].map("{:.0%}".format) for name in ("people", "model")}
        key = "The figures are the shares of test pairs that people, and that the model, find less alike."
    caption = f"The test judgements that {best} gets wrong most confidently, under {view.named(sampling)}."
    words = f"{caption} {key} Such misses point to slips in the data, or to something that the model cannot see."
    return words, [Table(pd.DataFrame(texts), 1, caption)]
