"""Score plugins: binding those that a spec names, and holding them to their contract."""

from pathlib import Path

import numpy as np

from simbench.base.errors import SimbenchError, located
from simbench.base.types import Array
from simbench.core.plugin import Plugin
from simbench.core.spec import Spec
from simbench.core.validation import key_path
from simbench.data.measures.score import Declared
from simbench.data.measures.tested import Compared, Rated


def bind_scores(spec: Spec, folder: Path) -> dict[str, Plugin]:
    """The scores that a spec asks for, by name: its `scores`, and its `metric`."""
    scores: dict[str, Plugin] = {}
    for place, table in enumerate(spec.scores):
        where = key_path("scores", place)
        plugin = Plugin("score", table.use, table.model_extra or {}, folder).check(where, ["use"])
        with located(where):
            declared(plugin)
            if scores.setdefault(plugin.name, plugin) is not plugin:
                raise SimbenchError(f'two scores are called "{plugin.name}". Keep one, or rename its function.')
    if spec.metric and (plugin := Plugin("score", spec.metric, {}, folder)).name not in scores:
        with located("metric"):
            declared(plugin)
        scores[plugin.name] = plugin.check("metric")
    return scores


def declared(plugin: Plugin) -> Declared:
    if (found := getattr(plugin.function, "simbench_score", None)) is None:
        raise SimbenchError(
            f"the score {plugin.name} must declare its direction and its range, as in "
            '@simbench.score_traits(better="higher", range=(0, 1)).'
        )
    return found


def values_of(plugin: Plugin, test: Compared | Rated) -> Array:
    """Call a score, and check what it gives."""
    values = np.asarray(plugin(test), dtype=float)
    if values.shape != (len(test),):
        raise SimbenchError(
            f"the score {plugin.name} must give one value for each of its {len(test)} rows, not {values.size}."
        )
    if not np.isfinite(values).all():
        raise SimbenchError(f"the score {plugin.name} gave NaN or infinite values.")
    return values
