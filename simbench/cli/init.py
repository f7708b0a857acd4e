"""`simbench init`: write a first spec for a study's own files."""

import json
import os
from pathlib import Path
from typing import Literal

from simbench.base.errors import SimbenchError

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
# columns = [1, 2, 3]   # which columns to read, by name or position, if other columns come first
# missing = "drop"   # leave out, and count, judgements with an unknown item or a missing value

{features}
# The baseline, which learns nothing: all features count equally.
[algorithms.euclidean]

# A learner that chooses its model and penalty on the training data.
[algorithms.auto]
"""


AS_GIVEN = """\
# Every feature is used as it is. To put features with different units on one scale:
# [features.scaled]
# transforms = ["standardize"]
"""
SOUNDS = """\
[features.scaled]
transforms = ["standardize"]
# blocks = ["mfcc"]   # for single notes, whose tempo and key mean little
"""


def init(
    *files: Path,
    kind: Literal["triplets", "odd-one-out", "votes", "rankings", "ratings", "matrix", "labels"],
    higher: Literal["similar", "different"] | None = None,
    choice: str | None = None,
    participant: str | None = None,
    out: Path = Path("study.toml"),
) -> None:
    """Write a commented spec for your own items and judgements.

    Parameters
    ----------
    files
        ITEMS JUDGEMENTS: a table or array of features, or a folder of sounds; then the table of answers. Several
        files of items, such as embeddings, are compared with each other.
    kind
        What the judgements are.
    higher
        For ratings and matrices: what a higher value means.
    choice
        For triplets and odd-one-out answers: the column, by name or position, that says which item was chosen.
    participant
        The column, by name or position, that says who judged.
    out
        The spec to write. An existing file is never overwritten.
    """
    if len(files) < 2:
        raise SimbenchError("give the items and the judgements: simbench init ITEMS JUDGEMENTS --kind KIND")
    *items, judgements = files
    for path in files:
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
    for key, column, meaning in (
        ("choice", choice, "which item was chosen"),
        ("participant", participant, "who judged"),
    ):
        if column:
            options += f"{key} = {int(column) if column.isdecimal() else _quoted(column)}   # {meaning}\n"
    sources, features = _quoted(_relative(items[0], out)), SOUNDS if items[0].is_dir() else AS_GIVEN
    if len(items) > 1:
        distinct = len({path.stem for path in items}) == len(items)
        names = [_quoted(path.stem if distinct else f"{path.stem}_{k}") for k, path in enumerate(items, 1)]
        pairs = zip(names, items, strict=True)
        sources = f"{{ {', '.join(f'{name} = {_quoted(_relative(path, out))}' for name, path in pairs)} }}"
        features = "# Each file is a feature set of its own, and every algorithm runs on each.\n"
        features += "\n".join(f"[features.{name}]\nblocks = [{name}]\n" for name in names)
    text = TEMPLATE.format(
        items=sources,
        features=features,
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
