"""A second opinion from the built-in reference for the query's alphabet.

A narrow reference cannot tell that a query is later than all its documents, if the letters have
changed little. One that spans the alphabet's whole history can.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from tdcore.analysis.paleography.dating.estimator import DateEstimator
from tdcore.analysis.paleography.features import Shapes, fold_letters, letter_centroids, per_corpus
from tdcore.analysis.paleography.reference import Reference
from tdcore.analysis.paleography.trials import LEAST_LETTERS
from tdcore.arrays import Bools, Floats, Labels
from tdcore.corpus.datasets.library import open_library
from tdcore.corpus.letters import Corpus

_LIKELY_OUTSIDE = 0.4
_EDGE = 0.04
_HOPELESS = 200  # years of error, past which it does not know the reference's kind of script
_SAME = 0.8


@per_corpus
def wide_reference(corpus: Corpus) -> str | None:
    """The built-in reference, "latin" or "greek", that has most of a corpus's letters, if any."""
    labels = fold_letters(corpus.labels[corpus.labels != ""])
    if corpus.simulated or len(labels) == 0:
        return None
    shares = {
        name: np.isin(labels, open_library(name).alphabet).mean() for name in ("latin", "greek")
    }
    return next((name for name, share in shares.items() if share > 0.5), None)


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

    `years` has its date for each of the narrow documents, and `error` is its median error on them.
    """

    wide: DateEstimator
    span: tuple[float, float]
    years: Floats
    error: float

    @classmethod
    def of(cls, reference: Reference) -> WideCheck | None:
        """None for a library, for simulated letters, and for an alphabet that has no library."""
        name = None if reference.is_library else wide_reference(reference.corpus)
        return cls._fit(wide_estimator(name), reference) if name else None

    @classmethod
    def _fit(cls, wide: DateEstimator, reference: Reference) -> WideCheck:
        own, span = reference.shapes, (reference.dates.min(), reference.dates.max())
        shapes = wide.reference.space.shapes(reference.corpus, own.rows, own.owners)
        shares = wide.calibration().shares(
            *_compare(wide, reference.corpus, shapes, reference.documents)
        )
        years = np.full(len(reference.documents), np.nan)
        years[: len(shares)] = shares @ wide.model.years
        error = np.nanmedian(np.abs(years - reference.dates.mean(axis=1)))
        return cls(wide, (float(span[0]), float(span[1])), years, float(error))

    def opinion(self, name: str, corpus: Corpus, shapes: Shapes) -> Opinion | None:
        """Its view of a query's `shapes` in the wide space. None if that changes nothing.

        The query must also seem further out than the reference's own documents do, so that a
        school which the wide reference misdates as a whole is not doubted for that.
        """
        if len(shapes) < LEAST_LETTERS or self.error > _HOPELESS:
            return None
        compared = _compare(self.wide, corpus, shapes, np.array([name]))
        calibration, years = self.wide.calibration(len(shapes)), self.wide.model.years
        shares, (first, last) = calibration.shares(*compared)[0], self.span
        year, low, high = calibration.intervals(*compared)[0]
        least, early, late, most = np.nanquantile(self.years, [0, _EDGE, 1 - _EDGE, 1])
        before = year < early and shares[years < first].sum() > _LIKELY_OUTSIDE
        after = year > late and shares[years > last].sum() > _LIKELY_OUTSIDE
        outside = (high < first and year < least) or (low > last and year > most)
        if not before and not after:
            return None
        return Opinion(self.wide.reference.corpus.name, year, *map(bool, (before, after, outside)))
