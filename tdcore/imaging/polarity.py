"""Telling light ink on a dark ground (a negative) from dark ink on a light one.

Darkness says nothing: papyrus is dark, and heavy ink fills a tight crop. On a page, edges crowd
where the ink is. A single letter shows too little ground for that, so its rim stands for the
ground; and since one rim can mislead, a document's crops vote together.
"""

import cv2
import numpy as np

from tdcore.arrays import Bools, Floats, Ints, Labels, Pixels

THUMBNAIL = 24

_RIM = np.pad(np.zeros((THUMBNAIL - 2,) * 2, bool), 1, constant_values=True).ravel()
_LEANING = 0.15
# The log odds that a crop is the inverse of its fellows, for a unit of evidence from its rim, its
# shape and its tone. `python -m tools.polarity_weights` refits them, and tests both sets.
WEIGHTS = (10, 14, 1.7)
_SUSPECT, _CERTAIN = 1.5, 6
_TINTED = 10
_REFERENCES, _BATCH = 2000, 4096


def to_grey(pixels: Pixels) -> Pixels:
    """A picture in greys."""
    if pixels.ndim == 2:
        return pixels
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)


def is_negative(pixels: Pixels, letter_width: float | None = None) -> bool:
    """Whether the writing on a page is lighter than its ground, as on a microfilm negative.

    It is if places with many edges are lighter than those around them. That holds however heavy
    the strokes are and whichever way the lines run. Letters are taken to be an eightieth of the
    longer side wide, unless `letter_width` says otherwise.
    """
    letter_width = letter_width or max(pixels.shape[:2]) / 80
    step = max(1, round(letter_width / 12))
    grey = to_grey(np.ascontiguousarray(pixels[::step, ::step]))
    cell = min(max(1, round(letter_width / step / 4)), *grey.shape)
    grey = grey[: len(grey) // cell * cell, : grey.shape[1] // cell * cell]
    height, width = len(grey) // cell, grey.shape[1] // cell
    agreement = np.full((height, width), 0.1, np.float32)  # the book's edges count for little
    agreement[height // 6 : height - height // 6, width // 6 : width - width // 6] = 1
    for image in (grey, cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))):
        small = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32)
        detail = cv2.blur(small, (3, 3)) - cv2.blur(small, (13, 13))
        limit = 2 * np.abs(detail).mean()  # or the rim of a mount would outvote the writing
        agreement *= detail.clip(-limit, limit)
    return bool(agreement.sum() > 0.05 * np.abs(agreement).sum())


def thumbnail(pixels: Pixels) -> Pixels:
    """A crop as the small flat grey square that the other functions judge."""
    small = cv2.resize(to_grey(pixels), (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)
    return np.asarray(small, np.uint8).ravel()


def warmth(pixels: Pixels) -> float:
    """Red less blue, on average: positive for papyrus and parchment, and 0 for a grey crop."""
    red, _, blue, _ = cv2.mean(pixels)
    return float(red - blue) if pixels.ndim == 3 else 0.0


def _evidence(thumbnails: Pixels) -> Floats:
    ordered = np.sort(thumbnails.astype(np.float32), axis=1)
    tail = int(0.03 * ordered.shape[1])
    tones = ordered[:, [tail, -tail - 1]]
    sparse = np.ptp(tones, axis=1) < 0.25 * (ordered[:, -1] - ordered[:, 0])
    dark, light = np.where(sparse[:, None], ordered[:, [0, -1]], tones).T[:, :, None]
    lightness = (thumbnails[:, _RIM] - (dark + light) / 2) / np.maximum(light - dark, 1)
    rim = lightness.clip(-0.5, 0.5)
    return np.asarray(-rim.mean(axis=1) - np.percentile(rim, [10, 90], axis=1).sum(axis=0))


def negative_evidence(thumbnails: Pixels) -> Floats:
    """From -1.5, for a rim as light as anything in the crop, to 1.5, for one as dark.

    Inverting a crop changes the sign.
    """
    batches = np.array_split(thumbnails, len(thumbnails) // _BATCH + 1)
    return np.concatenate([_evidence(batch) for batch in batches if len(batch)] or [np.empty(0)])


def _standardised(thumbnails: Pixels) -> Floats:
    centred = thumbnails.astype(np.float32)
    centred -= centred.mean(axis=1, keepdims=True)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-6))


