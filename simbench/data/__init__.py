"""What plugins see: datasets, constraints, folds, pairs, distances and training sets."""
