"""`simbench compare CUBE`."""

from pathlib import Path
from typing import Literal


def compare(
    cube: Path,
    /,
    *,
    metric: str | None = None,
    sampling: str | None = None,
    against: str | None = None,
    over: Literal["answers", "items", "people", "both"] | None = None,
    level: float = 0.95,
    format: Literal["table", "csv", "markdown", "latex"] = "table",
) -> None:
    """Test the paired differences between algorithms, on test data at the largest size.

    Parameters
    ----------
    cube
        A cube.nc, or its folder.
    metric
        By default the spec's metric.
    sampling
        By default each one.
    against
        Give each other algorithm less this one. By default all pairs, which needs a stronger correction.
    over
        What the result should hold for: other questions about these items, other items, other people, or both of
        those. By default items, and people too if there are five or more or the folds hold them out.
    level
        The confidence of the intervals. A difference is significant if its corrected p is below 1 − level.
    format
        For a share, CSV has differences from −1 to 1, and the others have percentage points.
    """
    from simbench.analysis import comparison
    from simbench.analysis.notes import counted, reach
    from simbench.analysis.results import Results
    from simbench.base.errors import SimbenchError
    from simbench.cli.summary import say
    from simbench.report.text import captioned, difference_table, marked, render

    results = Results(cube)
    found = comparison.compare(results, metric=metric, sampling=sampling, against=against, over=over, level=level)
    if found.empty:
        raise SimbenchError(f"{cube} has only one algorithm. Add another to the spec, or use `simbench merge`.")
    audits = {name: reach(results, name) for name in found["sampling"].unique()}
    if format == "csv":
        print(render(found.assign(leaks=[audits[name].leaks for name in found["sampling"]]), format))
        return
    score = results.score(metric)
    texts = difference_table(found, score, level, against)
    labels = list(texts.columns).index("algorithm") + (1 if against else 2)
    heading = (
        f"Test {score.name} of each algorithm less that of {against or 'the one it is set against'}"
        f"{', in percentage points' * score.percent}. {'Above' if score.sign > 0 else 'Below'} 0, the algorithm is "
        "the better one. Each interval is for its pair alone."
    )
    meanings = {name: f"The tests are {found.attrs[name]}." for name in audits}
    if format != "table":
        texts["sampling"] = [marked(name, audits[name].leaks) for name in texts["sampling"]]
        print(captioned(texts, format, labels, " ".join([heading, *(f"{k}: {v}" for k, v in meanings.items())])))
        return
    say(heading)
    for name, audit in audits.items():
        rows = texts[texts["sampling"] == name].drop(columns="sampling")
        print()
        say(f"{name}: {counted(len(rows), 'comparison')}. {meanings[name]}")
        if audit.leaks:
            say(f"This sampling LEAKS: {audit.meaning}")
        print(f"\n{render(rows, format, labels - 1)}")
    if against:
        print("\nThe correction covers only these comparisons. The report's covers all pairs, so it is stricter.")
    if (texts["significant"] == "untested").any():
        print("\nA pair is untested if one of its folds failed, or if there is too little to resample.")
