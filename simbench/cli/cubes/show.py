"""`simbench show CUBE`."""

from pathlib import Path
from typing import Literal

from simbench.base.errors import SimbenchError, unknown


def show(
    cube: Path,
    /,
    *,
    metric: str | None = None,
    over: Literal["answers", "items", "people", "both"] | None = None,
    level: float = 0.95,
    format: Literal["table", "csv", "markdown", "latex"] = "table",
    algorithm: list[str] | None = None,
    learner: list[str] | None = None,
    features: list[str] | None = None,
    table: list[str] | None = None,
    sampling: list[str] | None = None,
    grouping: list[str] | None = None,
    subsets: list[str] | None = None,
    fold: list[str] | None = None,
    size: list[str] | None = None,
    split: list[str] | None = None,
) -> None:
    """Print a cube's scores, with their intervals and the noise ceiling.

    Each filter takes a label or a pattern such as 'svm*', and may be given several times.

    Parameters
    ----------
    cube
        A cube.nc or its folder, or a suite's folder for its leaderboard.
    metric
        Any score of the cube, such as weighted_accuracy or fit_seconds. By default the spec's metric.
    over
        What the intervals hold for, as in `simbench compare`.
    level
        The confidence of the intervals.
    format
        CSV has one row per mean, with shares from 0 to 1. The others have a column per sampling, and shares in percent.
    algorithm
        The algorithms to show, by label.
    learner
        The algorithms to show, by learner.
    features
        The algorithms to show, by feature set.
    table
        The algorithms to show, by their table in the spec.
    sampling
        The samplings to show, by name.
    grouping
        The samplings to show, by what they keep whole.
    subsets
        The samplings to show, by their subsets: nested or fresh.
    fold
        The folds to average, from 0. By default all.
    size
        The training sizes: numbers, or '*' for every one. By default the largest.
    split
        train, test or '*'. By default test.
    """
    from simbench.analysis.results import Results
    from simbench.analysis.standing import summary
    from simbench.cli.suite import refuse_options, show_suite
    from simbench.report.text import captioned, render, shown
    from simbench.suites.record import holds_suite

    given = {
        **{"algorithm": algorithm, "learner": learner, "features": features, "table": table},
        **{"sampling": sampling, "grouping": grouping, "subsets": subsets, "fold": fold, "size": size, "split": split},
    }
    if holds_suite(cube):
        refuse_options(cube, given | {"metric": metric, "over": over, "level": level != 0.95})
        return show_suite(cube, format)
    results = Results(cube)
    metric = metric or results.metric(None)
    known = [str(name) for name, array in results.cube.items() if "fold" in array.dims[2:] and array.dtype.kind == "f"]
    if metric not in known:
        raise SimbenchError(f"{cube}: {unknown('metric', metric, known)}")
    filters = {name: labels for name, labels in given.items() if labels}
    if format == "csv":
        scores = summary(results, metric, filters, over, level)
        scores.insert(list(scores.columns).index("mean"), "metric", metric)
        print(render(scores, format))
        return
    texts, labels, caption = shown(results, metric, filters, over, level)
    print(captioned(texts, format, labels, caption))
