"""Kernel densities: a Gaussian on every training image (Dahmen et al., 2000, section 3.2)."""

from collections.abc import Generator

import numpy as np

from tdcore.arrays import Floats, Ints
from tdcore.imaging.virtual import with_shifts
from tdcore.models.base import Step
from tdcore.models.checks import check_number
from tdcore.models.density.base import Components, DensityClassifier
from tdcore.models.geometry.shortlist import class_spans
from tdcore.models.serialization import storable


@storable("kernel")
class KernelDensityClassifier(DensityClassifier):
    """Bayes' rule over kernel densities with a structured covariance (equations 3 and 4).

    Parameters
    ----------
    covariance : "diagonal", "n1", "n2", "full" or "tangent".
    virtual : shift training images and inputs a pixel each way, and decide by the sum rule.
    pooling : one covariance for each "class", or one "global".
    sides : under "tangent", 1 slides only the kernel's centre; 2 slides the input too.
    floor : added to every variance, as a multiple of the mean variance.
    width : the kernel's covariance, as a multiple of the pooled one.
    bags : bootstrap samples of the training set that vote beside the whole of it.
    shortlist : how many of the nearest kernels are summed. None sums them all.
    align : whether to centre, straighten and scale letters first.
    max_side : larger images are reduced to this many pixels a side.
    random_state : seeds the bootstrap samples.

    Each setting left at "auto" is chosen on held-out training images, and kept as `pooling_`,
    `floor_`, `width_` and `view_.aligned`.
    """

    def __init__(
        self,
        covariance: str = "diagonal",
        virtual: bool = False,
        *,
        pooling: str = "auto",
        sides: int = 2,
        floor: float | str = "auto",
        width: float | str = "auto",
        bags: int = 0,
        shortlist: int | None = 100,
        align: bool | str = "auto",
        max_side: int = 16,
        random_state: int | None = 0,
    ) -> None:
        self.covariance = covariance
        self.virtual = virtual
        self.pooling = pooling
        self.sides = sides
        self.floor = floor
        self.width = width
        self.bags = bags
        self.shortlist = shortlist
        self.align = align
        self.max_side = max_side
        self.random_state = random_state

    def _check_settings(self) -> None:
        super()._check_settings()
        check_number("bags", self.bags, 0)

    def _place(
        self, images: Floats, codes: Ints, virtual: bool, stretch: tuple[float, float]
    ) -> Generator[Step, None, Components]:
        yield Step(stretch[0], "Placing a kernel on each letter")
        rng = np.random.default_rng(self.random_state)
        weights, residuals = [], []
        for span in class_spans(codes):
            count = span.stop - span.start
            even = np.full(count, 1 / count)
            weights.append(np.vstack([even, rng.multinomial(count, even, self.bags) / count]).T)
            members = with_shifts(images[span]) if virtual else images[span]
            residuals.append((members - members.mean(axis=0)).reshape(len(members), -1))
        about = np.repeat(np.arange(len(residuals)), [len(own) for own in residuals])
        return Components(images, codes, np.vstack(weights), np.vstack(residuals), about, virtual)
