"""Simulated pages that must be given no Latin letters."""

import cv2
import numpy as np

from tdcore.arrays import Pixels
from tdcore.corpus.sources import open_corpus
from tdcore.imaging.polarity import to_grey


def greek_page(name: str, seed: int = 0) -> Pixels:
    """Real Greek letters from a data set, set side by side in words. The reader never saw them."""
    corpus, rng = open_corpus(name), np.random.default_rng(seed)
    page = np.ones((1000, 1200), np.float32)
    for y in range(100, 860, 54):
        x = 100
        while x < 1060:
            grey = to_grey(corpus.crop(int(rng.integers(len(corpus)))))
            width = int(np.clip(32 * grey.shape[1] / len(grey), 12, 40))
            small = cv2.resize(grey, (width, 32), interpolation=cv2.INTER_AREA)
            dark, light = np.percentile(small, [3, 60])
            page[y : y + 32, x : x + width] *= np.clip((small - dark) / (light - dark + 1), 0, 1)
            x += width - 4 + 16 * (rng.random() < 0.18)
    return np.asarray(60 + 160 * page, np.uint8)


def drawing(seed: int = 0) -> Pixels:
    """A leaf with coloured shapes on it, and no writing."""
    rng = np.random.default_rng(seed)
    page = np.full((1200, 900, 3), (222, 205, 170), np.uint8)
    for _ in range(90):
        centre, axes = rng.integers(200, 700, 2).tolist(), rng.integers(8, 90, 2).tolist()
        angle = float(rng.uniform(0, 180))
        cv2.ellipse(page, centre, axes, angle, 0, 360, rng.uniform(20, 200, 3).tolist(), -1)
        cv2.ellipse(page, centre, axes, angle, 0, 360, (50, 35, 25), 2, cv2.LINE_AA)
    return page
