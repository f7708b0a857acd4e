"""Learners. Each states its objective and leaves the numerics to a solver."""

MODULES = {
    **{name: name for name in ("euclidean", "random")},
    **{f"papers.{name}": name for name in ("gradient", "qp", "liblinear", "svm", "mlr")},
    **{name: name for name in ("convex", "logistic", "lowrank", "estimator")},
    **{f"placed.{name}": name for name in ("embedding", "hybrid")},
    "auto.learner": "auto",
}
