"""What `tools/fit_codex.py` learnt from books that are each by one scribe."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from tdcore.arrays import Floats
from tdcore.paths import assets_folder

Kind = Literal["letters", "shapes"]
"""What a book is measured by: letters that were read or transcribed, or its recurring shapes."""


@dataclass(frozen=True, eq=False)
class Calibration:
    """`axes` (features, d) are the directions of a letter's strokes in which hands differ most, and
    pages, pens and photographs least.

    `page_distance` is the usual squared distance between two pages by one scribe, and `threshold`
    how many times its expected value a distance must be to count as a change of hand.
    """

    axes: Floats
    page_distance: float
    threshold: float


def calibration_file() -> Path:
    """Where the fitted values are kept."""
    return assets_folder() / "data" / "codex.npz"


@cache
def calibration(kind: Kind) -> Calibration:
    """The fitted values for one kind of book."""
    with np.load(calibration_file()) as stored:
        axes, (page_distance, threshold) = stored[f"{kind}_axes"], stored[f"{kind}_limits"]
    return Calibration(axes.astype(np.float32), float(page_distance), float(threshold))
