"""Each chart of the page as an Altair chart, for notebooks and papers.

`cube` is a cube, its file or its folder. `sampling` is by default the strictest, and `metric` the spec's.
"""

import altair as alt

from simbench import analysis
from simbench.analysis.results import Source
from simbench.report.charts import curves, insights, models, ranks
from simbench.report.charts.style import PICKING, Spec
from simbench.report.view import View

Chart = alt.LayerChart


def _chart(spec: Spec) -> Chart:
    chart = Chart.from_dict({key: value for key, value in spec.items() if key != "data"}, validate=False)
    chart.data = spec["data"]  # as plain rows, which Altair would otherwise wrap one by one
    # Altair moves a selection up from its layer, and would give it to all of them.
    for parameter in chart.params if isinstance(chart.params, list) else ():
        if hasattr(parameter, "select"):
            parameter.views = [PICKING]
    return chart


def leaderboard(cube: Source, sampling: str | None = None, metric: str | None = None) -> Chart:
    """Test scores with their 95% intervals, beside the baseline, the ceiling and any published figures."""
    view = View(cube, metric)
    return _chart(ranks.leaderboard(view, view.results.sampling(sampling)))


def differences(cube: Source, sampling: str | None = None, metric: str | None = None) -> Chart:
    """Every pair's difference in test score, coloured where it is significant."""
    view = View(cube, metric)
    return _chart(ranks.differences(view, view.results.sampling(sampling)))


def samplings(cube: Source, metric: str | None = None) -> Chart:
    """Each algorithm's test score under each sampling."""
    return _chart(ranks.samplings(View(cube, metric)))


def train_and_test(cube: Source, sampling: str | None = None, metric: str | None = None) -> Chart:
    """Each algorithm's score on its training constraints and on the test constraints."""
    view = View(cube, metric)
    return _chart(ranks.train_and_test(view, view.results.sampling(sampling)))


def learning_curves(cube: Source, sampling: str | None = None, metric: str | None = None) -> Chart:
    """The test score of every algorithm as the training set grows, against the baseline."""
    view = View(cube, metric)
    return _chart(curves.learning_curves(view, view.results.sampling(sampling)))


def training_curves(cube: Source, table: str, metric: str | None = None) -> Chart:
    """One table of the spec, on training, test and unused constraints, across its feature sets and the samplings."""
    view = View(cube, metric)
    return _chart(curves.training_curves(view, view.results.known("table", table)))


def fit_time(cube: Source, sampling: str | None = None, metric: str | None = None) -> Chart:
    """The test score against the seconds that one fit takes, at the largest size."""
    view = View(cube, metric)
    return _chart(curves.fit_time(view, view.results.sampling(sampling)))


def vote_margins(cube: Source, sampling: str | None = None) -> Chart:
    """The share of test constraints satisfied, by how many more votes they had than their opposites."""
    view = View(cube)
    return _chart(curves.vote_margins(view, view.results.sampling(sampling)))


def facet_weights(cube: Source, algorithm: str, sampling: str | None = None, most: int = 20) -> Chart:
    """The `most` largest facet weights by name, with their range over folds."""
    view = View(cube)
    return _chart(models.facet_weights(view, algorithm, view.results.sampling(sampling), most))


def heat_map(cube: Source, algorithm: str, sampling: str | None = None, most: int = 24) -> Chart:
    """The matrix W, on the `most` columns with the largest diagonal entries."""
    view = View(cube)
    return _chart(models.heat_map(view, algorithm, view.results.sampling(sampling), most))


def component_order(cube: Source, algorithm: str, sampling: str | None = None) -> Chart:
    """Each principal component's rank by learned weight against its rank by variance."""
    view = View(cube)
    return _chart(models.component_order(view, algorithm, view.results.sampling(sampling)))


def importance(cube: Source, algorithm: str | None = None, sampling: str | None = None, most: int = 20) -> Chart:
    """The `most` important features with their 95% intervals; by default those of the best algorithm."""
    view = View(cube)
    found = analysis.importance(view.results, algorithm, sampling).attrs
    return _chart(insights.importance(view, found["algorithm"], found["sampling"], most=most))


def item_map(cube: Source, algorithm: str | None = None) -> Chart:
    """The items in two dimensions, under the best algorithm of a sampling."""
    view = View(cube)
    return _chart(insights.item_map(view, analysis.item_map(view.results, algorithm).attrs["algorithm"]))
