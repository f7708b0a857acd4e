"""Facets: single aspects in which two items differ."""
