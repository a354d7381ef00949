"""A reference's documents fitted to their dates."""

from dataclasses import dataclass, field

import numpy as np

from tdcore.analysis.paleography.dating.calibration import Calibration
from tdcore.analysis.paleography.dating.models import YearModel
from tdcore.analysis.paleography.profiles import ProfileSpace
from tdcore.analysis.paleography.reference import Reference
from tdcore.arrays import Bools, Floats, Ints

_TRIALS = 300
_COPY = 0.97  # documents as alike as this are one, saved twice


@dataclass(frozen=True, eq=False)
class DateEstimator:
    """The documents' `profiles`, their `likeness` to each other, and the model of the years.

    `together` (documents, documents) marks those that are held out with each.
    """

    reference: Reference
    space: ProfileSpace
    profiles: Floats
    likeness: Floats
    together: Bools
    model: YearModel
    _calibrations: dict[int, Calibration] = field(default_factory=dict)

    @classmethod
    def fit(cls, reference: Reference) -> DateEstimator:
        """Fit to a reference whose documents all have dates."""
        nuisances = reference.library.nuisances if reference.library else None
        space = ProfileSpace.fit(reference.centroids, reference.counts, reference.within, nuisances)
        profiles = space.profiles(reference.centroids, reference.counts)
        likeness = profiles @ profiles.T
        together = (reference.scribes[:, None] == reference.scribes) | (likeness > _COPY)
        model = YearModel.fit(likeness, reference.dates)
        return cls(reference, space, profiles, likeness, together, model)

    def compare(self, centroids: Floats, counts: Ints) -> Floats:
        """The likeness (queries, documents) of some documents, given as centroids."""
        return self.space.profiles(centroids, counts) @ self.profiles.T

    def calibration(self, letters: int | None = None) -> Calibration:
        """Cross-validation with about so many letters of each document, or with all of them."""
        typical = np.median(self.reference.counts.sum(axis=1))
        whole = letters is None or letters > min(0.7 * typical, 300)
        size = 0 if whole or letters is None else round(2 ** (round(2 * np.log2(letters)) / 2))
        if size not in self._calibrations:
            self._calibrations[size] = self._cross_validate(size)
        return self._calibrations[size]

    def _cross_validate(self, size: int) -> Calibration:
        reference, likeness = self.reference, self.likeness
        owners = np.arange(len(likeness))
        if size:
            owners = np.tile(owners, -(-_TRIALS // len(owners)))
            centroids, counts = reference.centroids[owners], reference.counts[owners]
            samples = self.space.samples(centroids, counts, size, np.random.default_rng(0))
            likeness = samples @ self.profiles.T
        return Calibration.fit(self.model, likeness, self.together[owners], owners, reference.dates)
