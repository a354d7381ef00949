"""The normalised letter depends on the ink's shape and not on the photograph."""

import cv2
import numpy as np
import pytest

from tdcore import InputError
from tdcore.imaging.ink import SIDE, normalise_crop


def photograph(ink, ground, scale=1):
    mask = np.zeros((60, 48), np.float32)
    cv2.polylines(mask, [np.array([(8, 52), (22, 8), (40, 52), (14, 36)])], False, 1, 6)
    mask = cv2.resize(cv2.GaussianBlur(mask, (0, 0), 1), None, fx=scale, fy=scale)[..., None]
    return mask * np.array(ink) + (1 - mask) * np.array(ground)


def normalised(picture):
    return normalise_crop(np.clip(picture, 0, 255).round().astype(np.uint8).squeeze()).image


CLEAN = normalised(photograph([0], [255]))


@pytest.mark.parametrize(
    "picture",
    [
        photograph([110], [140]),
        photograph([60, 55, 50], [170, 130, 80]),
        photograph([200, 40, 30], [210, 200, 170]),
        photograph([30, 50, 170], [210, 200, 170]),
        photograph([0] * 3, [255] * 3, scale=30),
    ],
    ids=["faint", "papyrus", "rubric", "blue", "huge"],
)
def test_tone_colour_and_size_do_not_matter(picture):
    image = normalised(picture)
    assert image.shape == (SIDE, SIDE)
    assert np.abs(image - CLEAN).mean() < 0.02


def test_colour_removes_fibres_that_grey_cannot():
    fibres = np.random.default_rng(0).uniform(0.6, 1.1, (60, 1, 1))
    ink = photograph([1], [0])
    picture = ink * np.array([90, 90, 90]) + (1 - ink) * fibres * np.array([190, 140, 80])
    in_grey = normalised(picture @ [0.299, 0.587, 0.114])
    assert np.abs(normalised(picture) - CLEAN).mean() < 0.5 * np.abs(in_grey - CLEAN).mean()


@pytest.mark.parametrize(("ink", "share"), [(np.s_[28:34, 28:34], 0.01), (np.s_[:, 6:-6], 0.8)])
def test_a_dot_and_a_crop_full_of_ink_keep_their_share(ink, share):
    picture = np.full((64, 64), 220.0)
    picture[ink] = 30
    assert normalised(picture).mean() == pytest.approx(share, rel=0.25)


@pytest.mark.parametrize("shape", [(1, 1), (40, 30), (5, 900, 3)])
def test_a_blank_is_refused(shape):
    with pytest.raises(InputError, match="blank"):
        normalise_crop(np.full(shape, 200, np.uint8))
