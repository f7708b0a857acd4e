"""Tables as text. Whatever a label holds, it stays text in each format."""

import re
import string
import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd
from rich.cells import cell_len

from simbench.data.measures.score import Score

if TYPE_CHECKING:
    from simbench.analysis.results import Results

SHARE = Score("", "", percent=True)
OTHER_SHARES = ("unused_accuracy", "tied", "converged", "applicable")
Format = Literal["table", "csv", "markdown", "latex"]

LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these would belong to the \\ before it.
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "–": "--",
    "ρ": r"$\rho$",
    "τ": r"$\tau$",
}
MARKDOWN = {character: f"\\{character}" for character in set(string.punctuation) - set("%()+,-./:;='\"?")}


def printable(text: object) -> str:
    """On one line, without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]", " ", str(text))


def percent(value: float, sign: str = "") -> str:
    return "–" if pd.isna(value) else f"{100 * value:{sign}z.1f}"


def p_value(p: float) -> str:
    return "–" if pd.isna(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def score_text(mean: float, sd: float, folds: int, scored: int, failed: int, score: Score | None = SHARE) -> str:
    """Mean ± deviation, or what keeps it from being one over all folds. Without a `score` they are plain numbers."""
    if failed:
        return f"failed in {failed} of {folds} folds"
    if not scored:
        return "–"
    text = " ± ".join(score.number(value) if score else f"{value:.4g}" for value in (mean, sd) if not pd.isna(value))
    return text if scored == folds else f"{text} ({scored} of {folds} folds)"


def score_table(scores: pd.DataFrame, score: Score | None = SHARE) -> tuple[pd.DataFrame, int]:
    """`over_folds` or `summary` with a column per sampling, and how many columns of labels come before those."""
    keys = ["algorithm", *(name for name in ("size", "split") if name in scores and scores[name].nunique() > 1)]
    texts = scores.assign(text=[_entry(row, score) for row in scores.to_dict("records")])
    columns: list[pd.Series] = []
    for name, rows in texts.set_index(keys).groupby("sampling", sort=False):
        columns.append(rows["text"].rename(marked(str(name), "leaks" in rows and rows["leaks"].any())))
        if "reached" in rows and rows["reached"].notna().any():
            columns.append(rows["reached"].map(lambda r: "" if pd.isna(r) else f"{r:z.0%}").rename("of ceiling"))
    return pd.concat(columns, axis=1).reset_index(allow_duplicates=True), len(keys)


def marked(sampling: str, leaks: bool) -> str:
    """A sampling's name as every table writes it, so that a leak travels with the figures."""
    return f"{sampling} (leaks)" if leaks else sampling


def _entry(row: Mapping[Any, Any], score: Score | None) -> str:
    if not row["applicable"]:
        return "n/a"
    text = score_text(row["mean"], row["sd"], row["folds"], row["scored"], row["failed"], score)
    if score is None or pd.isna(row.get("low")):
        return text
    return f"{text} [{score.number(row['low'])}, {score.number(row['high'])}]"


def shown(
    results: Results,
    metric: str | None = None,
    filters: Mapping[str, Sequence[str]] = {},
    over: str | None = None,
    level: float = 0.95,
) -> tuple[pd.DataFrame, int, str]:
    """What `simbench show` prints: the texts, how many of their columns are labels, and the caption."""
    from simbench.analysis.standing import summary

    metric = metric or results.metric(None)
    score = results.scores.get(metric, SHARE if metric in OTHER_SHARES else None)
    scores = summary(results, metric, filters, over, level)
    texts, labels = score_table(scores, score)
    if score and scores.attrs:
        last = ["noise ceiling", *[""] * (labels - 1)]
        for name, rows in scores.groupby("sampling", sort=False):
            human = scores.attrs.get(name)
            last += [f"{score.number(human.lower)} to {score.number(human.upper)}" if human else ""]
            last += [""] * int(rows["reached"].notna().any())
        texts.loc[len(texts)] = last
    return texts, labels, printable(" ".join(_caption(results, metric, score, scores, level)))


