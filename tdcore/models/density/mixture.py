"""Gaussian mixtures, by EM with Linde-Buzo-Gray splitting (Dahmen et al., 2000, section 3.1)."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tdcore.arrays import Floats, Ints
from tdcore.imaging.strokes import unit_rows
from tdcore.imaging.tangents import simard_tangents
from tdcore.imaging.virtual import with_shifts
from tdcore.models.base import Step
from tdcore.models.checks import check_number
from tdcore.models.density.base import Components, DensityClassifier, mean_variance
from tdcore.models.density.covariances import TANGENT_SIGMA, Covariance
from tdcore.models.geometry import drawing
from tdcore.models.geometry.shortlist import class_spans, smallest
from tdcore.models.geometry.subspace import squared_lengths
from tdcore.models.serialization import storable

_ROUNDS = 3
_BATCH_VALUES = 2_000_000
_LEAST_SHARE = 0.01
"""Responsibilities below this share of an image's largest are dropped, to keep them sparse."""
_MOST_SHARES = 16
"""Where components overlap heavily, an image is shared among this many, to bound the memory."""


@dataclass(frozen=True, eq=False)
class Mixture:
    """One class: its images (n, d), and how they are shared out among components, (m, n)."""

    images: Floats
    responsibilities: csr_array

    @property
    def sizes(self) -> Floats:
        """How many images each component accounts for."""
        return self.responsibilities.sum(axis=1)

    def means(self) -> Floats:
        """The M step's means (m, d)."""
        return self.responsibilities @ self.images / self.sizes[:, None]

    def residuals(self) -> Floats:
        """Rows whose mean outer product is the M step's covariance."""
        pairs = self.responsibilities.tocoo()
        scale = np.sqrt(pairs.data * (pairs.nnz / len(self.images)))
        return scale[:, None] * (self.images[pairs.col] - self.means()[pairs.row])


