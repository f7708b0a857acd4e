"""What solvers return, and when they may call it converged."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from simbench import Array, compiled

GAP = 9e-4  # the relative duality gap that counts as converged
TIGHT_GAP = 1e-5  # where second-order methods stop, since the last digits cost them little


class Solution(NamedTuple):
    """Facet weights, or the factor L of W = LLᵀ."""

    weights: Array
    converged: bool


class Bracket:
    """The best primal value and dual bound so far. The optimum lies between them, and is never below 0."""

    def __init__(self) -> None:
        self.upper, self.lower = np.inf, 0.0
        self.weights: Array = np.empty(0)

    def add(self, weights: Array, primal: float, dual: float = 0.0) -> None:
        if primal < self.upper:
            self.upper, self.weights = primal, weights.copy()
        if dual > self.lower:
            self.lower = dual

    @property
    def gap(self) -> float:
        return 1 - self.lower / self.upper if self.upper > 0 else 0.0

    def solution(self) -> Solution:
        return Solution(self.weights, bool(self.gap <= GAP))


def kernel(*signatures: str) -> Callable[[Callable[..., Any]], Any]:
    """Compile a loop when its module is imported. Sums may be reordered, for SIMD; infinities keep their meaning."""
    fast = {"reassoc", "contract", "nsz"}
    return lambda function: compiled(function, *signatures, nogil=True, fastmath=fast, error_model="numpy")


def padded(values: Array) -> Array:
    """In single precision, with zeros up to a multiple of 32 columns, so that no scalar loop follows the SIMD one."""
    result = np.zeros((*values.shape[:-1], -(-values.shape[-1] // 32) * 32), np.float32)
    with np.errstate(over="ignore"):  # a search then gives NaN, which is never the best result
        result[..., : values.shape[-1]] = values
    return result
