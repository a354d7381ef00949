"""Why an answer was given: what each crop added to it, and through which strokes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.features import (
    DIRECTIONS,
    GRID,
    Shapes,
    fold_letters,
    rows_by,
    shape_features,
)
from tdcore.analysis.paleography.queries import Query
from tdcore.analysis.paleography.reference import Reference
from tdcore.analysis.paleography.trials import LEAST_LETTERS, query_weights
from tdcore.arrays import Floats, Ints
from tdcore.corpus.datasets.library import row_counts
from tdcore.imaging.filters import smooth
from tdcore.imaging.ink import resize_images
from tdcore.models.geometry.subspace import squared_lengths

TOO_FEW = "too few letters"
OUT_OF_RANGE = "outside the reference's range"
_SWAPS = 12


def too_few_advice(query: Query, usable: int, reference: Reference) -> str:
    """What would help a query that has too few letters for the reference to judge."""
    alphabet = reference.space.alphabet
    common = alphabet[np.argsort(-reference.counts.sum(axis=0), kind="stable")[:6]]
    advice = (
        f"Letters that can be compared with the reference: {usable}, and at least {LEAST_LETTERS} "
        f"are needed. Cut twenty or more, starting with {', '.join(common)}."
    )
    unknown = np.setdiff1d(fold_letters(query.labels), alphabet)
    if len(unknown):
        advice += (
            f" The reference has too few or none labelled {', '.join(unknown[:6])}: "
            "check that both name their letters alike."
        )
    return advice


@dataclass(frozen=True, eq=False)
class Exhibit:
    """One crop of the query beside what it was compared with.

    `marks` is shaped like the crop's image, and positive on strokes that raise its contribution.
    `model` and `rival` are mean images, None where there is no such letter; `nearest` holds rows
    of the reference's corpus.
    """

    letter: str
    row: int
    contribution: float
    marks: Floats
    model: Floats | None
    rival: Floats | None
    nearest: Ints


@dataclass(frozen=True, eq=False)
class Evidence:
    """The crops behind an answer. `start` plus their contributions is the `total`.

    `worth` says what any crop would count for, before its weight in the query. `model` and `rival`
    weigh the reference's crops into the two things that are shown for comparison.
    """

    query: Query
    shapes: Shapes
    reference: Reference
    worth: Callable[[Shapes], Floats]
    start: float
    model: Floats
    rival: Floats
    model_name: str
    rival_name: str

    @cached_property
    def contributions(self) -> Floats:
        """What each crop adds, (n,)."""
        return query_weights(self.shapes.letters) * self.worth(self.shapes)

    @property
    def total(self) -> float:
        """The year or the score that the contributions add up to."""
        return self.start + float(self.contributions.sum())

    @cached_property
    def by_letter(self) -> pd.DataFrame:
        """Each letter's count and contribution, the greatest first."""
        alphabet = self.reference.space.alphabet
        crops = row_counts(self.query.corpus)[self.shapes.rows]
        lines = [
            (str(alphabet[letter]), crops[rows].sum(), self.contributions[rows].sum())
            for letter, rows in rows_by(self.shapes.letters)
        ]
        table = pd.DataFrame(lines, columns=["letter", "crops", "contribution"])
        return table.sort_values("contribution", ascending=False, ignore_index=True)

    def by_crop(self) -> pd.DataFrame:
        """Each crop's file, letter and contribution."""
        return pd.DataFrame(
            {
                "file": self.query.corpus.table["file"].to_numpy()[self.shapes.rows],
                "letter": self.reference.space.alphabet[self.shapes.letters],
                "contribution": self.contributions,
            }
        )

    def deciding_letters(self, count: int) -> list[str]:
        """The letters that did most for the answer, ending with the one most against it."""
        towards = self.by_letter["contribution"] * np.sign(self.total - self.start)
        ranked = self.by_letter["letter"][towards.sort_values(ascending=False).index].tolist()
        against = ranked[-1:] if len(ranked) > count and towards.min() < 0 else []
        return [*ranked[: count - len(against)], *against]

    def places(self, letter: str) -> Ints:
        """The query's crops of a letter, from the one that pulls hardest that letter's way."""
        places = np.flatnonzero(self.reference.space.alphabet[self.shapes.letters] == letter)
        pulls = self.contributions[places]
        return places[np.argsort(-pulls * np.sign(pulls.sum()), kind="stable")]

    def exhibit(self, place: int, neighbours: int = 3) -> Exhibit:
        """The query's crop at this place, with its strokes marked and its comparanda."""
        known, letter = self.reference.shapes, self.shapes.letters[place]
        same = np.flatnonzero(known.letters == letter)
        members = same[self.model[same] > 0.3 * self.model[same].max()]
        distances = squared_lengths(known.vectors[members] - self.shapes.vectors[place])
        return Exhibit(
            str(self.reference.space.alphabet[letter]),
            int(self.shapes.rows[place]),
            float(self.contributions[place]),
            self._marks(place, same),
            self._mean_image(same, self.model[same]),
            self._mean_image(same, self.rival[same]),
            known.rows[members[np.argsort(distances)[:neighbours]]],
        )

    def _mean_image(self, places: Ints, weights: Floats) -> Floats | None:
        if not weights.any():
            return None
        images = self.reference.corpus.images[self.reference.shapes.rows[places[weights > 0]]]
        return np.average(images, axis=0, weights=weights[weights > 0]).astype(np.float32)

    def _marks(self, place: int, others: Ints) -> Floats:
        """How the crop's worth depends on each patch, found by swapping it with other examples'.

        The others are real crops, not their mean: a mean is far nearer to every model than any
        letter is, and the way to it would measure that, and not the strokes.
        """
        known, axes, cells = self.reference.shapes, self.reference.space.axes, GRID * GRID
        others = others[:: -(-len(others) // _SWAPS)]
        own = shape_features(self.query.corpus, self.shapes.rows[place])
        gaps = own - shape_features(self.reference.corpus, known.rows[others])
        patches = np.einsum(
            "dca,oca->ocd",
            axes[:, :-1].reshape(-1, cells, DIRECTIONS),
            gaps[:, :-1].reshape(-1, cells, DIRECTIONS),
            optimize=True,
        )

        def worth(vectors: Floats) -> Floats:
            flat = vectors.reshape(-1, len(axes))
            crops = replace(self.shapes.take(np.full(len(flat), place)), vectors=flat)
            return self.worth(crops).reshape(vectors.shape[:-1])

        crop, theirs = self.shapes.vectors[place][None, None], known.vectors[others][:, None]
        lost = worth(crop) - worth(crop - patches)
        gained = worth(theirs + patches) - worth(theirs)
        changes = (lost + gained).mean(axis=0).reshape(1, GRID, GRID).astype(np.float32)
        limit = max(float(np.abs(changes).max()), 1e-12)
        shape = self.query.corpus.images.shape[1:]
        return smooth(2 * resize_images(0.5 + changes / (2 * limit), shape) - 1, shape[0] / 20)[0]
