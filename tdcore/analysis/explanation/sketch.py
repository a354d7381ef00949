"""A first look at an alphabet: the quickest tangent model that there is of each letter."""

from dataclasses import dataclass

import numpy as np

from tdcore.arrays import Floats, Pixels
from tdcore.corpus.letters import Corpus
from tdcore.models.hss import HSSClassifier

_SHORTLIST = 8
"""A letter's example is the clearest photograph among so many that lie nearest to its model."""


@dataclass(frozen=True, eq=False)
class Sketch:
    """For each letter, a typical crop, its centroid, and one spread along a tangent."""

    letters: list[str]
    examples: list[Pixels]
    centroids: Floats
    tangents: Floats


def sketch_alphabet(corpus: Corpus) -> Sketch:
    """Train one-sided HSS, with one tangent, on all the corpus's letters."""
    model = HSSClassifier(n_tangents=1, sides=1).fit(corpus.images, corpus.labels)
    own = corpus.labels[:, None] == model.classes_
    nearest = np.where(own, model.transform(corpus.images), np.inf).argsort(axis=0)[:_SHORTLIST]
    contrast = (corpus.table["ground_tone"] - corpus.table["ink_tone"]).to_numpy()
    typical = [rows[contrast[rows].argmax()] for rows in nearest.T]
    centroids, tangents = model.pictures().swapaxes(0, 1)
    return Sketch(
        model.classes_.tolist(), [corpus.crop(row) for row in typical], centroids, tangents
    )
