"""The five hooks. Each returns a mapping from a plugin's name to its function, or to "module:function"."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import pluggy

hookspec = pluggy.HookspecMarker("simbench")
hookimpl = pluggy.HookimplMarker("simbench")

KINDS = ("dataset", "transform", "facet", "sampler", "learner")

Offer = Mapping[str, Callable[..., Any] | str] | None
Function = TypeVar("Function", bound=Callable[..., Any])


@hookspec
def simbench_datasets() -> Offer:
    """Functions `(*, options) -> Dataset`."""


@hookspec
def simbench_transforms() -> Offer:
    """Functions `(train_values, rng, *, options) -> Callable[[Array], Array]`."""


@hookspec
def simbench_facets() -> Offer:
    """Functions `(left, right, *, options) -> Array`."""


@hookspec
def simbench_samplers() -> Offer:
    """Functions `(constraints, rng, *, options) -> Iterable[Fold]`."""


@hookspec
def simbench_learners() -> Offer:
    """Functions `(train, rng, *, options) -> Distance`."""


def traits(
    *, per_item: bool = False, frames: bool = False, missing: bool = False, drops_rest: bool = False
) -> Callable[[Function], Function]:
    """Mark a transform.

    per_item: it looks at one item alone, so it can run once per dataset instead of once per fold.
    frames: it takes one block's `Frames` instead of an array, and returns `Frames` or an array. Implies `per_item`.
    missing: it accepts NaN, to fill it or to pass it on.
    drops_rest: the columns that it is not applied to leave the feature set.
    """
    marks = {"per_item": per_item or frames, "frames": frames, "missing": missing, "drops_rest": drops_rest}

    def mark(function: Function) -> Function:
        function.__dict__["simbench_traits"] = frozenset(name for name, held in marks.items() if held)
        return function

    return mark
