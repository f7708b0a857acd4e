"""From a spec with `studies` to each study's own spec, with the suite's tables laid over it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import Field

from simbench.base.errors import SimbenchError, located
from simbench.base.limits import MAX_STUDIES
from simbench.core.plugin import Plugin
from simbench.core.spec import AlgorithmTable, DatasetTable, Name, Names, Spec
from simbench.core.spec_file import check_size, shipped_specs
from simbench.core.study import SpecSource, Study, bind_study, read_source
from simbench.core.validation import key_path, validate


class SuiteSpec(Spec):
    studies: Names = Field(description="Specs and suites: files beside this one, or the names of shipped ones.")
    dataset: DatasetTable | None = None  # type: ignore[assignment]
    algorithms: dict[Name, AlgorithmTable] = {}  # noqa: RUF012


@dataclass(frozen=True)
class Member:
    """A study's spec, not yet bound. `name` is its folder and its column, and `source` is what messages call it.

    homes: as for `bind_study`.
    problem: why its spec cannot be read.
    """

    name: str
    source: str
    folder: Path
    data: Any = None
    homes: Mapping[str, Path] = field(default_factory=dict)
    problem: str = ""

    def bind(self) -> Study:
        if self.problem:
            raise SimbenchError(self.problem)
        return bind_study(self.source, self.name, self.folder, self.data, self.homes)


@dataclass(frozen=True)
class Suite:
    name: str
    stem: str
    title: str
    members: Sequence[Member]


def load(source: SpecSource, algorithms: Sequence[str] = ()) -> Study | Suite:
    """A study or a suite, joined by these learners: installed ones, or `file.py:function` from the working folder."""
    name, stem, folder, data = read_source(source)
    added = _tables_of(algorithms)
    if not _is_suite(data):
        return _overlaid(Member(stem, name, folder, data), added, Path.cwd()).bind()
    members = _members(name, folder, data, [])
    members = _named_apart([_overlaid(member, added, Path.cwd()) for member in members], name)
    return Suite(name, stem, data.get("title") or stem, members)


def _is_suite(data: Any) -> bool:
    return isinstance(data, dict) and "studies" in data


def _tables_of(learners: Sequence[str]) -> dict[str, Any]:
    """A function in a file is labelled without its folder, unless that tells two apart."""
    short = Counter(Path(use).name for use in set(learners))
    for use in learners:
        with located(f"--algorithm {use}"):
            Plugin("learner", use).function  # noqa: B018
    tables = {Path(use).name if short[Path(use).name] == 1 else use: {"use": use} for use in learners}
    return {"algorithms": tables} if tables else {}


def _members(name: str, folder: Path, data: dict[str, Any], within: list[Path]) -> list[Member]:
    """`within` has the files of the suites that this one stands in."""
    with located(name):
        check_size(data)
        spec = validate(SuiteSpec, data)
        if spec.dataset:
            raise SimbenchError("it has both `studies` and `dataset`. A suite's data is that of its studies.")
        for key, table in spec.algorithms.items():
            with located(key_path("algorithms", key, "use")):
                Plugin("learner", table.use or key, {}, folder).function  # noqa: B018
    tables = {key: value for key, value in data.items() if key not in ("studies", "title", "dataset")}
    if spec.innocent:
        tables["innocent"] = [str(folder / model) for model in spec.innocent]
    members: list[Member] = []
    for entry in spec.studies:
        members += [member for member in _found(entry, folder, within) if member not in members]
        if len(members) > MAX_STUDIES:
            raise SimbenchError(f"{name}: a suite may have at most {MAX_STUDIES} studies.")
    members = [_overlaid(member, tables, folder) for member in members]
    readable = [member for member in members if isinstance(member.data, dict)]
    for key in spec.algorithms:
        if readable and not any(member.homes.get(f"algorithms.{key}") == folder for member in readable):
            raise SimbenchError(f"{name}: {key_path('algorithms', key)}: no study has the feature sets that it names.")
    return members


def _found(entry: str, folder: Path, within: list[Path]) -> Iterator[Member]:
    """The studies that one entry of `studies` stands for."""
    path = folder / Path(entry).expanduser()
    path = (path if path.is_file() else shipped_specs().get(entry, path)).resolve()
    if path in within:
        raise SimbenchError(f"{path}: this suite is among its own studies.")
    shown = path.stem if path in shipped_specs().values() else str(_near(path))
    try:
        *_, data = read_source(path if path.is_file() else _near(path))
    except SimbenchError as error:
        yield Member(path.stem, shown, path.parent, problem=str(error))
        return
    if _is_suite(data):
        yield from _members(shown, path.parent, data, [*within, path])
    else:
        yield Member(path.stem, shown, path.parent, data)


def _near(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _overlaid(member: Member, tables: Mapping[str, Any], folder: Path) -> Member:
    """These algorithms join the study's, and any other table replaces the study's."""
    own = member.data
    if not tables or not isinstance(own, dict) or not isinstance(algorithms := own.get("algorithms") or {}, dict):
        return member  # binding it will say what is wrong
    data = own | {key: value for key, value in tables.items() if key != "algorithms"}
    homes = dict(member.homes) | dict.fromkeys(tables.keys() - {"algorithms"}, folder)
    if "samplings" in tables and "ranked" not in tables and str(own.get("ranked")) not in (tables["samplings"] or ()):
        data.pop("ranked", None)
    if "metric" in tables and tables["metric"] != own.get("metric") and "published" not in tables:
        data.pop("published", None)
    sets = data.get("features") or {"all": {}}
    if "features" in tables:  # an algorithm whose feature sets are gone runs on the new ones
        algorithms = {key: _among(table, sets) or _without_features(table) for key, table in algorithms.items()}
    for key, table in (tables.get("algorithms") or {}).items():
        if fitting := _among(table, sets):
            algorithms, homes[f"algorithms.{key}"] = algorithms | {key: fitting}, folder
    return replace(member, data=data | {"algorithms": algorithms}, homes=homes)


def _among(table: Any, sets: Any) -> Any:
    """An algorithm's table with only those of its feature sets that exist, or None if none does."""
    if not table or not isinstance(table, dict):
        return table or {"use": None}
    if not isinstance(sets, dict) or any(isinstance(each, dict) and each.get("per_block") for each in sets.values()):
        return table  # their names are not known before the encoders are bound
    table = dict(table)
    for part in ("grid", "tune"):
        if isinstance(table.get(part), dict):
            table[part] = dict(table[part])
    for holder in (table, table.get("grid"), table.get("tune")):
        if isinstance(holder, dict) and isinstance(named := holder.get("features"), str | list):
            holder["features"] = [name for name in ([named] if isinstance(named, str) else named) if str(name) in sets]
            if not holder["features"]:
                return None
    return table


def _without_features(table: dict[str, Any]) -> dict[str, Any]:
    inner = {key: _without_features(table[key]) for key in ("grid", "tune") if isinstance(table.get(key), dict)}
    return {key: value for key, value in (table | inner).items() if key != "features"}


def _named_apart(members: list[Member], suite: str) -> list[Member]:
    """Specs of one name, such as two study.toml, take their folders' names too."""
    counts = Counter(member.name.casefold() for member in members)
    members = [
        replace(member, name=f"{member.folder.name}-{member.name}") if counts[member.name.casefold()] > 1 else member
        for member in members
    ]
    seen: dict[str, Member] = {}
    for member in members:
        if (first := seen.setdefault(member.name.casefold(), member)) is member:
            continue
        if first.source == member.source:
            raise SimbenchError(f"{suite}: {member.source} is in it twice, with different tables. Keep one.")
        raise SimbenchError(f'{suite}: {first.source} and {member.source} are both called "{member.name}". Rename one.')
    return members
