"""`simbench raters SPEC`."""

from typing import Literal

MEASURES = {
    "correlation": "Agreement is Spearman's ρ with the other people's mean ranks, on the shared pairs. Consistency is "
    "that of first ratings with later ones, on the repeated pairs.",
    "share": "Agreement is the % of the shared choices that side with the majority of the other people. Consistency "
    "is the % of times that two answers to a repeated question agree.",
}
ADVICE = 'Nobody is dropped. To leave people out, give the dataset unless = { COLUMN = ["NAME", ...] }.'


def raters(spec: str, /, *, format: Literal["table", "csv", "markdown", "latex"] = "table") -> None:
    """List each person's answers, agreement with the others, consistency on repeats, and failed catch trials.

    Parameters
    ----------
    spec
        A TOML or YAML file, or the name of a shipped spec.
    format
        CSV has shares from 0 to 1, and the others have them in percent.
    """
    from simbench import analysis
    from simbench.data.measures.score import Score
    from simbench.report.text import captioned, render

    table = analysis.raters(spec)
    if format == "csv":
        print(render(table, format))
        return
    measure = table.attrs["measure"]
    number = Score("", "", percent=measure == "share").number
    texts = table.assign(agreement=table["agreement"].map(number), consistency=table["consistency"].map(number))
    print(captioned(texts.rename(columns={"catch_trials": "catch trials"}), format, 1, MEASURES[measure]))
    if format == "table":
        print(f"\n{ADVICE}")