def _gain_in_likeness(thumbnails: Pixels, signs: Floats, sure: Bools) -> Floats:
    """How much more each of the other crops resembles a sure letter once it is inverted."""
    rows = np.flatnonzero(sure)
    rows = rows[:: len(rows) // _REFERENCES + 1]
    gain = np.zeros(len(thumbnails))
    if len(rows) and not sure.all():
        references = _standardised(thumbnails[rows]) * signs[rows, None]
        for batch in np.array_split(np.flatnonzero(~sure), (~sure).sum() // _BATCH + 1):
            match = (_standardised(thumbnails[batch]) * signs[batch, None]) @ references.T
            gain[batch] = -match.min(axis=1) - match.max(axis=1)
    return gain * len(rows) / (len(rows) + 30)


def _gain_in_tone(greys: Floats) -> Floats:
    """How much better each crop's grey suits the rest of one document's once it is inverted."""
    usual = np.median(greys)
    spread = 1.5 * np.median(np.abs(greys - usual)) + 4
    oddness, inverted = (np.log1p(((each - usual) / spread) ** 2) for each in (greys, 255 - greys))
    return np.asarray((oddness - inverted).clip(-2, 2) * (len(greys) - 1) / (len(greys) + 3))


def _by_document(documents: Labels) -> list[Ints]:
    _, counts = np.unique(documents, return_counts=True)
    return [*np.split(np.argsort(documents, kind="stable"), np.cumsum(counts))[:-1]]


def weigh_crops(thumbnails: Pixels, documents: Labels) -> tuple[Floats, Bools, Floats]:
    """For each crop: its document's sign, whether that leans to negative, and its own evidence.

    The sign is -1 for a negative. The evidence (n, 3), from rim, shape and tone, is that the crop
    is the inverse of its document.
    """
    evidence = negative_evidence(thumbnails)
    greys = np.median(thumbnails[:, ::5], axis=1)
    signs, tones = np.ones(len(evidence), np.float32), np.zeros(len(evidence))
    leaning = np.zeros(len(evidence), bool)
    for rows in _by_document(documents):
        median = np.median(evidence[rows])
        if median > _LEANING + 0.6 / np.sqrt(len(rows)):
            signs[rows] = -1
        leaning[rows] = median > _LEANING / 2
        tones[rows] = _gain_in_tone(greys[rows])
    against = evidence * signs
    shapes = _gain_in_likeness(thumbnails, signs, against < -2 * _LEANING)
    return signs, leaning, np.column_stack([against, shapes, tones])


def find_negatives(
    thumbnails: Pixels, documents: Labels, warmths: Floats | None = None
) -> tuple[Bools, Bools]:
    """Which crops are negatives, and which of the rest may be.

    A document is negative if its median crop says so, the more firmly the fewer its crops. A crop
    goes against its document if its rim, shape and tone together leave no doubt, or if its
    `warmth` agrees with them.
    """
    signs, leaning, evidence = weigh_crops(thumbnails, documents)
    tints = np.zeros(len(signs)) if warmths is None else warmths * (np.abs(warmths) > _TINTED)
    discoloured = np.zeros(len(signs), bool)
    for rows in _by_document(documents):
        discoloured[rows] = tints[rows] * np.median(tints[rows]) < 0
    odds = evidence @ WEIGHTS
    negative = (signs < 0) != (odds > np.where(discoloured, 0, _CERTAIN))
    return negative, (leaning | (signs * odds > _SUSPECT)) & ~negative
