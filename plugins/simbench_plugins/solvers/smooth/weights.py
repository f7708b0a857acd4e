"""Non-negative weights on the columns of a table with one row per pair, at a cost that is linear in the columns."""

import numpy as np

from simbench import Array
from simbench_plugins.solvers.smooth.lbfgs import Effort, minimise
from simbench_plugins.solvers.smooth.losses import Comparisons, softmax
from simbench_plugins.solvers.solution import Solution


def solve_weights(
    table: Array, variances: Array, asked: Comparisons, penalties: Array, start: Array, effort: Effort
) -> Solution:
    """Minimise softmax(table·w) + ½ Σ penalty·w² for each column w of `start`, in one pass over the table a step.

    With k such columns, the pair k·p + i of `asked` is the table's row p under the weights in column i.
    """
    problems = start.shape[1]
    scale = 1 / np.sqrt(penalties + 0.3 * asked.total / problems * variances)
    scale, penalties = (np.repeat(each, problems).astype(np.float32) for each in (scale, penalties))

    def objective(x: Array) -> tuple[float, Array]:
        w = x * scale
        value, slopes = softmax(asked, (table @ w.reshape(start.shape)).ravel())
        pull = penalties * w
        return value + float(pull @ w) / 2, (pull + (slopes.reshape(-1, problems).T @ table).T.ravel()) * scale

    x, converged = minimise(objective, start.ravel() / scale, effort, nonnegative=True)
    return Solution((x * scale).reshape(start.shape), converged)


def nearest_weights(rows: Array, targets: Array, effort: Effort) -> Array:
    """Minimise ‖rows·w − targets‖² over w ≥ 0, for columns and targets of about length 1."""
    rows, targets = rows.astype(np.float32), targets.astype(np.float32)

    def objective(w: Array) -> tuple[float, Array]:
        residuals = rows @ w - targets
        return float(residuals @ residuals) / 2, residuals @ rows

    return minimise(objective, np.zeros(rows.shape[1]), effort, nonnegative=True).weights.astype(float)
