"""The normalised letter depends on the ink's shape and not on the photograph."""

import cv2
import numpy as np
import pytest
from scipy.ndimage import center_of_mass

from tdcore import InputError
from tdcore.imaging.ink import SIDE, normalise_crop, normalise_unless_blank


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


def naive(pixels):
    """The same steps for one crop, by a ranking, OpenCV's blur and its warp."""
    aspect = pixels.shape[1] / pixels.shape[0]
    size = [max(2, round(SIDE * min(1, aspect**power))) for power in (0.5, -0.5)]
    small = cv2.resize(pixels.astype(np.float32) / 255, size, interpolation=cv2.INTER_AREA)
    grey, values = small @ [0.299, 0.587, 0.114], small.reshape(-1, 3)
    for _ in range(2):
        ranked = values[cv2.GaussianBlur(grey, (9, 9), 1).argsort(axis=None)]
        ground = ranked[len(ranked) * 2 // 5 :]
        contrast = ground.mean(axis=0) - ranked[: len(ranked) // 6 + 1].mean(axis=0)
        spread = np.cov(ground.T, bias=True)
        spread += np.eye(3) * (0.02 * spread.trace() + 2e-4 * contrast @ contrast + 1e-6)
        grey = small @ np.linalg.solve(spread, contrast)
    ink, ground = np.quantile(grey, [0.08, 0.65], method="lower")
    step = np.tanh(2.5 * ((ground - grey) / (ground - ink) - 0.5))
    image = (0.57 * step + 0.477).clip(0, 1).astype(np.float32)
    centre = 0.6 * np.array(center_of_mass(image**2))[::-1] + 0.4 * (np.array(size) - 1) / 2
    return cv2.warpAffine(image, np.c_[np.eye(2), (SIDE - 1) / 2 - centre], (SIDE, SIDE))


def test_crops_come_out_together_as_they_do_apart_and_as_a_naive_version_has_them():
    rng, letter = np.random.default_rng(0), photograph([70, 50, 40], [200, 180, 140])
    sizes = [(50, 50)] * 70 + [tuple(rng.integers(40, 90, 2)) for _ in range(40)]
    crops = [cv2.resize(letter, size) for size in rng.permutation(sizes).tolist()]
    crops = [(crop + rng.normal(0, 6, crop.shape)).astype(np.uint8) for crop in crops]
    blank, *forms, grey = normalise_unless_blank([crops[0] * 0, *crops, crops[0][..., 0]])
    assert blank is None
    assert np.array_equal(grey.image, normalise_crop(crops[0][..., 0]).image)
    for crop, form in zip(crops, forms, strict=True):
        assert np.array_equal(form.image, normalise_crop(crop).image)
        assert np.abs(form.image - naive(crop)).max() < 0.005
