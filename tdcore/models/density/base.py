"""What kernel and mixture densities share: pooled covariances, Bayes' rule and the sum rule.

Equation numbers are those of Dahmen et al. (2000). Every class has the same prior.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logsumexp

from tdcore.arrays import Floats, Ints, Labels
from tdcore.imaging.virtual import NINE_SHIFTS, with_shifts
from tdcore.models.base import Step
from tdcore.models.checks import check_choice, check_number, check_room
from tdcore.models.density.covariances import STRUCTURES, Covariance, DiagonalCovariance
from tdcore.models.geometry.references import References, class_minima
from tdcore.models.geometry.shortlist import class_spans
from tdcore.models.geometry.subspace import squared_lengths
from tdcore.models.geometry.view import ViewingClassifier
from tdcore.models.serialization import storable
from tdcore.models.training.tuning import held_out_loss, tuning_split

FLOORS = (1.0, 0.3, 3.0, 0.1, 10.0)
"""Variance floors to try, as multiples of the mean variance. The first is the fallback."""
WIDTHS = (0.06, 0.015, 0.03, 0.12, 0.25)
"""Widths to try, as the kernel's decay length over the median distance to a nearest neighbour."""

_CLASS_SHORTLIST = 12


@dataclass(frozen=True, eq=False)
class Components:
    """Gaussians sorted by class, and the residuals about them from which to pool covariances.

    `weights` (components, bags) sum to 1 in each class. The first bag is the whole sample.
    If `shifted`, each mean stands for its nine shifts, which share its weight.
    """

    means: Floats
    codes: Ints
    weights: Floats
    residuals: Floats
    residual_codes: Ints
    shifted: bool = False


def mean_variance(residuals: Floats, images: Floats) -> float:
    """The unit in which floors are given: positive even if the residuals all vanish."""
    within = float(squared_lengths(residuals).mean()) / residuals.shape[1]
    return max(within, 1e-3 * float(images.var())) or 1.0


