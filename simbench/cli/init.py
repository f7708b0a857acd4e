"""`simbench init`: write a first spec for a study's own files."""

import json
import os
from pathlib import Path
from typing import Literal

from simbench.core.errors import SimbenchError

KINDS = {
    "triplets": "anchor, nearer item, farther item",
    "odd-one-out": "two items, then the odd one out",
    "votes": "three items, then the votes for each as the odd one out",
    "rankings": "an anchor, then its similar and dissimilar items, or items from nearest to farthest",
    "ratings": "item, item, value",
    "matrix": "one item's values against all items",
    "labels": "item, class",
}

TEMPLATE = """\
# Paths are relative to this file. `simbench check` describes the data without fitting anything.
seed = 0
# sizes = [50, 100, 200, "all"]   # training sizes, for a learning curve

[dataset]
use = "tables"
items = {items}
judgements = {judgements}
kind = "{kind}"   # each row: {row}
{options}\
# missing = "drop"   # leave out, and count, judgements with an unknown item or a missing value

# Every feature is used as it is. To put features with different units on one scale:
# [features.scaled]
# transforms = [{{ use = "standardize" }}]

# The baseline, which learns nothing: all features count equally.
[algorithms.euclidean]

# A learner that chooses its model and penalty on the training data.
[algorithms.auto]
"""


def init(
    items: Path,
    judgements: Path,
    /,
    *,
    kind: Literal["triplets", "odd-one-out", "votes", "rankings", "ratings", "matrix", "labels"],
    higher: Literal["similar", "different"] | None = None,
    choice: str | None = None,
    out: Path = Path("study.toml"),
) -> None:
    """Write a commented spec for your own items and judgements.

    Parameters
    ----------
    items
        A table or array of features, or a folder of sounds.
    judgements
        The table of answers.
    kind
        What the judgements are.
    higher
        For ratings and matrices: what a higher value means.
    choice
        For triplets and odd-one-out answers: the column, by name or position, that says which item was chosen.
    out
        The spec to write. An existing file is never overwritten.
    """
    for path in (items, judgements):
        if not path.exists():
            raise SimbenchError(f"{path}: there is no such file or folder.")
    if (higher is None) == (kind in ("ratings", "matrix")):
        raise SimbenchError(
            "--higher similar or --higher different is needed for ratings and matrices, and only there."
        )
    if choice and kind not in ("triplets", "odd-one-out"):
        raise SimbenchError("--choice is for triplets and odd-one-out answers only.")
    if out.suffix.lower() != ".toml":
        raise SimbenchError(f"{out}: the spec is TOML, so its name must end in .toml.")
    options = f'higher = "{higher}"   # what a higher value means\n' if higher else ""
    if choice:
        options += f"choice = {int(choice) if choice.isdecimal() else _quoted(choice)}   # which item was chosen\n"
    text = TEMPLATE.format(
        items=_quoted(_relative(items, out)),
        judgements=_quoted(_relative(judgements, out)),
        kind=kind,
        row="the items shown, and the choice" if choice else KINDS[kind],
        options=options,
    )
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise SimbenchError(f"{out}: cannot write it ({error.strerror}). Choose another name with --out.") from error
    print(f"Wrote {out}. Look at the data with `simbench check {out}`, then run `simbench {out}`.")


def _relative(path: Path, spec: Path) -> str:
    path, folder = path.parent.resolve() / path.name, spec.parent.resolve()
    return (Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path).as_posix()


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # JSON's escapes are all valid in TOML
