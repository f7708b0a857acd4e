"""The kernel: spec → plugins bound → dataset → folds → cells → cube."""
