"""The hooks. Each returns a mapping from a plugin's name to its function, or to "module:function"."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import pluggy

hookspec = pluggy.HookspecMarker("simbench")
hookimpl = pluggy.HookimplMarker("simbench")

KINDS = ("dataset", "encoder", "transform", "facet", "sampler", "learner", "score")

Offer = Mapping[str, Callable[..., Any] | str] | None
Function = TypeVar("Function", bound=Callable[..., Any])


@hookspec
def simbench_datasets() -> Offer:
    """Functions `(*, options) -> Dataset`."""


@hookspec
def simbench_encoders() -> Offer:
    """Functions `(stimuli, *, options) -> Array | Block | Frames`, or a mapping of those."""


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


@hookspec
def simbench_scores() -> Offer:
    """Functions `(test, *, options) -> Array`, marked with `score_traits`."""


@dataclass(frozen=True, kw_only=True)
class traits:
    """All that simbench knows of a plugin beside its options. Use it as a decorator.

    per_item: a transform looks at one item alone, so it can run once per dataset instead of once per fold.
    frames: it takes one block's `Frames` instead of an array, and returns `Frames` or an array. Implies `per_item`.
    missing: it accepts NaN, to fill it or to pass it on.
    drops_rest: the columns that it is not applied to leave the feature set.
    squares: a facet is a sum of squared differences, so that weights on it give a Euclidean space.
    baseline: a learner learns nothing.
    featureless: a learner uses no features, so it does not apply to new items.
    features_optional: a learner also runs on data without features.
    media: what an encoder takes, among "sounds", "pictures" and "texts". By default, any.
    outline: a quick function `(folder, **options) -> Outline` of an encoder, where `folder` is the spec's.
    default: given the constraints (an encoder: the stimuli), whether a spec that names none of this kind gets it.
        A default score stays beside those that a spec names.
    """

    per_item: bool = False
    frames: bool = False
    missing: bool = False
    drops_rest: bool = False
    squares: bool = False
    baseline: bool = False
    featureless: bool = False
    features_optional: bool = False
    media: Sequence[str] = ()
    outline: Callable[..., Any] | None = None
    default: Callable[[Any], bool] | None = None

    @property
    def runs_bare(self) -> bool:
        return self.featureless or self.features_optional

    def __call__(self, function: Function) -> Function:
        function.__dict__["simbench_traits"] = replace(self, per_item=self.per_item or self.frames)
        return function
