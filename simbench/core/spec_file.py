"""Reading a spec from TOML or YAML, within limits."""

import re
import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from simbench.base.errors import SimbenchError, suggest
from simbench.base.limits import MAX_SPEC_BYTES, MAX_SPEC_DEPTH, MAX_SPEC_VALUES
from simbench.base.text import read_text

TOO_DEEP = f"it is nested more than {MAX_SPEC_DEPTH} levels deep."
ENDLESS_KEY = re.compile(r"""(?m)(?:^|[{,])[ \t\[]*(?:(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*\.[ \t]*){100}""")


def shipped_specs() -> dict[str, Path]:
    """The specs that come with simbench, by name."""
    package = find_spec("simbench_specs")
    folders = package.submodule_search_locations or [] if package else []
    return {path.stem: path for folder in folders for path in sorted(Path(folder).glob("*.toml"))}


def find_spec_file(name: str | Path) -> Path:
    """A spec file, or else the shipped spec of that name."""
    path = Path(name)
    with suppress(OSError):
        if path.is_file():
            return path
    shipped = shipped_specs()
    if str(name) in shipped:
        return shipped[str(name)]
    beside = [str(file) for file in path.parent.glob("*.*ml")]
    raise SimbenchError(
        f"{name}: there is no such spec file.{suggest(str(name), [*shipped, *beside])} "
        f"The shipped specs are: {', '.join(shipped)}."
    )


def read_spec_file(path: Path) -> Any:
    """The file's content as plain dicts and lists."""
    parsers: dict[str, Callable[[str], Any]] = {".toml": _parse_toml, ".yaml": _parse_yaml, ".yml": _parse_yaml}
    if path.suffix.lower() not in parsers:
        raise SimbenchError(f"{path}: a spec's name must end in .toml, .yaml or .yml.")
    if path.stat().st_size > MAX_SPEC_BYTES:
        raise SimbenchError(f"{path}: a spec may have at most {MAX_SPEC_BYTES:,} bytes.")
    text = read_text(path)
    try:
        return parsers[path.suffix.lower()](text)
    except RecursionError:
        raise SimbenchError(f"{path}: {TOO_DEEP}") from None
    except Exception as error:  # parsers raise plain ValueError and TypeError too, for a bad date or key
        raise SimbenchError(f"{path}: {error}") from None


def check_size(root: Any, children: Callable[[Any], Iterable[Any]] | None = None) -> None:
    """Refuse a tree that is too deep or too large once every alias is expanded."""
    level, count = [root], 0
    for _ in range(MAX_SPEC_DEPTH + 1):
        below: list[Any] = []
        for node in level:
            below.extend((children or _contents)(node))
            if count + len(below) > MAX_SPEC_VALUES:
                raise SimbenchError(f"it holds more than {MAX_SPEC_VALUES:,} values, counting each use of an alias.")
        level, count = below, count + len(below)
    if level:
        raise SimbenchError(TOO_DEEP)


def _contents(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()


def _parse_toml(text: str) -> Any:
    if ENDLESS_KEY.search(text):  # the parser's memory grows with the square of a key's parts
        raise SimbenchError(TOO_DEEP)
    return tomllib.loads(text)


def _parse_yaml(text: str) -> Any:
    """YAML 1.2, in which `no` is text, `1e-3` is a number and a repeated key is an error."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import MarkedYAMLError
    from ruamel.yaml.tokens import (
        FlowMappingEndToken,
        FlowMappingStartToken,
        FlowSequenceEndToken,
        FlowSequenceStartToken,
    )

    try:
        depth = 0  # the scanner's time grows with the square of the open brackets, so stop it early
        for token in YAML(typ="safe", pure=True).scan(text):
            depth += isinstance(token, FlowMappingStartToken | FlowSequenceStartToken)
            depth -= isinstance(token, FlowMappingEndToken | FlowSequenceEndToken)
            if depth > MAX_SPEC_DEPTH:
                raise SimbenchError(TOO_DEEP)
        yaml = YAML(typ="safe", pure=True)
        root = yaml.compose(text)
        if root is None:
            return {}
        check_size(root, _yaml_children)  # before merge keys copy anything
        return yaml.constructor.construct_document(root)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise SimbenchError(f"line {mark.line + 1}: {error.problem or error.context}.") from None


def _yaml_children(node: Any) -> Iterable[Any]:
    if node.id != "mapping":
        return _contents(node.value)
    seen = set()
    for key, _ in node.value:  # the library misses a repeated key in a table that also has a merge key
        if key.id != "scalar" or key.value in seen:
            problem = f'the key "{key.value}" is repeated' if key.id == "scalar" else "a key must be text"
            raise SimbenchError(f"line {key.start_mark.line + 1}: {problem}.")
        seen.add(key.value)
    return [value for _, value in node.value]
