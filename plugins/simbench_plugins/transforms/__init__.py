"""Transforms of feature columns, fitted on training items."""

MODULES = {
    "linear": "standardize minmax pca",
    "columns": "select unit_length impute noise",
    "scikit": "sklearn",
    "saved": "saved",
    "segments": "mean_std kmeans rotate_to_key peak clip",
}
