"""Give each line its hand: a hidden Markov model over the lines, with a profile for each hand."""

import numpy as np
from scipy.special import expit

from tdcore.analysis.paleography.codex.passages import Passages
from tdcore.analysis.paleography.codex.profiles import Profiles
from tdcore.analysis.paleography.features import rows_by, sums_by
from tdcore.arrays import Bools, Floats, Ints
from tdcore.models.geometry.subspace import squared_lengths

# In nats: the most that one line can tell, and the price of a change within and between pages.
_MOST_TOLD, _WITHIN_PAGE, _BETWEEN_PAGES = 5.0, 8.0, 3.0
# A hand is matched as it is on the pages near by, so that it may drift. All its pages together
# weigh as much as a few of those.
_DRIFT_PAGES, _FAR_PAGES, _OWN_PAGE_WEIGHT = 4.0, 5.0, 0.2
_LEAST_SPREAD = 0.15  # of a page's place between two hands, which are 1 apart
_ROUNDS = 4


def _local_profile(
    profiles: Profiles, own: Bools, page_distance: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """A hand as seen from each page: the weighted sum of its lines and of their letters, and the
    sums of products and of counts over pairs of different lines, less what pages add to those."""
    size, pages, n = profiles.pages.max() + 1, profiles.pages[own], profiles.counts[own]
    present, codes = np.unique(pages, return_inverse=True)
    apart = np.abs(np.arange(size)[:, None] - present)
    weights = np.exp(-apart / _DRIFT_PAGES) + _FAR_PAGES / max(len(present), 1)
    weights[apart == 0] = _OWN_PAGE_WEIGHT
    sums = sums_by(np.where(own, profiles.pages, size), profiles.sums, size + 1)[present]
    counts, squares, pairs = (np.bincount(codes, v) for v in (n, profiles.squares[own], n * n))
    local, totals = weights.astype(np.float32) @ sums, weights @ counts
    products = squared_lengths(local) - weights**2 @ squares
    products -= (weights**2 * (apart > 0)) @ (counts**2 - pairs) * page_distance / 2
    return local, totals, products, totals**2 - weights**2 @ pairs


def line_scores(profiles: Profiles, labels: Ints, size: int, page_distance: float) -> Floats:
    """The log likelihood (lines, size), up to a constant, of each line under each hand.

    A hand's profile is made from the lines that have its label, without the line that is scored.
    """
    pages, n = profiles.pages, profiles.counts
    hands = [_local_profile(profiles, (labels == h) & (n > 0), page_distance) for h in range(size)]
    local, totals, lengths, pairs = (np.stack(each, axis=1) for each in zip(*hands, strict=True))
    own = _OWN_PAGE_WEIGHT * (labels[:, None] == np.arange(size))
    products = -own * profiles.squares[:, None]
    for page, rows in rows_by(pages):
        products[rows] += profiles.sums[rows] @ local[page].T
    totals = totals[pages] - own * n[:, None]
    lengths, pairs = (
        lengths[pages] - 2 * own * products,
        pairs[pages] - 2 * own * n[:, None] * totals,
    )
    scores = (
        products / np.maximum(totals, 1e-6) - n[:, None] * lengths / np.maximum(pairs, 1e-6) / 2
    )
    return np.where(pairs > 1e-3, scores, -np.inf)


def _rivalry(profiles: Profiles, scores: Floats, labels: Ints) -> tuple[Floats, Floats, Ints]:
    """Each passage's mean lead over its best rival, and its letters; and each line's passage."""
    passages = Passages.of(profiles, labels)
    totals = sums_by(passages.of_line + 1, scores, len(passages) + 1)[1:]
    hands = np.zeros(len(passages) + 1, int)
    hands[passages.of_line] = labels
    places = np.arange(len(passages)), hands[:-1]
    own = totals[places]
    totals[places] = -np.inf
    return (own - totals.max(axis=1)) / passages.counts, passages.counts, passages.of_line


def _evidence(profiles: Profiles, scores: Floats, labels: Ints) -> Floats:
    """Scores as nats, tempered by how much more the lines scatter than their letters would."""
    scores = np.maximum(scores - scores.max(axis=1, keepdims=True, initial=-1e9), -1e6)
    rows = np.flatnonzero((profiles.counts > 0) & (labels >= 0))
    n, rivals = profiles.counts[rows], scores[rows]
    rivals[np.arange(len(rows)), labels[rows]] = -np.inf
    leads = scores[rows, labels[rows]] - rivals.max(axis=1)
    half_distance = max(float(np.median(leads / n)), 1e-3)
    scatter = np.median((leads - n * half_distance) ** 2 / (2 * n * half_distance)) / 0.455
    return np.maximum(scores / max(float(scatter), 1), -_MOST_TOLD) * (profiles.counts > 0)[:, None]


def viterbi(evidence: Floats, prices: Floats) -> Ints:
    """The labels of greatest total `evidence` (n, k), less `prices` (n,) for a change at a line."""
    totals = evidence.copy()
    for line in range(1, len(totals)):
        before = totals[line - 1]
        totals[line] += np.maximum(before, before.max() - prices[line])
    best, changed = totals.argmax(axis=1), totals[:-1].max(axis=1) - prices[1:]
    path = best.copy()
    for line in range(len(totals) - 2, -1, -1):
        if totals[line, path[line + 1]] >= changed[line]:
            path[line] = path[line + 1]
    return np.asarray(path)


def posteriors(evidence: Floats, prices: Floats) -> Floats:
    """The probability (n, k) of each label at each line in the same model: forward-backward."""
    likelihoods, changes = np.exp(evidence), np.exp(-prices)
    # Both passes run in one loop: the second column goes through the book backwards.
    passed = np.stack([likelihoods, likelihoods[::-1]], axis=1)
    rates = np.stack([changes[1:], changes[:0:-1]], axis=1)[..., None]
    arriving = np.ones_like(passed)
    for line, rate in enumerate(rates):
        belief = arriving[line] * passed[line]
        arriving[line + 1] = belief * ((1 - rate) / belief.sum(axis=1, keepdims=True)) + rate
    joint = arriving[:, 0] * likelihoods * arriving[::-1, 1]
    return np.asarray(joint / joint.sum(axis=1, keepdims=True))


def _page_confidence(profiles: Profiles, scores: Floats, labels: Ints) -> Floats:
    """A page's lines err together, so each passage is also judged whole, among the other pages."""
    leads, counts, of_line = _rivalry(profiles, np.maximum(scores, -1e6), labels)
    places = leads / max(2 * float(np.median(np.repeat(leads, 1 + counts.astype(int) // 50))), 1e-6)
    short = np.minimum(places - 0.5, 0)
    spread = max(float(np.sqrt(2 * np.average(short**2, weights=counts))), _LEAST_SPREAD)
    return np.append(expit(np.maximum(places, 0) / spread**2), 1)[of_line]


def decode(
    profiles: Profiles, labels: Ints, fixed: Bools, size: int, page_distance: float
) -> tuple[Ints, Floats]:
    """Each line's hand and the confidence in it, starting from `labels` (-1 for none yet).

    Hands' profiles and lines' hands are improved in turn. Lines that are `fixed` keep their label.
    """
    if size == 1:
        return np.zeros(len(profiles), int), np.ones(len(profiles))
    prices = np.where(np.diff(profiles.pages, prepend=-1), _BETWEEN_PAGES, _WITHIN_PAGE)
    given = np.where(labels[fixed, None] == np.arange(size), 0, -np.inf)
    for _ in range(_ROUNDS):
        scores = line_scores(profiles, labels, size, page_distance)
        evidence = _evidence(profiles, scores, labels)
        evidence[fixed] = given
        before, labels = labels, viterbi(evidence, prices)
        if np.mean((labels != before)[profiles.counts > 0]) < 0.002:
            break
    by_line = posteriors(evidence, prices)[np.arange(len(labels)), labels]
    return labels, np.where(
        fixed, 1, np.minimum(by_line, _page_confidence(profiles, scores, labels))
    )
