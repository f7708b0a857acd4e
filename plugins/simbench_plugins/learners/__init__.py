"""Learners. Each states its objective and leaves the numerics to a solver."""

NAMES = "euclidean random gradient qp liblinear svm mlr convex logistic lowrank auto estimator"
MODULES = {name: name for name in NAMES.split()}
