"""Scores. Each gives one value per test row, and the score is their weighted mean."""

MODULES = {
    "accuracies": "accuracy weighted_accuracy ranking_accuracy odd_one_out_accuracy",
    "correlations": "spearman kendall pearson",
    "likelihood": "log_loss",
}