@storable("density", "view pools weights pooling floor width")
class DensityClassifier(ViewingClassifier):
    """A weighted sum of Gaussians for each class. A subclass says where the Gaussians lie.

    The distance to a class is minus twice its log density, in units of the pooled covariance
    and counted from the highest density possible, so it is never negative.
    """

    covariance: str
    virtual: bool
    pooling: str
    sides: int
    floor: float | str
    width: float | str
    shortlist: int | None

    def _place(
        self, images: Floats, codes: Ints, virtual: bool, stretch: tuple[float, float]
    ) -> Generator[Step, None, Components]:
        """Place the Gaussians among images sorted by class, reporting within `stretch`."""
        raise NotImplementedError

    def _keep_portraits(self, components: Components) -> None:
        """Set `portraits_`, if a Gaussian can stand for its class."""

    def _needs_geometry(self) -> bool:
        check_choice("covariance", self.covariance, STRUCTURES)
        return self.virtual or STRUCTURES[self.covariance].needs_geometry

    @property
    def _sliding(self) -> bool:
        return self.covariance == "tangent"

    @property
    def _structure(self) -> type[Covariance]:
        # Equation 10 in its limit: a pooled diagonal, and each Gaussian's own tangents.
        return DiagonalCovariance if self._sliding else STRUCTURES[self.covariance]

    def _check_settings(self) -> None:
        check_choice("covariance", self.covariance, STRUCTURES)
        check_choice("pooling", self.pooling, ("auto", "class", "global"))
        check_choice("sides", self.sides, (1, 2))
        check_number("floor", self.floor, 1e-6, "auto")
        check_number("width", self.width, 1e-6, "auto")
        check_number("shortlist", self.shortlist, 1, None)

    def _fit_steps(self, X: Floats, codes: Ints, groups: Labels | None) -> Iterator[Step]:
        self._check_settings()
        view = self._choose_view(X, codes, groups, smoothed=self._sliding)
        # The margin keeps a shift from pushing ink off the image.
        self.view_ = replace(view, margin=int(self.virtual))
        size = self.view_.apply(X[:1]).size
        rows = len(X) * (len(NINE_SHIFTS) if self.virtual else 1) * (8 if self._sliding else 1)
        matrices = 0 if self._structure is DiagonalCovariance else len(self.classes_) + 8
        check_room(size * (rows + matrices * size))
        images = self.view_.apply(X)

        yield from self._tune(images, codes, groups)
        order = np.argsort(codes, kind="stable")
        components = yield from self._place(images[order], codes[order], self.virtual, (0.5, 1))
        self.pools_ = self._pool(components, self.pooling_, self.floor_)
        if self.virtual and self.width == "auto":
            self.width_ /= 2  # it was chosen without the shifts, among sparser Gaussians
        self.weights_ = components.weights
        self._keep_portraits(components)
        yield Step(1.0, f"{len(components.means):,} Gaussians")

    def _pool(self, parts: Components, pooling: str, floor: float) -> list[References]:
        """The Gaussians in groups that share a covariance: one group, or one for each class."""
        least = floor * mean_variance(parts.residuals, parts.means)
        spans = [(slice(None), slice(None))]
        if pooling == "class":
            spans = list(
                zip(class_spans(parts.codes), class_spans(parts.residual_codes), strict=True)
            )
        return [
            References(
                parts.means[own],
                parts.codes[own],
                self._structure.estimate(parts.residuals[about], parts.means[0], least),
                self.sides if self._sliding else 0,
                parts.shifted,
            )
            for own, about in spans
        ]

    def _tune(self, images: Floats, codes: Ints, groups: Labels | None) -> Iterator[Step]:
        """Set `pooling_`, `floor_` and `width_`, on held-out images and without virtual data."""
        poolings = ("global", "class") if self.pooling == "auto" else (self.pooling,)
        if self.virtual:
            # Each pool searches for itself, which nine shifts on both sides make too slow.
            poolings = poolings[:1]
        floors = FLOORS if self.floor == "auto" else (float(self.floor),)
        self.pooling_, self.floor_ = poolings[0], floors[0]
        self.width_ = 0.1 if self.width == "auto" else float(self.width)
        split = tuning_split(codes, groups, most_kept=10_000, most_held=2000)
        if split is None or "auto" not in (self.pooling, self.floor, self.width):
            return
        kept, held = split
        parts = yield from self._place(images[kept], codes[kept], False, (0, 0.1))
        candidates, best = list(product(poolings, floors)), np.inf
        for done, (pooling, floor) in enumerate(candidates):
            yield Step(0.1 + 0.4 * done / len(candidates), "Choosing the floor and the width")
            pools = self._pool(parts, pooling, floor)
            near = self._search(pools, images[held])
            typical = max(float(np.median(near.minima.min(axis=1))), 1e-3)
            widths = [typical * w / 2 for w in WIDTHS] if self.width == "auto" else [self.width_]
            for width in widths:
                distances = near.soft_distances(parts.weights[:, :1], width)[:, 0]
                loss = held_out_loss(distances, codes[held])
                if loss < best:
                    best, self.pooling_, self.floor_, self.width_ = loss, pooling, floor, width

    def _shortlist(self, pools: list[References]) -> int | None:
        if self.shortlist is None:
            return None
        return max(self.shortlist // len(pools), min(self.shortlist, _CLASS_SHORTLIST))

    def _search(self, pools: list[References], queries: Floats) -> _Candidates:
        found = [pool.search(queries, self._shortlist(pools)) for pool in pools]
        starts = np.cumsum([0, *(len(pool.images) for pool in pools)])
        copies = pools[0].copies
        rows = np.hstack([own // copies + at for (own, _), at in zip(found, starts, strict=False)])
        distances = np.hstack([own for _, own in found])
        codes = np.concatenate([pool.codes for pool in pools])[rows]
        volumes = np.array([pool.covariance.log_determinant for pool in pools])
        offsets = volumes - volumes.min() + 2 * np.log(copies)
        minima = class_minima(codes, distances, len(self.classes_))
        return _Candidates(rows, codes, distances, minima, offsets)

    def _batch_size(self) -> int:
        return 256

    def _distances(self, X: Floats) -> Floats:
        images = self.view_.apply(X)
        near = self._search(self.pools_, with_shifts(images) if self.virtual else images)
        opinions = near.soft_distances(self.weights_, self.width_)
        opinions = opinions.reshape(len(images), -1, len(self.classes_))
        return sum_rule(opinions, 2 * self.width_).astype(np.float32)

    def _nearest_images(self, X: Floats, codes: Ints) -> Floats:
        images = self.view_.apply(X)
        pictures = np.empty_like(images)
        for pool in self.pools_:
            own = np.isin(codes, pool.codes)
            if own.any():
                shortlist = self._shortlist(self.pools_)
                pictures[own] = pool.nearest_images(images[own], codes[own], shortlist)
        return self.view_.restore(pictures, X)


@dataclass(frozen=True, eq=False)
class _Candidates:
    """The Gaussians (n, k) near each query, and each class's least distance (n, classes).

    `offsets` holds what each pool's normalising constant adds to minus twice its log density.
    """

    rows: Ints
    codes: Ints
    distances: Floats
    minima: Floats
    offsets: Floats

    def soft_distances(self, weights: Floats, width: float) -> Floats:
        """Equations 2 and 4 as distances (n, bags, classes); infinite where a bag has none."""
        count, classes = self.minima.shape
        cells = (self.codes + classes * np.arange(count)[:, None]).ravel()
        excess = self.distances.ravel() - self.minima.ravel()[cells]
        terms = csr_array(
            (np.exp(excess / (-2 * width), dtype=np.float64), (cells, self.rows.ravel())),
            shape=(count * classes, len(weights)),
        )
        sums = (terms @ weights).reshape(count, classes, -1).swapaxes(1, 2)
        with np.errstate(divide="ignore"):
            return self.minima[:, None] + width * (self.offsets - 2 * np.log(sums))


def sum_rule(opinions: Floats, scale: float) -> Floats:
    """Combine distances (n, opinions, classes), each `-scale * log density`, by mean posterior.

    The mean evidence is put back, so that a letter unlike any class stays far from them all.
    """
    densities = opinions / -scale
    evidence = logsumexp(densities, axis=2, keepdims=True)
    heard = np.isfinite(evidence)
    evidence = np.where(heard, evidence, 0)
    posterior = logsumexp(densities - evidence, axis=1) - np.log(heard.sum(axis=1))
    return np.maximum(-scale * (posterior + evidence.sum(axis=1) / heard.sum(axis=1)), 0)
