"""Tables 1 and 2 of Sona, Sperduti and Starita."""

from itertools import pairwise

import numpy as np
import pandas as pd

from tdcore.analysis.comparison import size_table
from tdcore.analysis.evaluation import Outcome, evaluate
from tdcore.analysis.papers.results import Claim, Experiment, Paper, Result, Row, rising
from tdcore.analysis.recogniser import fit_classifier
from tdcore.analysis.rejection import AMBIGUOUS
from tdcore.analysis.validation import default_split
from tdcore.corpus.letters import Corpus
from tdcore.models.hss import HSSClassifier
from tdcore.models.td_neuron.classifier import TDNeuronClassifier
from tdcore.progress import Progress, part

HSS_WRONG = {1: 21.26, 2: 20.90, 3: 20.06, 4: 18.53, 5: 23.13, 6: 28.71}
TD_WRONG = (18.98, 17.46, 13.96, 11.69, 10.48, 10.12, 9.65, 9.08, 8.74)
TD_REJECTED = (7.24, 10.48, 8.05, 7.17, 6.84, 5.63, 5.14, 4.76, 4.89)
CONFUSION = (
    (661, 4, 2, 5, 27, 8, 2, 1, 9, 0, 42),
    (4, 842, 0, 1, 1, 1, 1, 11, 8, 0, 9),
    (4, 1, 650, 2, 13, 2, 10, 6, 9, 0, 69),
    (1, 3, 22, 656, 0, 26, 1, 11, 18, 4, 28),
    (0, 0, 2, 0, 633, 3, 4, 5, 7, 48, 32),
    (1, 1, 3, 39, 2, 535, 7, 1, 7, 3, 44),
    (0, 4, 1, 2, 6, 11, 680, 0, 4, 0, 33),
    (1, 1, 3, 0, 4, 3, 0, 727, 12, 24, 27),
    (1, 4, 7, 18, 14, 12, 0, 7, 607, 11, 62),
    (0, 0, 0, 12, 43, 1, 0, 70, 36, 562, 25),
)
"""Table 2: the true digit by the answer, with rejects last."""


def _name(model: str, tangents: int) -> str:
    return f"{model}, {tangents} tangent{'' if tangents == 1 else 's'}"


_TABLE_1 = {_name("HSS", size): wrong for size, wrong in HSS_WRONG.items()} | {
    _name("TD-neuron", size): wrong for size, wrong in enumerate(TD_WRONG)
}


def _neuron(objective: str) -> TDNeuronClassifier:
    return TDNeuronClassifier(len(TD_WRONG) - 1, objective, random_state=0, polish=False)


def _table_1(corpus: Corpus, quick: bool, progress: Progress) -> Result:
    split = default_split(corpus)
    training = corpus.take(split.train)
    theirs = fit_classifier(_neuron("paper"), training, part(progress, 0, 0.3))
    sizes = size_table(theirs, HSSClassifier(), corpus, split, part(progress, 0.3, 0.9))
    ours = fit_classifier(_neuron("competitive"), training, part(progress, 0.9, 1))
    images, labels = corpus.images[split.test], corpus.labels[split.test]
    competitive = [100 * (1 - member.score(images, labels)) for member in ours.family()]

    def row(model: str, size: int, column: str, ours: float = np.nan) -> Row:
        name = _name(model, size)
        return Row(name, _TABLE_1.get(name, np.nan), sizes[column][size], len(labels), ours)

    hss = {size: row("HSS", size, "HSS % wrong") for size in sizes.index[1:]}
    neuron = [row("TD-neuron", size, "TD % wrong", competitive[size]) for size in sizes.index]
    forced = [row("TD-neuron", size, "TD % wrong, none rejected") for size in sizes.index]
    claims = [
        Claim(
            "The TD-neuron improves steadily as tangents are added.",
            not any(fewer.clearly_beats(more) for fewer, more in pairwise(forced[1:]))
            and rising((forced[-1], forced[0])),
            f"With nothing rejected, {forced[0].measured:.1f}% are wrong with no tangents and "
            f"{forced[-1].measured:.1f}% with eight.",
        ),
        Claim(
            "HSS is best with four tangents, and degrades sharply with more.",
            rising((hss[4], hss[6])),
            f"{hss[4].measured:.1f}% are wrong with four and {hss[6].measured:.1f}% with six."
            + hss[4].gap_caveat(hss[6]),
        ),
        Claim(
            "The TD-neuron makes fewer errors than HSS.",
            rising((neuron[4], hss[4])),
            f"With four tangents it gets {neuron[4].measured:.1f}% wrong and rejects "
            f"{sizes['TD % rejected'][4]:.1f}%; HSS gets {hss[4].measured:.1f}% wrong.",
        ),
    ]
    rejected, wrong = np.array(TD_REJECTED), np.array(TD_WRONG)
    rates = pd.DataFrame(
        {
            "Tangents": sizes["Tangents"],
            "Published % correct": (100 - rejected - wrong).round(2),
            "Measured % correct": sizes["TD % correct"],
            "Published % rejected": rejected,
            "Measured % rejected": sizes["TD % rejected"],
            "Measured % wrong, none rejected": sizes["TD % wrong, none rejected"],
        }
    )
    return Result([*hss.values(), *neuron], claims, {"The TD-neuron's other columns": rates})