def _caption(results: Results, metric: str, score: Score | None, scores: pd.DataFrame, level: float) -> list[str]:
    from simbench.analysis.jackknife import in_words

    unit = f" ({score.title})" if metric in results.scores and score else " (%)" if score else ""
    fixed = {key: scores[key][0] for key in ("split", "size") if key in scores and scores[key].nunique() == 1}
    largest = fixed.get("size") == results.labels("size")[-1]  # its label is only the most that any fold trains on
    where = ["largest size" if key == "size" and largest else f"{key} {label}" for key, label in fixed.items()]
    spread = ["mean ± deviation over folds"] if scores["folds"].max() > 1 else []
    sentences = [", ".join([metric + unit, *where, *spread]) + "."]
    overs = scores[scores["low"].notna()].groupby("over", sort=False)["sampling"].unique()
    kinds = [in_words(str(over)) + f" ({', '.join(names)})" * (len(overs) > 1) for over, names in overs.items()]
    if kinds:
        sentences.append(f"In brackets, the {100 * level:g}% interval {', and '.join(kinds)}.")
    elif metric in results.scores and results.lacks:
        sentences.append(f"There are no intervals: {results.lacks}")
    if scores["reached"].notna().any():
        sentences.append("“Of ceiling” is how far a score gets from chance to the lower noise ceiling.")
    for name, human in scores.attrs.items():
        if human.share < 0.995:
            sentences.append(f"Under {name}, the ceiling rests on the {human.share:.0%} of answers that were repeated.")
    if scores["leaks"].any():
        sentences.append("A sampling that leaks lets a learner score from memory.")
    return sentences


def difference_table(
    found: pd.DataFrame, score: Score, level: float = 0.95, against: str | None = None
) -> pd.DataFrame:
    """The table of `simbench.compare` as texts. With one algorithm to set all `against`, the heading names it."""
    difference, low, high = (found[name].map(lambda v: score.number(v, "+")) for name in ("difference", "low", "high"))
    tested, verdict = found["p"].notna(), found["significant"].map({True: "yes", False: "no"})
    columns = {
        f"less {against}" if against else "difference": difference.where(found["applicable"], "n/a"),
        f"{100 * level:g}% interval": (low + " to " + high).where(tested, "–"),
        "p": found["p"].map(p_value),
        "p (Holm)": found["p_holm"].map(p_value),
        "significant": verdict.where(tested, "untested").where(found["applicable"], "n/a"),
    }
    return found[["sampling", "algorithm", *([] if against else ["against"])]].assign(**columns)


def render(table: pd.DataFrame, form: Format, labels: int = 1) -> str:
    """The first `labels` columns are aligned left, the others right."""
    if form == "csv":
        inert = table.map(_inert).rename(columns=_inert)
        return inert.to_csv(index=False, lineterminator="\n", float_format="%.10g").rstrip("\n")
    escapes = str.maketrans({"latex": LATEX, "markdown": MARKDOWN}.get(form, {}))
    rows = [[printable(cell).translate(escapes) for cell in row] for row in [table.columns, *table.to_numpy()]]
    if form == "latex":  # a minus sign, not a hyphen
        rows[1:] = [[*row[:labels], *(re.sub(r"-(?=\d)", "$-$", cell) for cell in row[labels:])] for row in rows[1:]]
    widths = [max(3, *map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        for k, width in enumerate(widths):
            gap = " " * (width - cell_len(row[k]))
            row[k] = row[k] + gap if k < labels else gap + row[k]
    if form == "latex":
        head, *body = (" & ".join(row) + r" \\" for row in rows)
        begin = rf"\begin{{tabular}}{{{'l' * labels}{'r' * (len(widths) - labels)}}}"
        return "\n".join([begin, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}"])
    if form == "markdown":
        rows.insert(1, ["-" * (width - 1) + ("-" if k < labels else ":") for k, width in enumerate(widths)])
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join("  ".join(row).rstrip() for row in rows)


def captioned(table: pd.DataFrame, form: Format, labels: int, caption: str) -> str:
    """A table with what it shows: above it in the terminal, below it in Markdown, and as a comment in LaTeX."""
    body, caption = render(table, form, labels), printable(caption)
    if form == "table":
        return f"{textwrap.fill(caption, 120)}\n\n{body}"
    if form == "markdown":
        return f"{body}\n\n{caption.translate(str.maketrans(MARKDOWN))}"
    return f"{body}\n% {caption}" if form == "latex" else body


def _inert(cell: Any) -> Any:
    """A spreadsheet runs a cell that starts like a formula, even a quoted one. After an apostrophe it does not."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
