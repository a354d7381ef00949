"""How the models that compare pixels see a letter: aligned if that helps, small and smooth."""

from dataclasses import dataclass, replace

import numpy as np

from tdcore.arrays import Floats, Ints, Labels
from tdcore.imaging.filters import smooth
from tdcore.imaging.ink import resize_images
from tdcore.imaging.moments import align, unalign
from tdcore.models.base import DistanceClassifier
from tdcore.models.checks import check_choice, check_number
from tdcore.models.geometry.shortlist import class_spans
from tdcore.models.geometry.subspace import squared_distances
from tdcore.models.serialization import storable
from tdcore.models.training.tuning import held_out_loss, tuning_split

TANGENT_SMOOTHING = 0.04
"""The blur under which tangents describe a letter well, as a share of its side."""


@storable("view", "shape aligned margin smoothing")
@dataclass(frozen=True)
class View:
    """The steps from an input to what a model compares. Flat rows pass through unchanged.

    Images are aligned by their moments, reduced to `shape`, given a `margin` of ground, and
    blurred by `smoothing` pixels.
    """

    shape: tuple[int, ...]
    aligned: bool = False
    margin: int = 0
    smoothing: float = 0.0

    def apply(self, X: Floats) -> Floats:
        """What the model sees of each input."""
        if X.ndim == 2:
            return X
        seen = resize_images(align(X, X.shape[1:]) if self.aligned else X, self.shape)
        if self.margin:
            seen = np.pad(seen, ((0, 0), (self.margin,) * 2, (self.margin,) * 2))
        return smooth(seen, self.smoothing)

    def restore(self, pictures: Floats, X: Floats) -> Floats:
        """Bring pictures from the model's frame back to that of the inputs `X`."""
        if X.ndim == 2:
            return pictures
        inner = pictures[:, self.margin :, self.margin :][:, : self.shape[0], : self.shape[1]]
        sized = resize_images(np.ascontiguousarray(inner), X.shape[1:])
        return unalign(sized, X) if self.aligned else sized


def _fitted_shape(shape: tuple[int, ...], side: float) -> tuple[int, ...]:
    """The shape with the same aspect whose longer side is `side`."""
    return tuple(max(1, round(length * side / max(shape))) for length in shape)


def _alignment_helps(view: View, X: Floats, codes: Ints, groups: Labels | None) -> bool:
    """Whether aligning clearly improves a Euclidean nearest neighbour on a held-out sample.

    A slight gain is not enough, since tangents absorb small misalignments by themselves.
    """
    split = tuning_split(codes, groups, most_kept=1000, most_held=500)
    if split is None:
        return False
    kept, held = split
    starts = [span.start for span in class_spans(codes[kept])]
    losses = []
    for aligned in (False, True):
        seen = [replace(view, aligned=aligned).apply(X[rows]) for rows in (held, kept)]
        distances = squared_distances(*(part.reshape(len(part), -1) for part in seen))
        losses.append(held_out_loss(np.minimum.reduceat(distances, starts, axis=1), codes[held]))
    return losses[1] < 0.9 * losses[0]


class ViewingClassifier(DistanceClassifier):
    """A classifier that sees its input through a `View`, chosen by `align` and `max_side`."""

    align: bool | str
    max_side: int
    view_: View

    def _choose_view(self, X: Floats, codes: Ints, groups: Labels | None, smoothed: bool) -> View:
        check_choice("align", self.align, ("auto", True, False))
        check_number("max_side", self.max_side, 2)
        if X.ndim == 2:
            return View(X.shape[1:])
        side = min(self.max_side, max(X.shape[1:]))
        view = View(_fitted_shape(X.shape[1:], side), smoothing=TANGENT_SMOOTHING * side)
        aligned = _alignment_helps(view, X, codes, groups) if self.align == "auto" else self.align
        return replace(view, aligned=bool(aligned), smoothing=view.smoothing * smoothed)

    def _chosen(self, setting: str) -> object:
        return self.view_.aligned if setting == "align" else super()._chosen(setting)
