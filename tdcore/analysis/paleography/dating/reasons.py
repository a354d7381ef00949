"""Why a date was given: the documents most like the query, and the years that each crop added."""

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.dating.estimator import DateEstimator
from tdcore.analysis.paleography.evidence import Evidence
from tdcore.analysis.paleography.features import Shapes, letter_centroids
from tdcore.analysis.paleography.profiles import DIMENSIONS, letter_weights
from tdcore.analysis.paleography.queries import Query
from tdcore.analysis.paleography.reference import Reference
from tdcore.analysis.paleography.trials import query_weights
from tdcore.arrays import Floats
from tdcore.corpus.years import year_text


def nearest_documents(reference: Reference, likeness: Floats) -> pd.DataFrame:
    """The reference's documents with their dates, from the most like the query."""
    best = np.argsort(-likeness)
    return pd.DataFrame(
        {
            "document": reference.documents[best],
            "from": reference.dates[best, 0],
            "to": reference.dates[best, 1],
            "likeness": likeness[best].astype(float),
        }
    )


def _memberships(dates: Floats, years: Floats) -> Floats:
    """How far each document belongs to the period around each year, (years, documents).

    One that is dated to a range belongs more thinly to more periods.
    """
    middles = dates.mean(axis=1)
    spread = np.hypot(
        1.8 * middles.std() / np.cbrt(len(dates)), np.ptp(dates, axis=1) / np.sqrt(12)
    )
    weights = np.exp(-0.5 * ((years[:, None] - middles) / spread) ** 2) / spread
    return weights / np.maximum(weights.max(axis=1, keepdims=True), 1e-300)


def date_evidence(
    estimator: DateEstimator, query: Query, shapes: Shapes, blend: Floats, year: float
) -> Evidence:
    """Share the way from the year on no evidence to `year` among the query's crops."""
    reference, space = estimator.reference, estimator.space
    centroids, counts = letter_centroids(shapes, query.corpus, reference.size)
    weights = letter_weights(counts[0])
    length = max(float(np.linalg.norm(space.weighted(space.departures(centroids), counts))), 1e-6)
    start, slopes = estimator.model.slopes(estimator.compare(centroids, counts)[0], blend)
    pulls = (slopes @ estimator.profiles).reshape(space.means.shape)
    # Evidence weighs each crop by its share in the query, which the letter's pull must undo.
    shares = np.bincount(shapes.letters, query_weights(shapes.letters), reference.size)
    scales = weights / length / np.maximum(shares, 1e-12)
    pulls = np.einsum("lde,le->ld", space.whiteners, pulls) * scales[:, None]

    def worth(crops: Shapes) -> Floats:
        departures = crops.vectors[:, :DIMENSIONS] - space.means[crops.letters]
        return np.einsum("nd,nd->n", departures, pulls[crops.letters])

    other = float(np.quantile(reference.dates.mean(axis=1), 0.1 if year > start else 0.9))
    model, rival = _memberships(reference.dates, np.array([year, other]))[
        :, reference.shapes.owners
    ]
    names = (f"about {year_text(year)}", f"about {year_text(other)}")
    return Evidence(query, shapes, reference, worth, start, model, rival, *names)
