"""What can be had without looking at a single stroke. An answer is worth only its lead on these."""

import numpy as np

from tdcore.analysis.paleography.features import rows_by
from tdcore.analysis.paleography.reference import Reference
from tdcore.arrays import Floats, Ints
from tdcore.models.geometry.subspace import squared_distances


def median_guesses(dates: Floats, folds: Ints) -> Floats:
    """For each document, the median date of the documents outside its fold."""
    middles = dates.mean(axis=1)
    return np.array([np.median(middles[folds != fold]) for fold in folds])


def tone_guesses(reference: Reference, folds: Ints) -> Floats:
    """Each document's date from those outside its fold with the most similar ground and ink.

    The control is given the number of neighbours that serves it best. NaN without tones.
    """
    middles, tones = reference.dates.mean(axis=1), reference.document_means(reference.tones)
    if np.isnan(tones).any():
        return np.full(len(middles), np.nan)
    tones = tones / np.maximum(tones.std(axis=0), 1e-6)
    distances = np.where(folds[:, None] == folds, np.inf, squared_distances(tones, tones))
    nearest = middles[np.argsort(distances, axis=1)]
    available = int(np.isfinite(distances).sum(axis=1).min())
    guesses = [np.median(nearest[:, :k], axis=1) for k in (1, 3, 7, 15, 31) if k <= available]
    return min(guesses, key=lambda guess: np.abs(guess - middles).mean())


def tone_scores(known: Floats, hands: Ints, asked: Floats, size: int) -> Floats:
    """The log density (asked, hands) of crops' tones under a Gaussian for each hand's tones."""
    scores = np.full((len(asked), size), -1e9)
    for hand, rows in rows_by(hands):
        mean = known[rows].mean(axis=0)
        spread = (known[rows] - mean).T @ (known[rows] - mean) / len(rows) + 1e-5 * np.eye(2)
        distances = ((asked - mean) @ np.linalg.inv(spread) * (asked - mean)).sum(axis=1)
        scores[:, hand] = -0.5 * (distances + np.log(np.linalg.det(spread)))
    return scores
