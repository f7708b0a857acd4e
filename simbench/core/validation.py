"""Turning Pydantic's findings into messages with a key path and the nearest valid name."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from simbench.base.errors import SimbenchError, suggest


def key_path(*parts: str | int) -> str:
    """Join keys as they are written in TOML: `features.pca.transforms[0].use`."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts if part != "").lstrip(".")


def validate[Model: BaseModel](
    model: type[Model], data: Mapping[str, Any], where: str = "", moved: Mapping[str, str] = {}
) -> Model:
    """Validate a table found at `where`. `moved` gives the place of keys that were written elsewhere."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        found: dict[tuple[str | int, ...], list[str]] = {}
        for detail in error.errors(include_url=False):
            found.setdefault(_written(detail, data), []).append(_complaint(detail))
        keys = max(found, key=len)  # of a union's branches, the one that got furthest
        place = moved.get(str(keys[0]), where) if keys else where
        complaint = " Or: ".join(dict.fromkeys(found[keys]))
        raise SimbenchError(f"{key_path(place, *keys) or 'the spec'}: {complaint}") from None


def _written(detail: Mapping[str, Any], data: Any) -> tuple[str | int, ...]:
    """The part of an error's location that the user wrote, without the names of a union's branches."""
    keys = []
    for part in detail["loc"]:
        listed = isinstance(data, Sequence) and not isinstance(data, str) and isinstance(part, int)
        if (listed and part < len(data)) or (isinstance(data, Mapping) and part in data):
            keys.append(part)
            data = data[part]
    if detail["type"] == "missing":
        keys.append(detail["loc"][-1])
    elif detail["type"] == "unknown_key":
        keys.append(detail["ctx"]["key"])
    return tuple(keys)


def _complaint(detail: Mapping[str, Any]) -> str:
    kind, message = detail["type"], detail["msg"]
    if kind == "missing":
        return "this is required."
    if kind == "extra_forbidden":
        return "unknown key."
    if kind in ("value_error", "unknown_key"):
        return message.removeprefix("Value error, ")
    message = re.sub(r"a valid dictionary.*", "a table", message.removeprefix("Input "))
    choices = re.findall(r"'([^']*)'", message) if kind in ("literal_error", "enum") else []
    return f"{message[0].lower()}{message[1:]}, not {detail['input']!r:.60}.{suggest(str(detail['input']), choices)}"
