"""A table of features with `per_block`, which stands for one feature set per block."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from simbench.base.errors import SimbenchError, located
from simbench.base.names import find_all
from simbench.core.encoder import Encoder
from simbench.core.spec import AlgorithmTable, FeaturesTable
from simbench.core.validation import key_path


def sets_by_table(
    tables: Mapping[str, FeaturesTable], encoders: Mapping[str, Encoder]
) -> dict[str, dict[str, list[str] | None]]:
    """Each table's sets with their blocks. A block's set has its name, after the table's where that is needed."""
    several = sum(table.per_block for table in tables.values()) > 1
    by_table = {}
    for key, table in tables.items():
        by_table[key] = {} if table.per_block else {key: table.blocks}
        with located(key_path("features", key)):
            for block in _each_block(table.blocks, encoders) if table.per_block else ():
                name = f"{key} {block}" if several or block in tables.keys() - {key} else block
                by_table[key][name] = [block]
    return by_table


def _each_block(listed: Sequence[str] | None, encoders: Mapping[str, Encoder]) -> list[str]:
    """Patterns stand for encoded blocks. A plain name may also be one of the dataset's, which are not known yet."""
    if not (listed or encoders):
        raise SimbenchError("per_block needs encoders, or a list of `blocks`.")
    blocks = []
    for name in listed or ["*"]:
        if set(name) & set("*?["):
            encoded = [block for encoder in encoders.values() for block in encoder.blocks]
            blocks += [encoded[place] for place in find_all("encoded block", [name], encoded)]
        else:
            blocks.append(name)
    return blocks


def spelled_out(table: AlgorithmTable, by_table: Mapping[str, Iterable[str]]) -> AlgorithmTable:
    """Where an algorithm names a table of feature sets, it means each of them."""

    def sets(names: Sequence[Any]) -> list[Any]:
        return [each for name in names for each in by_table.get(str(name), [name])]

    changes: dict[str, Any] = {"features": sets(table.features)} if table.features else {}
    for part, values in (("grid", table.grid), ("tune", table.tune)):
        if "features" in values:
            changes[part] = values | {"features": sets(values["features"])}
    return table.model_copy(update=changes)
