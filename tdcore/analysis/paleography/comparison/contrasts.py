"""Two hands or periods, letter by letter: which letters tell them apart, and how they differ."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.ndimage import map_coordinates
lazy from skimage.registration import optical_flow_tvl1

from tdcore.analysis.explanation.naming import MOVEMENTS, name_change
from tdcore.analysis.paleography.comparison.alphabet import Form, letter_form
from tdcore.analysis.paleography.features import rows_by, shape_features
from tdcore.analysis.paleography.grouping import Grouping
from tdcore.arrays import Bools, Floats, Ints
from tdcore.corpus.letters import Corpus
from tdcore.models.geometry.subspace import squared_lengths
from tdcore.progress import Progress, silent

_NAMED = ("slant", "weight", "width", "height")
"""Where a letter sits in its crop is the cutter's doing, so shifts are not named."""
_WORTH_NAMING = 0.12


@dataclass(frozen=True, eq=False)
class LetterContrast:
    """One letter in two groups.

    `accuracy` is the share of held-out crops put with the right group, the two counting equally.
    `separation` is the gap between the groups' held-out scores, in standard deviations.
    """

    letter: str
    first: Form
    second: Form
    accuracy: float
    separation: float

    @property
    def difference(self) -> Floats:
        """The ink that the second has and the first lacks, and the reverse as negative."""
        return self.second.centroid - self.first.centroid

    @property
    def words(self) -> str:
        """What the second does that the first does not, where that has a name."""
        change = name_change((self.first.centroid + self.second.centroid) / 2, self.difference)
        named = [
            MOVEMENTS[name][change.amounts[name] < 0]
            for name, share in change.shares.items()
            if name in _NAMED and share >= _WORTH_NAMING
        ]
        words = " and ".join(named[:2]) or "differs in form"
        return words.replace(" and is ", " and ") if words.startswith("is ") else words

    def morph(self, steps: int = 5) -> list[Floats]:
        """From the first centroid to the second, with strokes moved along the optical flow."""
        start, end = self.first.centroid, self.second.centroid
        flow, grid = optical_flow_tvl1(start, end, attachment=8), np.indices(start.shape)
        return [
            (1 - way) * map_coordinates(start, grid - way * flow, order=1)
            + way * map_coordinates(end, grid + (1 - way) * flow, order=1)
            for way in np.linspace(0, 1, steps)
        ]


@dataclass(frozen=True, eq=False)
class Contrast:
    """The letters of two groups, the most telling first. `held_out` names the unit of testing."""

    corpus: Corpus
    first: str
    second: str
    held_out: str
    letters: list[LetterContrast]

    def table(self) -> pd.DataFrame:
        """The ranking, with each difference in words."""
        lines = [
            (one.letter, round(100 * one.accuracy), one.first.count, one.second.count, one.words)
            for one in self.letters
        ]
        columns = ["letter", "told apart, %", "crops in first", "crops in second", "the second"]
        return pd.DataFrame(lines, columns=columns)


def held_out_margins(features: Floats, second: Bools, units: Ints) -> Floats:
    """How much nearer each crop is to the second group's centroid, both made without its unit.

    A centroid of few crops is far from everything, so its expected noise is taken off. NaN where
    holding the unit out leaves a group empty.
    """
    sides = np.array([~second, second], np.float32)
    sums, counts = sides @ features, sides.sum(axis=1)
    residuals = features - (sums / counts[:, None])[second.astype(int)]
    noise = squared_lengths(residuals).sum() / max(len(features) - 2, 1)
    margins = np.full(len(features), np.nan)
    for _, rows in rows_by(units):
        left = counts - sides[:, rows].sum(axis=1)
        if left.all():
            centroids = (sums - sides[:, rows] @ features[rows]) / left[:, None]
            distances = squared_lengths(features[rows, None] - centroids) - noise / left
            margins[rows] = distances[:, 0] - distances[:, 1]
    return margins


def _units(corpus: Corpus, first: Ints, second: Ints) -> tuple[str, Ints]:
    """The largest unit of which each group has two, and each row's."""
    documents = corpus.table["document"]
    for name, units in (
        ("documents", documents),
        ("pages", documents + "\n" + corpus.table["page"]),
    ):
        if min(units.iloc[first].nunique(), units.iloc[second].nunique()) > 1:
            return name, pd.factorize(units)[0]
    return "letters", pd.factorize(corpus.fingerprints)[0]


def contrast_groups(
    corpus: Corpus, grouping: Grouping, first: str, second: str, progress: Progress = silent
) -> Contrast:
    """Rank the letters that both groups write often enough to be tested."""
    ours, theirs = grouping.rows[first], grouping.rows[second]
    held_out, units = _units(corpus, ours, theirs)
    shared, found = np.intersect1d(corpus.labels[ours], corpus.labels[theirs]), []
    for number, letter in enumerate(shared):
        progress(number / len(shared), "Testing each letter")
        left, right = (rows[corpus.labels[rows] == letter] for rows in (ours, theirs))
        rows = np.concatenate([left, right])
        is_second = np.arange(len(rows)) >= len(left)
        margins = held_out_margins(shape_features(corpus, rows), is_second, units[rows])
        low, high = (margins[side & ~np.isnan(margins)] for side in (~is_second, is_second))
        if min(len(low), len(high)) < 2:
            continue
        accuracy = ((low < 0).mean() + (high > 0).mean()) / 2
        separation = (high.mean() - low.mean()) / np.sqrt((high.var() + low.var()) / 2 + 1e-9)
        forms = letter_form(corpus, left), letter_form(corpus, right)
        found.append(LetterContrast(str(letter), *forms, float(accuracy), float(separation)))
    # One more right and one more wrong keep a lucky handful from heading the list.
    found.sort(key=lambda one: (-_tempered(one), -one.separation))
    return Contrast(corpus, first, second, held_out, found)


def _tempered(one: LetterContrast) -> float:
    tested = 2 * min(one.first.count, one.second.count)
    return (one.accuracy * tested + 1) / (tested + 2)
