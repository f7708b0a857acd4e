"""Finding things by the names and patterns that people type."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from simbench.base.errors import SimbenchError, unknown


def column_key(name: str) -> str:
    """A column's name as it is compared: in lower case, with `_` for spaces and hyphens."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def matching(pattern: str, names: Sequence[str]) -> list[int]:
    """The places of the names that fit: exactly, else but for case and spacing, else as a pattern such as `mfcc_*`."""
    if exact := [place for place, name in enumerate(names) if name == pattern]:
        return exact
    keys, wanted = [column_key(name) for name in names], column_key(pattern)
    if alike := [place for place, key in enumerate(keys) if key == wanted]:
        return alike
    # The hyphen of a range such as [1-3] must stay one.
    glob = re.sub(r"[\s_-]+(?![^\[]*\])", "_", pattern.strip().casefold())
    return [place for place, key in enumerate(keys) if fnmatchcase(key, glob)]


def find_all(what: str, patterns: Iterable[str], names: Sequence[str]) -> list[int]:
    """The places of the names that fit any of the patterns, ascending. A pattern that fits none is an error."""
    places: set[int] = set()
    for pattern in patterns:
        found = matching(pattern, names)
        if not found:
            raise SimbenchError(unknown(what, pattern, dict.fromkeys(names)))
        places.update(found)
    return sorted(places)
