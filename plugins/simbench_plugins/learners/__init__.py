"""Learners. Each states its objective and leaves the numerics to a solver."""
