"""The usual way to tell writers apart in any script: RootSIFT on ink contours, pooled by VLAD."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from sklearn.cluster import AgglomerativeClustering, KMeans

from tdcore.arrays import Floats, Ints
from tdcore.folios.layout import Line, Page
from tdcore.imaging.decode import decode_image
from tdcore.imaging.strokes import unit_rows

WORDS, POINTS = 64, 1500
_PITCH = 40
_SIZES = 3.0, 6.0  # SIFT's window is six times as wide: about half a line's pitch, and a whole one


def root_sift(page: Page, lines: Sequence[Line]) -> Floats:
    """Upright descriptors at two sizes, on contours inside the lines and so off the pictures."""
    outlines = [np.array(line.polygon, np.float32) for line in lines if line.layer == "main"]
    if not outlines:
        return np.empty((0, 128), np.float32)
    pixels = decode_image(page.read_image())
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels
    scale = _PITCH / float(np.median([cv2.contourArea(o) / np.ptp(o[:, 0]) for o in outlines]))
    grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    written = np.zeros_like(grey)
    for outline in outlines:
        cv2.fillPoly(written, [np.round(outline * scale).astype(np.int32)], (255,))
    ink = cv2.adaptiveThreshold(
        grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 41, 15
    )
    edges = cv2.morphologyEx(ink, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    places = np.random.default_rng(0).permutation(np.argwhere((edges > 0) & (written > 0)))[:POINTS]
    points = [cv2.KeyPoint(float(x), float(y), size, 0) for y, x in places for size in _SIZES]
    found = np.asarray(cv2.SIFT.create().compute(grey, points)[1], np.float32)
    return np.asarray(np.sqrt(found / np.maximum(found.sum(axis=1, keepdims=True), 1)))


def vlad(pages: Sequence[Floats]) -> Floats:
    """A unit vector for each page, power-normalised, from a vocabulary of the book's own."""
    pooled = np.vstack(pages)
    words = KMeans(WORDS, n_init=1, max_iter=20, random_state=0)
    words.fit(pooled[:: 1 + len(pooled) // 20_000])
    vectors = np.zeros((len(pages), WORDS, 128), np.float32)
    for vector, descriptors in zip(vectors, pages, strict=True):
        if len(descriptors):
            nearest = words.predict(descriptors)
            np.add.at(vector, nearest, descriptors - words.cluster_centers_[nearest])
    return unit_rows((np.sign(vectors) * np.sqrt(np.abs(vectors))).reshape(len(pages), -1))


def clustered(vectors: Floats, count: int) -> Ints:
    """Ward's groups of pages. The method has to be told how many."""
    return np.asarray(AgglomerativeClustering(count).fit_predict(vectors))


def named(vectors: Floats, known: Mapping[int, str]) -> list[str]:
    """Each page's hand: that whose known pages are nearest on average."""
    names = sorted(set(known.values()))
    means = [vectors[[at for at in known if known[at] == name]].mean(axis=0) for name in names]
    return [names[best] for best in (vectors @ unit_rows(np.array(means)).T).argmax(axis=1)]
