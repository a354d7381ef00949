"""How a recogniser does on letters that it never saw: Table 2 of Sona et al."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tdcore.analysis.recogniser import Recogniser, read_costs, train_recogniser
from tdcore.analysis.rejection import AMBIGUOUS, UNLIKE, RejectRule, margins
from tdcore.analysis.validation import Split, default_split
from tdcore.arrays import Floats, Ints, Labels
from tdcore.corpus.letters import Corpus
from tdcore.models.base import DistanceClassifier
from tdcore.progress import Progress, part, silent


@dataclass(frozen=True, eq=False)
class Outcome:
    """What became of each test letter. `truth` and `predicted` are indices into `classes`."""

    classes: Labels
    truth: Ints
    predicted: Ints
    reasons: Labels

    @property
    def columns(self) -> Ints:
        """Each letter's column of the confusion matrix; the last is for rejects."""
        return np.where(self.reasons == "", self.predicted, len(self.classes))

    def counts(self) -> dict[str, int]:
        """Letters correct, rejected and wrong, which add up to all; then rejects by reason."""
        rejected = int((self.reasons != "").sum())
        correct = int((self.columns == self.truth).sum())
        return {
            "correct": correct,
            "rejected": rejected,
            "wrong": len(self.truth) - correct - rejected,
            "ambiguous": int((self.reasons == AMBIGUOUS).sum()),
            "unlike": int((self.reasons == UNLIKE).sum()),
        }

    def rates(self) -> dict[str, float]:
        """The counts, in per cent."""
        return {name: 100 * count / len(self.truth) for name, count in self.counts().items()}

    def error(self) -> float:
        """Per cent wrong if nothing were rejected."""
        return 100 * float(np.mean(self.predicted != self.truth))

    def confusion(self) -> Ints:
        """Counts (classes, classes + 1): true class by answer, with rejects last."""
        size = len(self.classes)
        cells = np.bincount(self.truth * (size + 1) + self.columns, minlength=size * (size + 1))
        return cells.reshape(size, size + 1)

    def table(self) -> pd.DataFrame:
        """Table 2: the confusion matrix, its reject column, and each class's rates."""
        counts = self.confusion()
        totals = np.where(counts.any(axis=1), counts.sum(axis=1), np.nan)
        correct, rejected = 100 * counts.diagonal() / totals, 100 * counts[:, -1] / totals
        table = pd.DataFrame(
            counts,
            index=pd.Index(self.classes, name="True class"),
            columns=[*(f"as {label}" for label in self.classes), "Rejected"],
        )
        rates = {"% correct": correct, "% rejected": rejected, "% wrong": 100 - correct - rejected}
        return table.assign(**{name: rate.round(2) + 0.0 for name, rate in rates.items()})


def outcome_of(
    classes: Labels, labels: Labels, costs: Floats, rule: RejectRule | None = None
) -> Outcome:
    """Apply a rule, if any, to the costs of letters whose true labels are all among `classes`."""
    reasons = rule.reasons(costs) if rule else np.full(len(costs), "")
    return Outcome(classes, np.searchsorted(classes, labels), costs.argmin(axis=1), reasons)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A recogniser trained on one side of a split, and its costs on the other side."""

    recogniser: Recogniser
    split: Split
    labels: Labels
    costs: Floats

    def outcome(self, rule: RejectRule | None = None) -> Outcome:
        """The outcome under the rule fitted in training, or under another."""
        classes = self.recogniser.classifier.classes_
        return outcome_of(classes, self.labels, self.costs, rule or self.recogniser.rule)

    def threshold_shares(self) -> tuple[float, float]:
        """The per cent of these letters that the fitted margin catches, and the distance."""
        rule = self.recogniser.rule
        caught = margins(self.costs) < rule.margin, rule.remoteness(self.costs) > rule.distance
        return 100 * float(caught[0].mean()), 100 * float(caught[1].mean())

    def rule_rejecting(self, ambiguous: float | None, unlike: float | None) -> RejectRule:
        """The rule with either threshold moved to catch that per cent of these letters."""
        rule = self.recogniser.rule
        if ambiguous is not None:
            margin = np.percentile(margins(self.costs), ambiguous) if ambiguous else 0
            rule = replace(rule, margin=float(margin))
        if unlike is not None:
            far = np.percentile(rule.remoteness(self.costs), 100 - unlike) if unlike else np.inf
            rule = replace(rule, distance=float(far))
        return rule

    def reject_curve(self, rule: RejectRule) -> pd.DataFrame:
        """Per cent rejected and wrong, as the margin threshold rises and the other stays."""
        outcome = self.outcome(replace(rule, margin=0.0))
        kept = outcome.reasons == ""
        wrong = (outcome.predicted != outcome.truth)[kept][np.argsort(margins(self.costs)[kept])]
        left = wrong.sum() - np.concatenate([[0], np.cumsum(wrong)])
        steps = np.unique(np.linspace(0, len(wrong), 400).astype(int))
        share = 100 / len(kept)
        return pd.DataFrame(
            {"rejected": share * (steps + (~kept).sum()), "wrong": share * left[steps]}
        )


def evaluate(
    corpus: Corpus,
    classifier: DistanceClassifier | None = None,
    split: Split | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Train and test on a split of a corpus in which every letter is labelled."""
    split = split or default_split(corpus)
    recogniser = train_recogniser(corpus.take(split.train), classifier, part(progress, 0, 0.9))
    costs = read_costs(recogniser.classifier, corpus.images[split.test], part(progress, 0.9, 1))
    return Evaluation(recogniser, split, corpus.labels[split.test], costs)
