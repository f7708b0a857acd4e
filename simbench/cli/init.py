"""`simbench init`: write a first spec for a study's own files."""

import glob
import os
import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from simbench.base.errors import SimbenchError

if TYPE_CHECKING:
    from simbench.data.dataset import Dataset


def init(
    *files: Path,
    kind: Literal["triplets", "odd-one-out", "votes", "rankings", "ratings", "matrix", "labels"],
    higher: Literal["similar", "different"] | None = None,
    choice: str | None = None,
    keys: str | None = None,
    participant: str | None = None,
    text: str | None = None,
    out: Path = Path("study.toml"),
) -> None:
    """Write a commented spec for your own items and judgements, with the role of each column.

    Parameters
    ----------
    files
        [ITEMS] JUDGEMENTS: a table or array of features, or a folder of sounds, pictures or texts; then the answers,
        as a file, a folder, a zip archive or a pattern in quotes. Several files of items, such as embeddings, are
        compared with each other.
    kind
        What the judgements are.
    higher
        For ratings and matrices: what a higher value means.
    choice
        For triplets, odd-one-out answers and rankings: the column, by name or position, that says which item was
        chosen.
    keys
        What that column holds for each option, in the order shown, as in f,j.
    participant
        The column, by name or position, that says who judged; or `file`.
    text
        The column of the items that holds their texts, for a pretrained model to read.
    out
        The spec to write. An existing file is never overwritten.
    """
    from simbench.authoring.first_spec import first_spec

    if not files:
        raise SimbenchError("give the judgements, after the items if there are any: simbench init ITEMS JUDGEMENTS")
    *items, judgements = files
    for path in files:
        if not path.exists() and not (path is judgements and glob.glob(str(path), recursive=True)):  # noqa: PTH207
            raise SimbenchError(f"{path}: there is no such file or folder.")
    if (higher is None) == (kind in ("ratings", "matrix")):
        raise SimbenchError(
            "--higher similar or --higher different is needed for ratings and matrices, and only there."
        )
    if (choice or keys) and kind not in ("triplets", "odd-one-out", "rankings"):
        raise SimbenchError("--choice and --keys are for triplets, odd-one-out answers and rankings only.")
    if out.suffix.lower() != ".toml":
        raise SimbenchError(f"{out}: the spec is TOML, so its name must end in .toml.")
    _refuse_answers_as_items(items, judgements)
    given = {
        "items": _sources(items, out),
        "judgements": _relative(judgements, out),
        "kind": kind,
        "higher": higher,
        "choice": _column(choice),
        "keys": keys and keys.split(","),
        "participant": _column(participant),
        "text": text,
    }
    options = {key: value for key, value in given.items() if value}
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        dataset, refusal = _read(first_spec(options, None, items), out)
        with out.open("x", encoding="utf-8") as file:
            file.write(first_spec(options, dataset, items))
    except OSError as error:
        raise SimbenchError(f"{out}: cannot write it ({error.strerror}). Choose another name with --out.") from error
    if refusal:
        print(f"Wrote {out}, but it cannot read the data yet:\n\n{refusal}\n")
        print(f"Options go under [dataset]. Then look at the data with `simbench check {out}`.")
    else:
        print(f"Wrote {out}. Look at the data with `simbench check {out}`, then run `simbench {out}`.")


def _read(spec: str, out: Path) -> tuple[Dataset | None, str]:
    """The spec's dataset, or else why it cannot be read."""
    from simbench.core.plugin import Plugin

    if out.exists():
        return None, ""
    options = tomllib.loads(spec)["dataset"]
    try:
        return Plugin("dataset", options.pop("use"), options, out.parent).check("dataset")(), ""
    except SimbenchError as error:
        return None, str(error)


def _refuse_answers_as_items(items: list[Path], judgements: Path) -> None:
    """A shell spreads `logs/*.csv` into several names, and all but the last would pass for items."""

    def start(path: Path) -> bytes:
        with path.open("rb") as file:
            return file.readline(10_000)

    alike = [path for path in items if path.suffix == judgements.suffix in (".csv", ".tsv", ".txt") and path.is_file()]
    if judgements.is_file() and (twins := [path for path in alike if start(path) == start(judgements)]):
        raise SimbenchError(
            f"{twins[0]} has the same columns as {judgements}. Give several files of judgements as their folder, or "
            f'as a pattern in quotes: "{judgements.parent.as_posix()}/*{judgements.suffix}".'
        )


def _sources(items: list[Path], out: Path) -> Any:
    if len(items) < 2:
        return items and _relative(items[0], out)
    distinct = len({path.stem for path in items}) == len(items)
    return {path.stem if distinct else f"{path.stem}_{k}": _relative(path, out) for k, path in enumerate(items, 1)}


def _column(given: str | None) -> str | int | None:
    return int(given) if given and given.isdecimal() else given


def _relative(path: Path, spec: Path) -> str:
    path, folder = path.parent.resolve() / path.name, spec.parent.resolve()
    return (Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path).as_posix()
