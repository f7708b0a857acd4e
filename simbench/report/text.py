"""Tables as text. Whatever a label holds, it stays text in each format."""

import re
import string
from typing import Literal

import pandas as pd
from rich.cells import cell_len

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
}
MARKDOWN = {character: f"\\{character}" for character in set(string.punctuation) - set("%()+,-./:;='\"?")}


def printable(text: object) -> str:
    """On one line, without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]", " ", str(text))


def percent(value: float, sign: str = "") -> str:
    return "–" if pd.isna(value) else f"{100 * value:{sign}z.1f}"


def p_value(p: float) -> str:
    return "–" if pd.isna(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def score_text(mean: float, sd: float, folds: int, scored: int, failed: int, percentage: bool = True) -> str:
    """Mean ± deviation, or what keeps it from being one over all folds."""
    if failed:
        return f"failed in {failed} of {folds} folds"
    if not scored:
        return "–"
    text = " ± ".join(percent(value) if percentage else f"{value:.4g}" for value in (mean, sd) if not pd.isna(value))
    return text if scored == folds else f"{text} ({scored} of {folds} folds)"


def score_table(scores: pd.DataFrame, percentage: bool = True) -> tuple[pd.DataFrame, int]:
    """`over_folds` with a column per sampling, and how many columns of labels come before those."""
    keys = ["algorithm", *(name for name in ("size", "split") if name in scores and scores[name].nunique() > 1)]
    figures = scores[["mean", "sd", "folds", "scored", "failed"]].itertuples(index=False)
    texts = scores.assign(text=[score_text(*row, percentage=percentage) for row in figures])  # type: ignore[misc]
    columns = {name: rows.set_index(keys)["text"] for name, rows in texts.groupby("sampling", sort=False)}
    return pd.DataFrame(columns).reset_index(allow_duplicates=True), len(keys)


def render(table: pd.DataFrame, form: Format, labels: int = 1) -> str:
    """The first `labels` columns are aligned left, the others right."""
    if form == "csv":
        return table.map(_no_formula).to_csv(index=False, lineterminator="\n", float_format="%.10g").rstrip("\n")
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


def _no_formula(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, even a quoted one. After an apostrophe it does not."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
