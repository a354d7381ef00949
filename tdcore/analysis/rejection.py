"""When a classifier should decline to name a letter. The paper gives no rule: this one is ours."""

from dataclasses import dataclass, replace

import numpy as np

from tdcore.arrays import Floats, Ints, Labels
from tdcore.models.serialization import storable

AMBIGUOUS = "ambiguous"
UNLIKE = "unlike any class"

REJECTS_PER_ERROR = 2
"""An error counts as this many rejects: a letter is declined if more likely wrong than right."""
UNLIKE_SHARE = 0.01
"""The share of held-out letters that lie past the distance threshold."""


def margins(costs: Floats) -> Floats:
    """How much the second-best class costs above the best, for costs (n, classes)."""
    best_two = np.partition(costs, 1, axis=1)
    return best_two[:, 1] - best_two[:, 0]


def _signs(costs: Floats, typical: Floats, spreads: Floats) -> Floats:
    """Two signs (n, 2) of a stranger: a winner far for its class, and no nearer than the rest.

    The second catches noise and tangles, whose stroke directions are fairly near to every class.
    Among few classes it would only repeat the margin, and is left at zero.
    """
    best = costs.min(axis=1)
    worst = np.where(np.isfinite(costs), costs, -np.inf).max(axis=1)
    lead = (best - np.minimum(np.median(costs, axis=1), worst)) * (costs.shape[1] >= 5)
    winners = costs.argmin(axis=1)
    return np.column_stack([(best - typical[winners]) / spreads[winners], lead])


@storable("reject-rule", "margin distance typical centres scales spreads")
@dataclass(frozen=True, eq=False)
class RejectRule:
    """Thresholds on a classifier's `costs`.

    A letter is ambiguous if its margin is below `margin`, and unlike any class if its remoteness
    is above `distance`.
    """

    margin: float
    distance: float
    typical: Floats
    """The winner's usual cost, for each class."""
    centres: Floats
    scales: Floats
    """With `centres`, what is usual for each sign of a stranger. A scale of zero turns it off."""
    spreads: Floats | float = 1.0
    """How widely each class's cost ranges about `typical`, against the average class."""

    def remoteness(self, costs: Floats) -> Floats:
        """The stronger sign of a stranger, in standard deviations of the held-out letters."""
        spreads = np.broadcast_to(self.spreads, self.typical.shape)
        signs = _signs(costs, self.typical, spreads) - self.centres
        scores = signs / np.maximum(self.scales, 1e-6)
        return np.where(self.scales > 0, scores, -np.inf).max(axis=1).clip(-1e6)

    def reasons(self, costs: Floats) -> Labels:
        """Why each letter is rejected, or an empty string."""
        tests = [self.remoteness(costs) > self.distance, margins(costs) < self.margin]
        return np.select(tests, [UNLIKE, AMBIGUOUS], "")


def fit_reject_rule(costs: Floats, codes: Ints) -> RejectRule:
    """Fit both thresholds to the costs (n, classes) of letters that the model did not train on.

    With no such letters, the rule rejects nothing.
    """
    count, classes = costs.shape
    if count == 0:
        return RejectRule(0.0, np.inf, np.zeros(classes), np.zeros(2), np.zeros(2))
    winners, best = costs.argmin(axis=1), costs.min(axis=1)
    # A class seldom seen takes its typical cost from the others.
    sums, seen = np.bincount(winners, best, classes), np.bincount(winners, minlength=classes)
    typical = (sums + 5 * best.mean()) / (seen + 5)
    # Some classes, such as a plain upright stroke, range from a perfect fit to an ordinary one.
    squares = (best - typical[winners]) ** 2
    relative = np.bincount(winners, squares, classes) / max(float(squares.mean()), 1e-12)
    spreads = np.sqrt((relative + 20) / (seen + 20))
    signs = _signs(costs, typical, spreads)
    rule = RejectRule(0.0, np.inf, typical, signs.mean(axis=0), signs.std(axis=0), spreads)
    distance = float(np.quantile(rule.remoteness(costs), 1 - UNLIKE_SHARE, method="higher"))
    # A few letters understate how far out a good one can lie.
    rule = replace(rule, distance=distance + 2 * max(0.0, 1 - UNLIKE_SHARE * count))

    gaps = margins(costs)
    order = np.argsort(gaps, kind="stable")
    saved = np.cumsum(REJECTS_PER_ERROR * (winners != codes)[order] - 1)
    if saved.max() <= 0:
        return rule
    last = int(saved.argmax())
    return replace(rule, margin=float(gaps[order[last : last + 2]].mean()))
