"""What each covariance structure assumes, costs and gains, with one Gaussian a class."""

import time
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tdcore.analysis.validation import default_split
from tdcore.arrays import Floats
from tdcore.corpus.letters import Corpus
from tdcore.imaging.ink import resize_images
from tdcore.linalg import cholesky
from tdcore.models.density.base import mean_variance
from tdcore.models.density.covariances import STRUCTURES, BandCovariance, Covariance
from tdcore.progress import Progress, silent

_COUNTS = (5, 15, 50, 150, 500)
_MOST_TESTED = 3000
_MOST_FITTED_AHEAD = 40

EXAMPLES = "Examples a class"
LIKELIHOOD = "Held-out log likelihood a pixel"
ERROR = "% wrong"

WHY_ERRORS_DIFFER = (
    "Errors need not follow the likelihood: reading asks only which class scores highest, and "
    "when every class is too sure of itself, all their scores fall together."
)

# A likelihood settles long before the inverse is clean enough off its band to be drawn.
_TO_DRAW, _TO_SCORE = 1e-4, 5e-3


@dataclass(frozen=True, eq=False)
class Material:
    """A corpus at one size: each class's training letters, shuffled, and its held-out letters."""

    training: dict[str, Floats]
    held_out: dict[str, Floats]
    variance: float
    """The mean variance of a pixel within a class: the unit of the floor."""
    description: str

    @property
    def counts(self) -> list[int]:
        """Numbers of examples a class that are worth comparing. The last takes them all."""
        largest = max(map(len, self.training.values()))
        return [*(count for count in _COUNTS if count < 0.8 * largest), largest]


def prepare_material(corpus: Corpus, side: int) -> Material:
    """Split the labelled letters as usual, and bring them to `side` pixels a side."""
    corpus = corpus.labelled()
    split, rng = default_split(corpus), np.random.default_rng(0)
    images, labels = resize_images(corpus.images, (side, side)), corpus.labels
    train, test = rng.permutation(split.train), rng.permutation(split.test)[:_MOST_TESTED]
    classes = np.unique(labels[train]).tolist()
    training = {label: images[train[labels[train] == label]] for label in classes}
    held_out = {label: images[test[labels[test] == label]] for label in classes}
    residuals = np.concatenate([own - own.mean(axis=0) for own in training.values()])
    variance = mean_variance(residuals.reshape(len(residuals), -1), images)
    return Material(training, held_out, variance, split.description)


@dataclass(frozen=True, eq=False)
class ClassGaussians:
    """One class's letters, their mean, and their covariance under each structure's title."""

    letters: Floats
    mean: Floats
    covariances: dict[str, Covariance]
    seconds: dict[str, float]

    @cached_property
    def inverses(self) -> dict[str, Floats]:
        """Each inverse matrix, (d, d)."""
        return {title: own.precision() for title, own in self.covariances.items()}

    @cached_property
    def matrices(self) -> dict[str, Floats]:
        """Each covariance matrix, (d, d)."""
        return {title: np.linalg.inv(own) for title, own in self.inverses.items()}

    def correlations(self, row: int, column: int) -> dict[str, Floats]:
        """How every pixel (h, w) is correlated with one."""
        pixel = row * self.mean.shape[1] + column
        return {
            title: (own[pixel] / np.sqrt(own[pixel, pixel] * own.diagonal())).reshape(
                self.mean.shape
            )
            for title, own in self.matrices.items()
        }

    def liveliest_pixel(self) -> tuple[int, int]:
        """The row and column of the pixel that varies most."""
        row, column = divmod(int(self.letters.var(axis=0).argmax()), self.mean.shape[1])
        return row, column

    def likelihoods(self, letters: Floats) -> dict[str, float]:
        """The mean log likelihood a pixel of some letters (n, h, w), under each structure."""
        residuals = (letters - self.mean).reshape(len(letters), -1)
        return {
            title: float(own.log_density(residuals).mean()) / self.mean.size
            for title, own in self.covariances.items()
        }

    def samples(self, count: int) -> dict[str, Floats]:
        """Letters (count, h, w) drawn from each Gaussian, with the same random numbers."""
        noise = np.random.default_rng(0).standard_normal((count, self.mean.size))
        return {
            title: self.mean + (noise @ cholesky(own)).reshape(count, *self.mean.shape)
            for title, own in self.matrices.items()
        }


