"""How a worse photograph of the same page moves its letters, learnt from simulated ones."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from tdcore.analysis.paleography.features import ShapeSpace, letter_centroids
from tdcore.analysis.paleography.profiles import letter_weights
from tdcore.arrays import Floats, Pixels
from tdcore.corpus.letters import Corpus, make_table
from tdcore.errors import InputError
from tdcore.imaging.ink import normalise_crops
from tdcore.models.geometry.subspace import principal_tangents

NUISANCES = 6
_SAMPLE = 130


def reduced(pixels: Pixels, scale: float) -> Pixels:
    """At a lower resolution."""
    size = [max(3, round(side * min(scale, 1))) for side in pixels.shape[1::-1]]
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))


def compressed(pixels: Pixels, quality: int = 25) -> Pixels:
    """Saved as a poor JPEG."""
    data = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_UNCHANGED))


def filmed(pixels: Pixels, blur: float, exposure: float) -> Pixels:
    """As on microfilm: grey, blurred and harsh. An `exposure` above a half thickens the strokes."""
    grey = pixels.mean(axis=2) if pixels.ndim == 3 else pixels
    grey = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), blur)
    ink, ground = np.quantile(grey, [0.05, 0.8])
    step = np.tanh(6 * ((grey - ink) / (ground - ink + 1e-3) - exposure))
    return (127.5 * (1 + step)).astype(np.uint8)


def altered_sample(page: Corpus) -> dict[str, Any]:
    """Some of a page's letters, each as it is and then in four worse photographs."""
    height, rows, images = page.table["height"].median(), [], []
    for row in range(0, len(page), 1 + len(page) // _SAMPLE):
        crop = page.crop(row)
        versions = (
            crop,
            reduced(crop, min(0.6, 13 / height)),
            compressed(reduced(crop, 22 / height)),
            filmed(crop, height / 22, 0.65),
            filmed(crop, height / 22, 0.35),
        )
        try:
            images.append([form.image for form in normalise_crops(versions)])
        except InputError:  # the letter faded away
            continue
        rows.append(row)
    return {
        "altered": np.round(255 * np.array(images)).astype(np.uint8),
        "altered_letter": page.labels[rows],
    }


def fit_nuisances(space: ShapeSpace, caches: Iterable[Path]) -> Floats:
    """The leading directions (k, letters, d) in which those photographs move a book's centroids."""
    moves, size = [], len(space.alphabet)
    for path in caches:
        with np.load(path) as stored:
            images, labels = stored["altered"], stored["altered_letter"]
        count, versions = images.shape[:2]
        table = make_table({"letter": np.repeat(labels, versions)})
        corpus = Corpus("", table, np.concatenate(images) / np.float32(255))
        shapes = space.shapes(corpus, np.arange(len(corpus)), np.tile(np.arange(versions), count))
        centroids, counts = letter_centroids(shapes, corpus, size)
        # The sample is small, so the weights are those of a page with eight times the letters.
        moves.append((centroids[1:] - centroids[0]) * letter_weights(8 * counts[0])[:, None])
    flat = np.concatenate(moves).reshape(-1, size * len(space.axes))
    return principal_tangents(flat, NUISANCES).reshape(NUISANCES, size, -1)
