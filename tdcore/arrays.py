"""Names for the kinds of array that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
"""A picture as a viewer shows it: (h, w) grey or (h, w, 3) colour, 255 for white."""
Labels = NDArray[Any]
type Frame = pd.DataFrame
"""For a dataclass, which would import pandas at once. A page's job has no need of it."""
