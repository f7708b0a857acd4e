"""Facets: single aspects in which two items differ."""

MODULES = {"distances": "absolute squared euclidean manhattan cosine jaccard mismatch"}
