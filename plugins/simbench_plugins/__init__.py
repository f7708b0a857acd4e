"""The built-in plugins. They register as anybody else's do, and each is imported only when a spec uses it.

Each folder's `MODULES` says which of its modules holds which plugins.
"""

from types import ModuleType

import simbench
from simbench_plugins import datasets, encoders, facets, learners, samplers, scores, transforms


def _offer(package: ModuleType) -> dict[str, str]:
    return {
        name: f"{package.__name__}.{module}:{name.replace('-', '_')}"
        for module, names in package.MODULES.items()
        for name in names.split()
    }


@simbench.hookimpl
def simbench_datasets() -> dict[str, str]:
    return _offer(datasets)


@simbench.hookimpl
def simbench_encoders() -> dict[str, str]:
    return _offer(encoders)


@simbench.hookimpl
def simbench_transforms() -> dict[str, str]:
    return _offer(transforms)


@simbench.hookimpl
def simbench_facets() -> dict[str, str]:
    return _offer(facets)


@simbench.hookimpl
def simbench_samplers() -> dict[str, str]:
    return _offer(samplers)


@simbench.hookimpl
def simbench_learners() -> dict[str, str]:
    return _offer(learners)


@simbench.hookimpl
def simbench_scores() -> dict[str, str]:
    return _offer(scores)
