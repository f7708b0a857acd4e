"""What makes a fitted transform savable."""

from dataclasses import dataclass, fields

import numpy as np


@dataclass(frozen=True)
class Stateful:
    """A dataclass whose fields are its whole state, so that `cls(**state)` rebuilds it."""

    def state(self) -> dict[str, np.ndarray]:
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)}
