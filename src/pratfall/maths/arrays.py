"""Names for the array types in signatures."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]
# One row of a structured array, whose fields a kernel reads as attributes, and an array of such rows.
Record: TypeAlias = Any
Records: TypeAlias = NDArray[Any]
