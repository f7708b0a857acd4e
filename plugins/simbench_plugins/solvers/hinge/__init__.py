"""Hinge losses, solved to a duality gap: facet weights in `facets`, and a full matrix in `metric`."""
