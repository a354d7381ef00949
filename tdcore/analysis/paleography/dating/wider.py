"""A second opinion from the built-in reference for the query's alphabet.

A narrow reference cannot tell that a query is later than all its documents, if the letters have
changed little. One that spans the alphabet's whole history can.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from tdcore.analysis.paleography.dating.estimator import DateEstimator
from tdcore.analysis.paleography.features import Shapes, letter_centroids
from tdcore.analysis.paleography.reference import Reference
from tdcore.analysis.paleography.trials import LEAST_LETTERS
from tdcore.arrays import Bools, Floats, Labels
from tdcore.corpus.datasets.library import open_library
from tdcore.corpus.letters import Corpus

_LIKELY_OUTSIDE = 0.3
_OWN_DOCUMENTS = 0.9  # a query must seem further out than this share of the reference does
_SAME = 0.8


@cache
def wide_estimator(name: str) -> DateEstimator:
    """The built-in reference "latin" or "greek", fitted."""
    corpus = open_library(name).corpus
    return DateEstimator.fit(Reference.gather(corpus, np.ones(len(corpus), bool)))


def _compare(
    wide: DateEstimator, corpus: Corpus, shapes: Shapes, names: Labels
) -> tuple[Floats, Bools]:
    """Each owner's likeness to the wide documents, and those that may be the owner itself.

    The likest is always one, since a few letters of a document are too few to recognise it by.
    """
    likeness = wide.compare(*letter_centroids(shapes, corpus, wide.reference.size))
    itself = likeness >= np.minimum(likeness.max(axis=1, keepdims=True), _SAME)
    return likeness, itself | (names[: len(likeness), None] == wide.reference.documents)


@dataclass(frozen=True)
class Opinion:
    """The wide reference's date for a query, and the sides of the narrow span that it may pass.

    `outside` is set where its whole interval lies beyond the span.
    """

    name: str
    year: float
    before: bool
    after: bool
    outside: bool


@dataclass(frozen=True, eq=False)
class WideCheck:
    """How a wide reference sees a narrow one, whose dates run over `span`.

    `years` has its date for each of the narrow documents, and `beyond` (documents, 2) the shares
    of each one's vote that fell before and after the span.
    """

    wide: DateEstimator
    span: tuple[float, float]
    years: Floats
    beyond: Floats

    @classmethod
    def of(cls, reference: Reference) -> "WideCheck | None":
        """None for a library, for simulated letters, and for an alphabet that has no library."""
        if reference.is_library or reference.corpus.simulated:
            return None
        for name in ("greek", "latin"):
            known = np.isin(reference.space.alphabet, open_library(name).alphabet)
            if 2 * reference.counts[:, known].sum() > reference.counts.sum():
                return cls._fit(wide_estimator(name), reference)
        return None

    @classmethod
    def _fit(cls, wide: DateEstimator, reference: Reference) -> "WideCheck":
        own, span = reference.shapes, (reference.dates.min(), reference.dates.max())
        shapes = wide.reference.space.shapes(reference.corpus, own.rows, own.owners)
        shares = wide.calibration().shares(
            *_compare(wide, reference.corpus, shapes, reference.documents)
        )
        years = np.full(len(reference.documents), np.nan)
        years[: len(shares)] = shares @ wide.model.years
        return cls(wide, span, years, shares @ _sides(wide.model.years, span))

    @property
    def is_competent(self) -> bool:
        """Whether it puts the reference's own documents mostly within their span."""
        return bool(np.median(self.beyond.sum(axis=1)) < 0.5)

    def opinion(self, name: str, corpus: Corpus, shapes: Shapes) -> Opinion | None:
        """Its view of a query's `shapes` in the wide space. None if that changes nothing."""
        if len(shapes) < LEAST_LETTERS or not self.is_competent:
            return None
        compared = _compare(self.wide, corpus, shapes, np.array([name]))
        calibration = self.wide.calibration()
        beyond = calibration.shares(*compared)[0] @ _sides(self.wide.model.years, self.span)
        usual = np.quantile(self.beyond, _OWN_DOCUMENTS, axis=0)
        before, after = (beyond > np.maximum(usual, _LIKELY_OUTSIDE)).tolist()
        if not before and not after:
            return None
        year, low, high = self.wide.calibration(len(shapes)).intervals(*compared)[0]
        outside = (before and high < self.span[0]) or (after and low > self.span[1])
        return Opinion(self.wide.reference.corpus.name, year, before, after, bool(outside))


def _sides(years: Floats, span: tuple[float, float]) -> Bools:
    return np.column_stack([years < span[0], years > span[1]])
