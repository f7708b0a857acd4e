"""What a plugin fitted, as named arrays and back. Restoring runs no code but the plugin's own."""

from collections.abc import Mapping
from typing import Any, get_args

import numpy as np

from simbench.base.errors import SimbenchError, located
from simbench.core.plugin import Plugin, annotation, signature
from simbench.data.distances import Distance, Mahalanobis, WeightedFacets

STOCK = {"WeightedFacets": WeightedFacets, "Mahalanobis": Mahalanobis}


def state_of(plugin: Plugin, fitted: Any) -> tuple[str, dict[str, np.ndarray]]:
    """The name of its class, and the arrays from which `restore` can rebuild it."""
    state = fitted.state() if hasattr(fitted, "state") else None
    arrays = {name: np.asarray(value) for name, value in (state or {}).items()}
    if state is None or any(value.dtype.hasobject for value in arrays.values()):
        raise SimbenchError(
            f"the {plugin.kind} {plugin.name} cannot be saved: what it returns has no state() of named arrays."
        )
    return fitted.kind if isinstance(fitted, Distance) else type(fitted).__name__, arrays


def restore(plugin: Plugin, kind: str, state: Mapping[str, np.ndarray]) -> Any:
    """Call the class that the plugin is annotated to return with the state as keywords."""
    if kind in STOCK:
        return STOCK[kind](**state)
    with located(f"the {plugin.kind} {plugin.name} cannot be restored"):
        returned = annotation(plugin.function, signature(plugin.function).return_annotation, STOCK)
        classes = [each for each in get_args(returned) or [returned] if hasattr(each, "state") and each is not Distance]
        classes = [each for each in classes if len(classes) == 1 or each.__name__ == kind]
        if not classes:
            raise SimbenchError(f"annotate it as returning {kind}, a class that takes its state() as keywords.")
        return classes[0](**state)
