"""The options of `tables`, split by the file that they are about."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, Literal, Required, Self, TypedDict

from pydantic import ConfigDict, Field, with_config

from simbench import SimbenchError

Kind = Literal["triplets", "odd-one-out", "votes", "rankings", "ratings", "matrix", "labels"]
Column = str | Annotated[int, Field(strict=True, gt=0)]
Separator = Literal[",", ";", "\t", "|", " "]

ANSWERS = ("triplets", "odd-one-out")
ONLY_FOR = {
    "higher": ("ratings", "matrix"),
    "sample": ("ratings", "matrix", "labels"),
    **dict.fromkeys(("choice", "first_position", "weight"), ANSWERS),
    **dict.fromkeys(
        ("columns", "participant", "groups", "header"), (*ANSWERS, "votes", "rankings", "ratings", "labels")
    ),
}


@with_config(ConfigDict(extra="forbid"))
class Source(TypedDict, total=False):
    """Where one block comes from. `ids` is a file that lists the rows' ids."""

    file: Required[Path]
    columns: str | list[str]
    id: Column | Literal[False] | None
    first_id: int
    ids: Path
    sheet: str
    header: bool


def index_or_name(column: Column) -> str | int:
    """A spec counts columns from 1, and a `Table` from 0."""
    return column if isinstance(column, str) else column - 1


@dataclass(frozen=True)
class _Options:
    separator: Separator | None
    decimal: str | None

    @classmethod
    def among(cls, given: Mapping[str, Any]) -> Self:
        return cls(**{field.name: given[field.name] for field in fields(cls)})


@dataclass(frozen=True)
class ItemOptions(_Options):
    items: Path | dict[str, Path | Source]
    id: Column | Literal[False] | None
    first_id: int
    blocks: dict[str, str | list[str]] | None
    categorical: list[str] | None
    tags: list[str] | None
    labels: list[str] | None


@dataclass(frozen=True)
class JudgementOptions(_Options):
    judgements: Path
    kind: Kind
    higher: Literal["similar", "different"] | None
    columns: list[Column] | dict[str, Column | list[Column]] | None
    choice: Column | None
    first_position: int | None
    weight: Column | None
    participant: Column | None
    groups: list[Column] | None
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
        if self.higher is None and self.kind in ONLY_FOR["higher"]:
            raise SimbenchError('say what a higher value means: set higher = "similar" or "different".')
