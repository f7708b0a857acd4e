"""The learner to use when in doubt: a blend of several models."""