def published_outcome() -> Outcome:
    """The paper's Table 2, digit by digit. It gives no reason for a reject."""
    counts = np.array(CONFUSION)
    truth, answer = (np.repeat(axis.ravel(), counts.ravel()) for axis in np.indices(counts.shape))
    rejected = answer == len(counts)
    classes = np.arange(len(counts)).astype(str)
    return Outcome(
        classes, truth, np.where(rejected, truth, answer), np.where(rejected, AMBIGUOUS, "")
    )


def _wrong_by_class(outcome: Outcome) -> dict[str, float]:
    wrong = {f"Digit {label}": float(rate) for label, rate in outcome.table()["% wrong"].items()}
    return wrong | {"All digits": outcome.rates()["wrong"]}


def _worst_confusion(outcome: Outcome) -> tuple[int, int]:
    counts = outcome.confusion()[:, :-1] * (1 - np.eye(len(outcome.classes)))
    return divmod(int(counts.argmax()), len(counts))


def _commonest_error(published: Outcome, measured: Outcome) -> Claim:
    """Two counts differ by chance up to about twice the root of their sum."""
    theirs, ours, counts = (
        _worst_confusion(published),
        _worst_confusion(measured),
        measured.confusion(),
    )
    is_close = counts[ours] - counts[theirs] <= 2 * np.sqrt(counts[ours] + counts[theirs])
    words = "{} read as {}".format
    return Claim(
        f"The commonest error is {words(*theirs)}.",
        True if ours == theirs else None if is_close else False,
        f"Here it is {words(*ours)}, {counts[ours]} times"
        + ("." if ours == theirs else f", against {counts[theirs]} for the paper's."),
    )


def _table_2(corpus: Corpus, quick: bool, progress: Progress) -> Result:
    published, measured = published_outcome(), evaluate(corpus, _neuron("paper"), None, progress)
    outcome = measured.outcome()
    tested = [*np.bincount(outcome.truth), len(outcome.truth)]
    theirs = _wrong_by_class(published)
    rows = [
        Row(name, theirs[name], wrong, count)
        for (name, wrong), count in zip(_wrong_by_class(outcome).items(), tested, strict=True)
    ]
    claim = _commonest_error(published, outcome)
    return Result(rows, [claim], outcomes={"Published": published, "Measured": outcome})


PAPER = Paper(
    "The TD-neuron",
    "Sona, Sperduti and Starita, “A Constructive Learning Algorithm for Discriminant Tangent "
    "Models”.",
    "nist-16",
    "The data differ. The paper used NIST-3 digits as they were written. These are MNIST digits, "
    "reduced in the same way, but centred and of one size, so the task is easier. The paper "
    "gives neither its learning rates nor its reject rule: those are ours.",
    (
        Experiment(
            "Table 1: HSS and the TD-neuron, by number of tangents",
            "HSS rejects nothing; the TD-neuron's rejects are not counted as wrong. “Ours” "
            "is the same construction with neurons that compete, and nothing rejected.",
            _TABLE_1,
            _table_1,
        ),
        Experiment(
            "Table 2: the TD-neuron with eight tangents, digit by digit",
            "Trained on the paper's objective. Rejects are not counted as wrong.",
            _wrong_by_class(published_outcome()),
            _table_2,
        ),
    ),
)
