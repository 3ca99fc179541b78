"""Type aliases for the NumPy arrays that the package passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
"""Positions: of rows in a table, or of classes in a list of classes."""
Mask = NDArray[np.bool_]
Labels = NDArray[Any]
