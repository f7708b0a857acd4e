"""How a loss sees a squared distance s. A heavy tail forgives a stray answer about items that lie far apart."""

from typing import Literal, NamedTuple

import numpy as np

from simbench import Array


class Tail(NamedTuple):
    """height·((1 + s/width)^power − 1)/power for the power 1 or ½, and its limit height·log(1 + s/width) for 0."""

    power: float = 1.0
    width: float = 1.0
    height: float = 1.0

    def __call__(self, squares: Array) -> Array:
        """In a form that keeps the order of the smallest distances."""
        s = squares / self.width
        return self.height * (s if self.power == 1 else 2 * s / (1 + np.sqrt(1 + s)) if self.power else np.log1p(s))

    def with_slopes(self, squares: Array) -> tuple[Array, Array | float]:
        """The values, up to a constant that no margin sees, and their derivatives."""
        slope = self.height / self.width
        if self.power == 1:
            return slope * squares, slope
        base = squares + self.width
        if not self.power:
            return self.height * np.log(base), self.height / base
        root, height = np.sqrt(base), self.height / self.width**0.5
        return 2 * height * root, height / root


PLAIN = Tail()
ROOT = Tail(0.5)  # 2√(1 + s) − 2
LOG = Tail(0.0, 2.0, 2.0)  # 2 log(1 + s/2)
CAUCHY = Tail(0.0)  # log(1 + s)
UNSQUARED = Tail(0.5, 1e-12, 0.5e-6)  # √s, rounded off at 0 so that it has a slope there

TailName = Literal["none", "root", "log", "cauchy"]
NAMED = {"none": PLAIN, "root": ROOT, "log": LOG, "cauchy": CAUCHY}


def student(freedom: float) -> Tail:
    """Minus the logarithm of Student's density with so many degrees of freedom."""
    return Tail(0.0, freedom, (freedom + 1) / 2)
