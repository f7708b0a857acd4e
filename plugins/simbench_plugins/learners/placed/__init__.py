"""Learners that place each item at a point: by its features, by a free offset, or by both."""