def expectation(white: Floats, means: Floats, sizes: Floats) -> csr_array:
    """The E step on whitened images and means: responsibilities (m, n), less empty components."""
    bias = np.log(sizes) - squared_lengths(means) / 2
    size = max(1, _BATCH_VALUES // len(means))
    found = []
    for start in range(0, len(white), size):
        scores = white[start : start + size] @ means.T
        scores += bias
        scores -= scores.max(axis=1, keepdims=True)
        places = np.flatnonzero(scores > np.float32(np.log(_LEAST_SHARE)))
        if len(places) > _MOST_SHARES * len(scores):
            rows = np.arange(len(scores))[:, None]
            places = np.intersect1d(places, smallest(-scores, _MOST_SHARES) + len(means) * rows)
        found.append((places + start * len(means), np.exp(scores.take(places))))
    places, shares = map(np.concatenate, zip(*found, strict=True))
    images, components = np.divmod(places, len(means))
    shares /= np.bincount(images, shares)[images]
    return csr_array((shares, (np.unique(components, return_inverse=True)[1], images)))


def _refine(mixture: Mixture, covariance: Covariance) -> Mixture:
    """A few rounds of EM under a fixed covariance."""
    white = covariance.whiten(mixture.images)
    for _ in range(_ROUNDS):
        means = covariance.whiten(mixture.means())
        mixture = Mixture(mixture.images, expectation(white, means, mixture.sizes))
    return mixture


def _split(mixture: Mixture, fewest: float, most: int) -> Mixture:
    """Cut each large component in two, across the direction in which its images spread most."""
    means, sizes = mixture.means(), mixture.sizes
    chosen = np.argsort(-sizes, kind="stable")[: most - len(sizes)]
    chosen = chosen[sizes[chosen] >= 2 * fewest]
    pairs = mixture.responsibilities[chosen].tocoo()
    residuals = mixture.images[pairs.col] - means[chosen][pairs.row]
    gather = csr_array((pairs.data, (pairs.row, np.arange(pairs.nnz))), (len(chosen), pairs.nnz))
    pull = np.random.default_rng(0).standard_normal(pairs.nnz, np.float32)
    for _ in range(4):
        directions = gather.multiply(pull) @ residuals
        directions /= np.sqrt(squared_lengths(directions) + 1e-20)[:, None]
        pull = np.einsum("nd,nd->n", residuals, directions[pairs.row])
    # A component of identical images has nothing to cut, and leaves one half empty.
    whole = mixture.responsibilities[np.setdiff1d(np.arange(len(sizes)), chosen)].tocoo()
    rows = np.concatenate([whole.row, len(sizes) + 2 * pairs.row + (pull > 0)])
    places = np.unique(rows, return_inverse=True)[1], np.concatenate([whole.col, pairs.col])
    return Mixture(mixture.images, csr_array((np.concatenate([whole.data, pairs.data]), places)))


@storable("mixture")
class MixtureDensityClassifier(DensityClassifier):
    """Bayes' rule over Gaussian mixtures with a pooled, structured covariance (equation 2).

    Parameters
    ----------
    n_components : the most Gaussians for one class.
    min_size : a Gaussian is split only if each half would have this many images on average.

    The other settings are those of `KernelDensityClassifier`.
    """

    def __init__(
        self,
        covariance: str = "tangent",
        virtual: bool = False,
        *,
        n_components: int = 1024,
        min_size: int = 4,
        pooling: str = "global",
        sides: int = 2,
        floor: float | str = "auto",
        width: float | str = "auto",
        shortlist: int | None = 60,
        align: bool | str = "auto",
        max_side: int = 16,
    ) -> None:
        self.covariance = covariance
        self.virtual = virtual
        self.n_components = n_components
        self.min_size = min_size
        self.pooling = pooling
        self.sides = sides
        self.floor = floor
        self.width = width
        self.shortlist = shortlist
        self.align = align
        self.max_side = max_side

    def _check_settings(self) -> None:
        super()._check_settings()
        check_number("n_components", self.n_components, 1)
        check_number("min_size", self.min_size, 1)

    def _keep_portraits(self, components: Components) -> None:
        """Each class's most central Gaussian: its mean, and the tangents along which it slides."""
        if components.means.ndim == 2:
            return
        portraits = []
        for code, span in enumerate(class_spans(components.codes)):
            means = components.means[span]
            middle = np.average(means, axis=0, weights=components.weights[span, 0])
            mean = means[np.linalg.norm(means - middle, axis=(1, 2)).argmin()]
            tangents = unit_rows(simard_tangents(mean[None], TANGENT_SIGMA)[0, : 7 * self._sliding])
            within = components.residuals[components.residual_codes == code]
            pictures = drawing.pixel_pictures(
                mean.ravel(), tangents, drawing.spreads(within, tangents)
            )
            portraits.append(drawing.portrait(pictures, mean.shape))
        self.portraits_ = np.array(portraits)

    def _covariances(self, mixtures: list[Mixture], example: Floats) -> list[Covariance]:
        """The M step's covariance for each class."""
        residuals = [mixture.residuals() for mixture in mixtures]
        pooled = np.vstack(residuals)
        floor = self.floor_ * mean_variance(pooled, example)
        if self.pooling_ == "class":
            return [self._structure.estimate(own, example, floor) for own in residuals]
        return [self._structure.estimate(pooled, example, floor)] * len(mixtures)

    def _place(
        self, images: Floats, codes: Ints, virtual: bool, stretch: tuple[float, float]
    ) -> Generator[Step, None, Components]:
        mixtures = []
        for span in class_spans(codes):
            members = with_shifts(images[span]) if virtual else images[span]
            whole = csr_array(np.ones((1, len(members)), np.float32))
            mixtures.append(Mixture(members.reshape(len(members), -1), whole))
        largest = max(len(mixture.images) for mixture in mixtures)
        # Uneven splits leave some components large, so there are two levels to spare.
        levels = int(np.log2(max(1, min(self.n_components, largest / self.min_size)))) + 2
        for level in range(levels):
            mixtures = [_split(own, self.min_size, self.n_components) for own in mixtures]
            for code, covariance in enumerate(self._covariances(mixtures, images[0])):
                done = (level + code / len(mixtures)) / levels
                yield Step(float(np.interp(done, (0, 1), stretch)), "Splitting the Gaussians")
                mixtures[code] = _refine(mixtures[code], covariance)

        sizes = [mixture.sizes for mixture in mixtures]
        residuals = [mixture.residuals() for mixture in mixtures]
        classes = np.arange(len(mixtures))
        return Components(
            np.vstack([mixture.means() for mixture in mixtures]).reshape(-1, *images.shape[1:]),
            np.repeat(classes, [len(own) for own in sizes]),
            np.concatenate([own / own.sum() for own in sizes])[:, None],
            np.vstack(residuals),
            np.repeat(classes, [len(own) for own in residuals]),
        )
