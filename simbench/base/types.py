"""Names for the arrays that pass between the parts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]  # of floats
Indices = NDArray[Any]  # of integers
Mask = NDArray[np.bool_]
