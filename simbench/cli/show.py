"""`simbench show CUBE`."""

from pathlib import Path
from typing import Literal

from simbench.base.errors import SimbenchError, unknown

SHARES = ("accuracy", "tied", "converged")


def show(
    cube: Path,
    /,
    *,
    metric: str | None = None,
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
    """Print a cube's scores as mean ± deviation over folds.

    Each filter takes a label or a pattern such as 'svm*', and may be given several times.

    Parameters
    ----------
    cube
        A cube.nc, or its folder.
    metric
        Any score of the cube, such as weighted_accuracy or fit_seconds. By default the spec's metric.
    format
        CSV has one row per mean, with shares from 0 to 1. The others have a column per sampling, in percent.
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
    from simbench.analysis.scores import over_folds, select
    from simbench.cube import read_cube
    from simbench.report.text import printable, render, score_table

    whole = read_cube(cube)
    metric = metric or str(whole.attrs["metric"])
    known = [str(name) for name, array in whole.items() if "algorithm" in array.dims and array.dtype.kind == "f"]
    if metric not in known:
        raise SimbenchError(f"{cube}: {unknown('metric', metric, known)}")
    filters = {
        **{"algorithm": algorithm, "learner": learner, "features": features, "table": table},
        **{"sampling": sampling, "grouping": grouping, "subsets": subsets},
        **{"fold": fold, "size": size or ["all"], "split": split or ["test"]},
    }
    scores = over_folds(select(whole, {name: labels for name, labels in filters.items() if labels}), metric)
    if format == "csv":
        scores.insert(len(scores.columns) - 5, "metric", metric)
        print(render(scores, format))
        return
    share = metric.endswith(SHARES)
    fixed = [f"{key} {scores[key][0]}" for key in ("split", "size") if key in scores and scores[key].nunique() == 1]
    caption = printable(", ".join([f"{metric}{' (%)' if share else ''}", *fixed, "mean ± deviation over folds"]))
    if format == "table":
        print(f"{caption}\n")
    texts, labels = score_table(scores, share)
    print(render(texts, format, labels))
    if format == "latex":
        print(f"% {caption}; one column per sampling")
