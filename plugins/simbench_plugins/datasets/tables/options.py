"""The options of `tables`, split by the file that they are about."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, Literal, Required, Self, TypedDict

from pydantic import ConfigDict, Field, StrictBool, StrictFloat, StrictInt, with_config
from pydantic_core import core_schema

from simbench import SimbenchError

Kind = Literal["triplets", "odd-one-out", "votes", "rankings", "ratings", "matrix", "labels"]
Column = str | Annotated[int, Field(strict=True, gt=0)]
Separator = Literal[",", ";", "\t", "|", " "]
Cell = str | StrictBool | StrictInt | StrictFloat
Filter = dict[str, Cell | list[Cell]]

ANSWERS = ("triplets", "odd-one-out")
IN_ROWS = (*ANSWERS, "votes", "rankings", "ratings", "labels")
ONLY_FOR = {
    "higher": ("ratings", "matrix", "rankings"),
    "sample": ("ratings", "matrix", "labels"),
    **dict.fromkeys(("counts", "weight"), ANSWERS),
    **dict.fromkeys(("choice", "first_position", "keys"), (*ANSWERS, "rankings")),
    **dict.fromkeys(("order", "ranks", "chosen"), ("rankings",)),
    **dict.fromkeys(("columns", "groups", "header", "trial", "where", "unless"), IN_ROWS),
}


class DataFrame:
    """Stands for a pandas data frame in annotations, so that listing the plugins does not import pandas."""

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        def checked(value: Any) -> Any:
            if not is_frame(value):
                raise ValueError("from Python, a data frame.")
            return value

        return core_schema.no_info_plain_validator_function(checked, json_schema_input_schema=core_schema.str_schema())


def is_frame(value: Any) -> bool:
    return hasattr(value, "columns") and hasattr(value, "iloc")


@with_config(ConfigDict(extra="forbid"))
class Source(TypedDict, total=False):
    """Where one block comes from. `ids` is a file that lists the rows' ids."""

    file: Required[Path | DataFrame]
    columns: str | list[str]
    id: Column | Literal[False] | None
    first_id: int | None
    ids: Path
    sheet: str
    header: bool


def index_or_name(column: Column) -> str | int:
    """A spec counts columns from 1, and a `Table` from 0."""
    return column if isinstance(column, str) else column - 1


def as_list(given: Any) -> list[Any]:
    return [] if given is None else given if isinstance(given, list) else [given]


def toml(value: Any) -> str:
    """A name, a number or a list of those, as a message shows it for a spec."""
    return json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True)
class _Options:
    separator: Separator | None
    decimal: str | None
    first_id: int | None

    @classmethod
    def among(cls, given: Mapping[str, Any]) -> Self:
        return cls(**{field.name: given[field.name] for field in fields(cls)})


@dataclass(frozen=True)
class ItemOptions(_Options):
    items: Any
    id: Column | Literal[False] | None
    blocks: dict[str, str | list[str]] | None
    categorical: list[str] | None
    tags: list[str] | None
    labels: list[str] | None
    text: str | None

    def __post_init__(self) -> None:
        for name in ("id", "blocks", "categorical", "tags", "labels", "text") if self.items is None else ():
            if getattr(self, name) is not None:
                raise SimbenchError(f"`{name}` is about the table of items, so it needs `items`.")


@dataclass(frozen=True)
class JudgementOptions(_Options):
    judgements: Any
    kind: Kind
    higher: Literal["similar", "different"] | None
    columns: list[Column] | dict[str, Column | list[Column]] | None
    choice: Column | None
    keys: list[Cell] | None
    first_position: int | None
    counts: Column | list[Column] | None
    order: Column | list[Column] | None
    ranks: Column | list[Column] | None
    chosen: int | str | None
    weight: Column | None
    participant: Column | list[Column] | None
    trial: Column | None
    groups: list[Column] | None
    where: Filter | None
    unless: Filter | None
    consolidate: bool | None
    sample: int | None
    seed: int
    missing: str
    header: bool | None
    sheet: str | None

    def __post_init__(self) -> None:
        for name, kinds in ONLY_FOR.items():
            if getattr(self, name) is not None and self.kind not in kinds:
                raise SimbenchError(f"`{name}` has no meaning for {self.kind}. It is for: {', '.join(kinds)}.")
        if self.higher is None and self.kind in ("ratings", "matrix"):
            raise SimbenchError('say what a higher value means: set higher = "similar" or "different".')
        if self.higher and self.kind == "rankings" and self.ranks is None:
            raise SimbenchError("`higher` has no meaning for rankings, unless `ranks` names the options' values.")
        answers = [name for name in ("choice", "counts", "order", "ranks") if getattr(self, name) is not None]
        if len(answers) > 1:
            raise SimbenchError(f"`{answers[0]}` and `{answers[1]}` each give the answer. Keep one.")
        if isinstance(self.participant, list) and self.kind not in ("ratings", "labels"):
            raise SimbenchError("`participant` takes one column. Only ratings and labels can have one for each person.")
