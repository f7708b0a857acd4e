"""Solvers on plain arrays. They know nothing of items, folds or specs."""
