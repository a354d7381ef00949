"""Hands as centroids of each letter, in a space where a scribe's own variation is damped."""

from dataclasses import dataclass

import numpy as np

from tdcore.analysis.paleography.features import Shapes, letter_means, means_by, rows_by, sums_by
from tdcore.analysis.paleography.trials import Trials
from tdcore.arrays import Bools, Floats, Ints
from tdcore.imaging.strokes import unit_rows
from tdcore.linalg import eigh
from tdcore.models.geometry.subspace import squared_lengths

_DAMPING = 0.2
_POOLED = 300
_OWN = 1 / 8  # the variance of what a hand shares with no other, where a crop's is 1
_RIVAL_SHARE, _STRANGER_SHARE = 0.7, 0.5


def whiteners(covariances: Floats, damping: float) -> Floats:
    """Inverse roots of (letters, d, d) covariances, each raised by `damping` of its mean variance.

    The symmetric root leaves every letter on the same axes, so habits can be pooled.
    """
    values, vectors = np.linalg.eigh(covariances)
    scales = (values + damping * values.mean(axis=1, keepdims=True) + 1e-9) ** -0.5
    return vectors * scales[:, None] @ vectors.swapaxes(1, 2)


@dataclass(frozen=True, eq=False)
class LetterScales:
    """Each letter's mean, and a whitener for how it varies within one hand."""

    means: Floats
    whiteners: Floats

    @classmethod
    def fit(cls, shapes: Shapes, size: int) -> LetterScales:
        """Fit `size` letters to crops owned by hands. A rare letter borrows from the others."""
        means = letter_means(shapes, size)
        _, cell, counts = np.unique(
            shapes.owners * size + shapes.letters, return_inverse=True, return_counts=True
        )
        centroids = means_by(cell, shapes.vectors)
        within, freedom = shapes.vectors - centroids[cell], 1 - 1 / counts[cell]
        scatters = np.zeros((size, within.shape[1], within.shape[1]), np.float32)
        for letter, rows in rows_by(shapes.letters):
            scatters[letter] = within[rows].T @ within[rows]
        # The sphere keeps this regular where no hand has two examples of any letter.
        sphere = np.eye(within.shape[1]) * shapes.vectors.var(axis=0).mean()
        pooled = (scatters.sum(axis=0) + 10 * sphere) / (freedom.sum() + 10)
        totals = np.bincount(shapes.letters, freedom, size) + _POOLED
        spreads = ((scatters + _POOLED * pooled) / totals[:, None, None]).astype(np.float32)
        return cls(means, whiteners(spreads, _DAMPING))

    def departures(self, shapes: Shapes) -> Floats:
        """The direction (n, d) in which each crop departs from its letter, with length √d.

        Dropping the distance stops a damaged or miscut crop from outvoting the rest.
        """
        departures = np.empty_like(shapes.vectors)
        for letter, rows in rows_by(shapes.letters):
            departures[rows] = (shapes.vectors[rows] - self.means[letter]) @ self.whiteners[letter]
        return unit_rows(departures) * np.float32(np.sqrt(departures.shape[1]))


def _letter_habits(seen: Floats, counts: Ints) -> Floats:
    """What each hand does in each letter, (letters, hands, d), from noisy means of `counts` crops.

    Hands that agree in other letters lend each other evidence, by kriging. Without that, of two
    similar hands the one with more examples would be shrunk less, and would win.
    """
    weights = (counts / (counts + 2)).astype(np.float32)
    flat = (
        (seen * weights[..., None]).swapaxes(0, 1).reshape(counts.shape[1], -1).astype(np.float32)
    )
    overlaps = weights.T @ weights + 1
    noise = np.diag((weights**2 / np.maximum(counts, 1)).sum(axis=0))
    values, vectors = np.linalg.eigh((flat @ flat.T / seen.shape[2] - noise) / overlaps)
    kinship = vectors * np.maximum(values, 0) @ vectors.T + _OWN * np.eye(len(values))
    habits = np.zeros(seen.shape, np.float32)
    for letter, written in enumerate(counts > 0):
        system = kinship[np.ix_(written, written)] + np.diag(1 / counts[letter, written])
        habits[letter] = kinship[:, written] @ np.linalg.solve(system, seen[letter, written])
    return habits


@dataclass(frozen=True, eq=False)
class HandModels:
    """For each hand, a centroid of each letter and the habit that runs through all its letters.

    `centroids` is (letters, hands, d). `habits` (hands, d) lie on `habit_axes`, along which hands
    differ by `habit_variances` where one hand's crops differ by 1.
    """

    scales: LetterScales
    centroids: Floats
    habit_axes: Floats
    habit_variances: Floats
    habits: Floats
    present: Bools

    @classmethod
    def fit(cls, shapes: Shapes, size: int, hands: int) -> HandModels:
        """Fit to crops owned by some of `hands` hands. A thin centroid leans on the rest."""
        scales = LetterScales.fit(shapes, size)
        departures, cells = scales.departures(shapes), shapes.letters * hands + shapes.owners
        sums = sums_by(cells, departures, size * hands).reshape(size, hands, -1)
        counts = np.bincount(cells, minlength=size * hands).reshape(size, hands, 1)
        totals = counts.sum(axis=0)
        present = totals[:, 0] > 0
        leanings = (sums.sum(axis=0) / (totals + 10)).astype(np.float32)
        centroids = leanings + _letter_habits(
            sums / np.maximum(counts, 1) - leanings, counts[..., 0]
        )

        departures -= leanings[shapes.owners]
        dimensions = departures.shape[1]
        within = (departures.T @ departures + 50 * np.eye(dimensions)) / (len(shapes) + 50)
        between = leanings.T @ leanings / present.sum() - within / np.median(totals[present])
        variances, axes = eigh(between, within)
        variances = np.maximum(variances, 0)
        habits = sums.sum(axis=0) @ axes * variances / (totals * variances + 1)
        return cls(scales, centroids, axes, variances, habits, present)

    def scores(self, shapes: Shapes) -> Floats:
        """How much better each hand fits each crop than the average form does, (n, hands)."""
        departures = self.scales.departures(shapes)
        scores = departures @ (self.habit_axes @ self.habits.T) - squared_lengths(self.habits) / 2
        for letter, rows in rows_by(shapes.letters):
            centroids = self.centroids[letter]
            scores[rows] += departures[rows] @ centroids.T - squared_lengths(centroids) / 2
        return scores

    def judge(self, shapes: Shapes, trials: Trials) -> tuple[Floats, Floats]:
        """Each trial's score for each hand, and the score that an unknown hand would get."""
        scores = np.where(self.present, trials.weights @ self.scores(shapes), -np.inf)
        habits = trials.weights @ self.scales.departures(shapes) @ self.habit_axes
        counts = np.diff(trials.weights.indptr)[:, None]
        learnt = counts * self.habit_variances
        strangers = (habits**2 * learnt / (learnt + 1) - np.log1p(learnt) / counts).sum(axis=1) / 2
        return scores, strangers


def leads(scores: Floats, strangers: Floats, rival: int = 1) -> Floats:
    """How far each trial's best hand stands above both its rival and a hand that is not known.

    The average forms score 0 and are always a rival: poor rivals do not make a good match.
    """
    ranked = -np.sort(-scores, axis=1)
    rivals = np.maximum(ranked[:, rival], 0)
    return ranked[:, 0] - _RIVAL_SHARE * rivals - _STRANGER_SHARE * strangers
