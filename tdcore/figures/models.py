"""Tangent models as rows of pictures: Figure 2 of Sona et al."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
lazy from matplotlib.figure import Figure

from tdcore.analysis.explanation.naming import name_change
from tdcore.arrays import Floats, Pixels
from tdcore.errors import InputError
from tdcore.figures.pictures import ink_picture, mosaic, signed_picture
from tdcore.figures.style import MUTED, RULE, new_figure
lazy from tdcore.analysis.explanation.nearest import Likeness
lazy from tdcore.models.base import DistanceClassifier

LIKENESS_HEADERS = ("The letter", "Model's nearest", "Residual")


@dataclass(frozen=True, eq=False)
class PictureRow:
    """A titled row of pictures, with a word or two under each."""

    title: str
    pictures: list[Pixels]
    captions: list[str]


def model_row(title: str, model: Floats, size: int = 128, named: bool = True) -> PictureRow:
    """One model's pictures (1 + k, h, w): the centroid in ink, the tangents in red and blue."""
    centroid, tangents = model[0], model[1:]
    pictures = [ink_picture(centroid, size), *(signed_picture(one, size) for one in tangents)]
    names = [name_change(centroid, one).name if named else "" for one in tangents]
    return PictureRow(title, pictures, ["", *names])


def learning_row(title: str, examples: Floats, model: Floats, size: int = 96) -> PictureRow:
    """A few of a class's letters in one picture, and then its model so far."""
    few = mosaic([ink_picture(image, size // 2 - 3) for image in examples], 2, gap=6)
    row = model_row(title, model, size, named=False)
    return PictureRow(title, [few, *row.pictures], ["", *row.captions])


def likeness_row(role: str, image: Floats, likeness: Likeness, size: int = 128) -> PictureRow:
    """A letter, a model's nearest point to it, and what is left over: see `LIKENESS_HEADERS`."""
    pictures = [ink_picture(image, size), ink_picture(likeness.nearest, size)]
    pictures.append(signed_picture(likeness.residual, size, limit=0.8))
    captions = ["", "", f"distance {likeness.distance:.3g}"]
    return PictureRow(f"{role}: {likeness.label}", pictures, captions)


def model_headers(n_tangents: int) -> list[str]:
    """The headings of a row of models."""
    return ["Centroid", *(f"Tangent {number + 1}" for number in range(n_tangents))]


def matched_portraits(
    models: Mapping[str, DistanceClassifier], label: object
) -> dict[str, list[Floats]]:
    """Each named classifier's pictures of one class.

    A tangent's sign is arbitrary, so each is turned to agree with its like in the first picture.
    """
    drawn, first = {}, None
    for name, model in models.items():
        known = model.classes_[model.classes_.astype(str) == str(label)]
        drawn[name] = model.portraits(known[0]) if len(known) else []
        if not drawn[name]:
            raise InputError(f"{name} has no model of class {label} that can be drawn.")
        first = drawn[name][0] if first is None else first
        for own in drawn[name]:
            count = min(len(own), len(first))
            if own.shape[1:] == first.shape[1:]:
                own[1:count][(own[1:count] * first[1:count]).sum(axis=(1, 2)) < 0] *= -1
    return drawn


def rows_of_models(
    models: Mapping[str, DistanceClassifier], labels: Sequence[object]
) -> list[PictureRow]:
    """For each of these classes, a row from each named classifier."""
    return [
        model_row(f"{label} · {name}", pictures)
        for label in labels
        for name, own in matched_portraits(models, label).items()
        for pictures in own
    ]


def rows_figure(rows: Sequence[PictureRow], headers: Sequence[str], note: str = "") -> Figure:
    """Rows of pictures under column headings, for print."""
    columns = max(len(row.pictures) for row in rows)
    figure = new_figure(1.3 + 0.95 * columns, 0.6 + 1.1 * len(rows))
    axes = figure.add_subplot(xlim=(0, columns), ylim=(1.2 * len(rows), 0), aspect="equal")
    axes.set_axis_off()
    for column, header in enumerate(headers[:columns]):
        axes.text(column + 0.47, -0.06, header, ha="center", size=10)
    for number, row in enumerate(rows):
        top = 1.2 * number
        axes.text(-0.1, top + 0.47, row.title, ha="right", va="center")
        for column, (picture, caption) in enumerate(zip(row.pictures, row.captions, strict=True)):
            axes.imshow(picture, extent=(column, column + 0.94, top + 0.94, top))
            corners = np.array([[0, 1, 1, 0, 0], [0, 0, 1, 1, 0]]) * 0.94
            axes.plot(column + corners[0], top + corners[1], color=RULE, lw=0.6, clip_on=False)
            axes.text(column + 0.47, top + 0.98, caption, ha="center", va="top", size=8, c=MUTED)
    if note:
        figure.supxlabel(note, size=8, color=MUTED, wrap=True)
    return figure


def models_figure(models: Mapping[str, DistanceClassifier], labels: Sequence[object]) -> Figure:
    """Figure 2: each class under each named classifier, centroid first, each tangent named."""
    rows = rows_of_models(models, labels)
    return rows_figure(rows, model_headers(max(len(row.pictures) for row in rows) - 1))