def fit_gaussians(
    material: Material, label: str, count: int, floor: float, tolerance: float = _TO_DRAW
) -> ClassGaussians:
    """Estimate all five structures from up to `count` letters of one class.

    The bands' sweeps end at `tolerance`, which is sooner than a classifier's.
    """
    letters = material.training[label][:count]
    mean = letters.mean(axis=0)
    residuals = (letters - mean).reshape(len(letters), -1)
    covariances, seconds = {}, {}
    for structure in STRUCTURES.values():
        options = {"tolerance": tolerance} if issubclass(structure, BandCovariance) else {}
        start = time.perf_counter()
        covariances[structure.title] = structure.estimate(
            residuals, mean, floor * material.variance, **options
        )
        seconds[structure.title] = time.perf_counter() - start
    return ClassGaussians(letters, mean, covariances, seconds)


def fit_every_class(
    material: Material, floor: float, progress: Progress = silent
) -> dict[str, ClassGaussians]:
    """`fit_gaussians` on all the examples of each class, or of the first few dozen."""
    labels, fitted = list(material.training)[:_MOST_FITTED_AHEAD], dict[str, ClassGaussians]()
    for label in labels:
        progress(len(fitted) / len(labels), label)
        fitted[label] = fit_gaussians(material, label, material.counts[-1], floor)
    return fitted


def compare_structures(
    material: Material, floor: float, progress: Progress = silent
) -> pd.DataFrame:
    """Parameters, time, likelihood and error, for each structure and number of examples."""
    tested = np.concatenate(list(material.held_out.values()))
    classes, counts = len(material.training), material.counts
    truth = np.repeat(np.arange(classes), [len(own) for own in material.held_out.values()])
    rows = []
    for done, count in enumerate(counts):
        densities = np.empty((len(STRUCTURES), len(tested), classes))
        seconds = np.zeros(len(STRUCTURES))
        for code, label in enumerate(material.training):
            progress((done + code / classes) / len(counts), f"{count:,} examples a class")
            fitted = fit_gaussians(material, label, count, floor, _TO_SCORE)
            residuals = (tested - fitted.mean).reshape(len(tested), -1)
            densities[..., code] = [c.log_density(residuals) for c in fitted.covariances.values()]
            seconds += list(fitted.seconds.values())
        for structure, density, spent in zip(STRUCTURES.values(), densities, seconds, strict=True):
            rows.append(
                {
                    EXAMPLES: count,
                    "Structure": structure.title,
                    "Parameters a class": structure.parameters(tested.shape[1:]),
                    "Time a class, ms": round(1000 * spent / classes, 2),
                    LIKELIHOOD: round(
                        density[np.arange(len(truth)), truth].mean() / tested[0].size, 3
                    ),
                    ERROR: round(100 * np.mean(density.argmax(axis=1) != truth), 2),
                }
            )
    return pd.DataFrame(rows)


def describe_winners(table: pd.DataFrame, count: int) -> str:
    """Which structures do best with this many examples, and where the full matrix first does."""
    rows = table[table[EXAMPLES] == count].set_index("Structure")
    best = table.loc[table.groupby(EXAMPLES)[LIKELIHOOD].idxmax()]
    full = best.loc[best["Structure"] == STRUCTURES["full"].title, EXAMPLES]
    fewest = " and ".join(rows.index[rows[ERROR] == rows[ERROR].min()])
    worst = rows[LIKELIHOOD].idxmin()
    errors = f"The fewest errors come from {fewest}. "
    if rows[ERROR][worst] == rows[ERROR].min():
        errors = f"Yet {worst} makes the fewest errors. {WHY_ERRORS_DIFFER} "
    return (
        f"With up to {count:,} examples a class, {rows[LIKELIHOOD].idxmax()} describes unseen "
        f"letters best, and {worst} worst. {errors}"
    ) + (
        f"The full matrix first describes them best at {full.min():,} examples."
        if len(full)
        else "This corpus never has enough examples for the full matrix to describe them best."
    )


def describe_collapse(seen: dict[str, float], unseen: dict[str, float], examples: int) -> str:
    """What the full matrix's likelihoods on one class's examples and on other letters show."""
    full = STRUCTURES["full"].title
    if min(unseen, key=unseen.__getitem__) == full:
        return (
            f"**The full matrix has collapsed.** It learnt its {examples:,} examples by heart, and "
            f"describes unseen letters worst. {WHY_ERRORS_DIFFER}"
        )
    return (
        f"**{max(unseen, key=unseen.__getitem__)} describes unseen letters best.** The full matrix "
        f"loses {seen[full] - unseen[full]:.2f} from its examples to them. With fewer examples it "
        "loses more: drag the slider to the left."
    )
