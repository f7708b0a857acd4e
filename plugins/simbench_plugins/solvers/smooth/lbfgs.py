"""L-BFGS in single precision. SciPy's costs more per step than most of our objectives do."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simbench import Array
from simbench_plugins.solvers.solution import Solution, kernel

Objective = Callable[[Array], tuple[float, Array]]

MEMORY = 6
SUFFICIENT = 1e-4  # the share of the promised decrease that a step must deliver


class Effort(NamedTuple):
    """At most `steps` steps. Converged once `window` steps together lower the objective by less than `residual`."""

    steps: int = 200
    window: int = 10
    residual: float = 1e-4


def minimise(objective: Objective, start: Array, effort: Effort, nonnegative: bool = False) -> Solution:
    """The objective gives its value and gradient at a flat array, which should be scaled to a curvature near 1."""
    x = start.astype(np.float32)
    value, gradient = objective(x)
    moves, changes = np.zeros((2, MEMORY, len(x)), np.float32)
    curvatures, stored, stride, history = np.zeros(MEMORY), 0, 1.0, [value]
    for _ in range(effort.steps):
        free = (x > 0) | (gradient < 0) if nonnegative else None
        direction = -gradient if free is None else -gradient * free
        _two_loops(moves, changes, curvatures, stored, stride, direction)
        if free is not None:
            direction *= free
        found = _line_search(objective, x, value, gradient, direction, nonnegative)
        if found is None and not stored:
            return Solution(x, True)  # not even the gradient leads down, within rounding
        if found is None:
            stored, stride = 0, 1.0
            continue
        trial, value, slope = found
        move, change = trial - x, slope - gradient if free is None else (slope - gradient) * free
        curvature = float(move @ change)
        if curvature > 1e-30:
            slot = stored % MEMORY
            moves[slot], changes[slot], curvatures[slot] = move, change, curvature
            stored, stride = stored + 1, curvature / max(float(change @ change), 1e-30)
        else:
            stride *= 2  # the objective curves down, as it does around a saddle
        x, gradient = trial, slope
        history.append(value)
        if len(history) > effort.window and history[-1 - effort.window] - value <= effort.residual * value:
            return Solution(x, True)
    return Solution(x, False)


def _line_search(
    objective: Objective, x: Array, value: float, gradient: Array, direction: Array, nonnegative: bool
) -> tuple[Array, float, Array] | None:
    """Step back from the full step, to the lowest point of a parabola each time, until the decrease is sufficient."""
    promised, length = float(gradient @ direction), 1.0
    for _ in range(20):
        if not -promised * length > 1e-8 * value:
            break
        trial = x + length * direction
        if nonnegative:
            np.maximum(trial, 0, out=trial)
        reached, slope = objective(trial)
        if reached <= value + SUFFICIENT * length * promised:
            return trial, reached, slope
        lowest = -promised * length / (2 * (reached - value - length * promised))
        length *= min(lowest, 0.5) if lowest > 0.1 else 0.1
    return None


@kernel("void(f4[:, ::1], f4[:, ::1], f8[::1], i8, f4, f4[::1])")
def _two_loops(moves: Array, changes: Array, curvatures: Array, stored: int, stride: float, q: Array) -> None:
    """Multiply q by the estimate of the inverse Hessian (Nocedal, 1980)."""
    first, alpha = max(stored - MEMORY, 0), np.zeros(MEMORY)
    for step in range(stored - 1, first - 1, -1):
        k, product = step % MEMORY, np.float32(0)
        for j in range(len(q)):
            product += moves[k, j] * q[j]
        alpha[k] = product / curvatures[k]
        factor = np.float32(alpha[k])
        for j in range(len(q)):
            q[j] -= factor * changes[k, j]
    for j in range(len(q)):
        q[j] *= stride
    for step in range(first, stored):
        k, product = step % MEMORY, np.float32(0)
        for j in range(len(q)):
            product += changes[k, j] * q[j]
        factor = np.float32(alpha[k] - product / curvatures[k])
        for j in range(len(q)):
            q[j] += factor * moves[k, j]
