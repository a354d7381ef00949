"""When a classifier should decline to name a letter. The paper gives no rule: this one is ours."""

from dataclasses import dataclass

import numpy as np

from tdcore.arrays import Floats, Ints, Labels
from tdcore.models.files import storable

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


@storable
@dataclass(frozen=True, eq=False)
class RejectRule:
    """Thresholds on a classifier's `costs`.

    A letter is ambiguous if its margin is below `margin`, and unlike any class if the winner
    costs more than `distance` above what is `typical` (classes,) of that class.
    """

    margin: float
    distance: float
    typical: Floats

    def remoteness(self, costs: Floats) -> Floats:
        """The winner's cost, above what is typical of its class."""
        return costs.min(axis=1) - self.typical[costs.argmin(axis=1)]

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
        return RejectRule(0.0, np.inf, np.zeros(classes))
    winners, best = costs.argmin(axis=1), costs.min(axis=1)
    # A class seldom seen takes its typical cost from the others.
    sums, seen = np.bincount(winners, best, classes), np.bincount(winners, minlength=classes)
    typical = (sums + 5 * best.mean()) / (seen + 5)
    remoteness = best - typical[winners]
    distance = float(np.quantile(remoteness, 1 - UNLIKE_SHARE, method="higher"))
    # A few letters understate how far out a good one can lie.
    distance += float(remoteness.std() * max(0.0, 1 - UNLIKE_SHARE * count))

    gaps = margins(costs)
    order = np.argsort(gaps, kind="stable")
    saved = np.cumsum(REJECTS_PER_ERROR * (winners != codes)[order] - 1)
    if saved.max() <= 0:
        return RejectRule(0.0, distance, typical)
    last = int(saved.argmax())
    return RejectRule(float(gaps[order[last : last + 2]].mean()), distance, typical)
