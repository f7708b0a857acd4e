"""The built-in plugins. They register as anybody else's do, and each is imported only when a spec uses it."""

import simbench


def _offer(package: str, modules: dict[str, str]) -> dict[str, str]:
    return {
        name: f"{__name__}.{package}.{module}:{name.replace('-', '_')}"
        for module, names in modules.items()
        for name in names.split()
    }


@simbench.hookimpl
def simbench_datasets() -> dict[str, str]:
    names = ("tables", "simulated", "magnatagatune", "magnatagatune-raw", "things")
    return _offer("datasets", {name.replace("-", "_"): name for name in names})


@simbench.hookimpl
def simbench_transforms() -> dict[str, str]:
    return _offer(
        "transforms",
        {
            "linear": "standardize minmax pca",
            "columns": "select unit_length impute noise",
            "scikit": "sklearn",
            "saved": "saved",
            "segments": "mean_std kmeans rotate_to_key peak clip",
        },
    )


@simbench.hookimpl
def simbench_facets() -> dict[str, str]:
    return _offer("facets", {"distances": "absolute squared euclidean manhattan cosine jaccard mismatch"})


@simbench.hookimpl
def simbench_samplers() -> dict[str, str]:
    return _offer("samplers", {"drawn": "constraints groups components items", "given": "given"})


@simbench.hookimpl
def simbench_learners() -> dict[str, str]:
    names = "euclidean random gradient qp liblinear svm mlr convex logistic lowrank auto estimator"
    return _offer("learners", {name: name for name in names.split()})
