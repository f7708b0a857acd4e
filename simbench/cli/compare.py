"""`simbench compare CUBE`."""

from functools import partial
from pathlib import Path
from typing import Literal


def compare(
    cube: Path,
    /,
    *,
    metric: str | None = None,
    sampling: str | None = None,
    against: str | None = None,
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
        Compare every other algorithm with this one. By default all pairs, which needs a stronger correction.
    level
        The confidence of the intervals. A difference is significant if its corrected p is below 1 − level.
    format
        CSV has shares from −1 to 1. The others have percentage points.
    """
    from simbench.analysis import comparison
    from simbench.analysis.notes import counted, reach
    from simbench.analysis.results import Results
    from simbench.base.errors import SimbenchError
    from simbench.cli.summary import say
    from simbench.report.text import p_value, percent, render

    results = Results(cube)
    found = comparison.compare(results, metric=metric, sampling=sampling, against=against, level=level)
    if found.empty:
        raise SimbenchError(f"{cube} has only one algorithm. Add another to the spec, or use `simbench merge`.")
    if format == "csv":
        print(render(found, format))
        return
    signed = partial(percent, sign="+")
    low, high = (found[end].map(signed) for end in ("low", "high"))
    verdict = found["significant"].map({True: "yes", False: "no"})
    texts = found[["sampling", "algorithm", "against"]].assign(
        **{
            "difference": found["difference"].map(signed),
            f"{100 * level:g}% interval": (low + " to " + high).where(found["p"].notna(), "–"),
            "p": found["p"].map(p_value),
            "p (Holm)": found["p_holm"].map(p_value),
            "significant": verdict.where(found["p"].notna(), "untested"),
        }
    )
    if format != "table":
        print(render(texts, format, 3))
        if format == "latex":
            print(f"% Differences in test {results.metric(metric)}, in percentage points")
        return
    say(f"Differences in test {results.metric(metric)}, in percentage points. Each interval is for its pair alone.")
    for name, rows in found.groupby("sampling", sort=False):
        units, unit = rows[["units", "unit"]].iloc[0]
        print()
        say(f"{name}: {counted(len(rows), 'comparison')}, resampled by {unit} ({units:,} of them).")
        if (audit := reach(results, str(name))).leaks:
            say(f"This sampling LEAKS: {audit.meaning}")
        print(f"\n{render(texts.loc[rows.index].drop(columns='sampling'), format, 2)}")
    if against:
        print("\nThe correction covers only these comparisons. The report's covers all pairs, so it is stricter.")
    if found["p"].isna().any():
        print("\nA pair is untested if one of its folds failed, or if there is too little to resample.")
