"""Simard's tangents, stroke directions and virtual data against naive versions."""

import numpy as np
import pytest
from scipy import ndimage

from tdcore.imaging.filters import smooth
from tdcore.imaging.strokes import (
    SampledStrokeGrid,
    StrokeGrid,
    direction_planes,
    stroke_maps,
    stroke_planes,
)
from tdcore.imaging.tangents import orthonormal_tangents, simard_tangents
from tdcore.imaging.virtual import NINE_SHIFTS, distort, shift_images


def blobs(seed, shape=(30, 36)):
    rng = np.random.default_rng(seed)
    image = np.zeros(shape)
    image[10:-10, 10:-10] = rng.random((shape[0] - 20, shape[1] - 20)) < 0.1
    return ndimage.gaussian_filter(image, 2.5)


@pytest.mark.parametrize("seed", range(3))
def test_tangents_are_finite_differences_of_real_transformations(seed):
    image = blobs(seed)
    y, x = np.indices(image.shape) - (np.array(image.shape)[:, None, None] - 1) / 2
    flows = [(0, 1), (1, 0), (-x, y), (y, x), (-y, x), (x, y)]
    tangents = simard_tangents(image[None], 0.5)[0]
    for tangent, (down, across) in zip(tangents, flows, strict=False):
        rows, columns = np.indices(image.shape)
        ahead, behind = (
            ndimage.map_coordinates(image, [rows + step * down, columns + step * across])
            for step in (1e-3, -1e-3)
        )
        change = ((ahead - behind) / 2e-3).reshape(image.shape)[1:-1, 1:-1]
        inner = tangent.reshape(image.shape)[1:-1, 1:-1]
        assert np.linalg.norm(inner - change) < 0.12 * np.linalg.norm(change)
    thickened = ndimage.grey_dilation(image, 3) - ndimage.grey_erosion(image, 3)
    assert np.corrcoef(tangents[6], thickened.ravel())[0, 1] > 0.97


def test_orthonormal_tangents_span_the_tangents_and_a_blank_has_none():
    images = np.array([blobs(0), 0 * blobs(0)])
    basis, raw = orthonormal_tangents(images), simard_tangents(images)
    np.testing.assert_allclose(basis[0] @ basis[0].T, np.eye(7), atol=1e-9)
    np.testing.assert_allclose(raw[0] @ basis[0].T @ basis[0], raw[0], atol=1e-9)
    assert not basis[1].any()


def test_smoothing_and_shifts_match_scipy():
    images = np.random.default_rng(0).random((3, 7, 9))
    expected = ndimage.gaussian_filter(images, (0, 0.8, 0.8), mode="constant")
    np.testing.assert_allclose(smooth(images, 0.8), expected)
    for dy, dx in NINE_SHIFTS:
        expected = ndimage.shift(images, (0, dy, dx), order=0)
        np.testing.assert_array_equal(shift_images(images, dy, dx), expected)


@pytest.mark.parametrize("degrees", [0, 20, 135, 180, 350])
def test_a_ramp_falls_in_the_two_nearest_direction_planes(degrees):
    y, x = np.indices((15, 15))
    ramp = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))
    planes = direction_planes(ramp[None].astype(np.float32), 1.0, 8)[0, :, 7, 7]
    away = np.abs((degrees - 45 * np.arange(8) + 180) % 360 - 180) / 45
    np.testing.assert_allclose(planes, np.maximum(1 - away, 0), atol=1e-4)


def test_an_image_has_the_same_strokes_in_any_batch():
    images = np.random.default_rng(0).random((120, 20, 44))
    np.testing.assert_allclose(stroke_maps(images)[-1], stroke_maps(images[-1:])[0], atol=1e-5)


def test_distortion_is_small_and_never_mixes_images():
    images = np.zeros((400, 16, 12), np.float32)
    images[::2] = 1
    copies = distort(images, np.random.default_rng(0), 1.5)
    assert not copies[1::2].any()
    assert 0.75 < copies[::2].mean() < 0.99
    np.testing.assert_array_equal(distort(images, np.random.default_rng(0), 0), images)


@pytest.mark.parametrize("shape", [(32, 32), (20, 28)])
def test_the_sampled_descriptor_agrees_with_the_full_one(shape):
    images = smooth(np.random.default_rng(0).random((40, *shape), np.float32), 1.5)
    full = StrokeGrid(1.0, 4.0, 12, fade=True).describe(images)
    full = full.reshape(40, -1, 12).swapaxes(1, 2).reshape(40, -1)
    for samples, least in ((4, 0.9999), (2, 0.97)):
        sampled = SampledStrokeGrid(1.0, 4.0, 12, True, samples).describe(images)
        assert (full * sampled).sum(axis=1).min() > least


def test_the_eight_planes_add_up_to_the_gradient():
    image = np.random.default_rng(0).random((9, 12), np.float32)
    planes = stroke_planes(image, 1, image)[:8, 1:-1, 1:-1]
    angles = np.radians([0, 90, 180, 270, 45, 135, 225, 315])
    summed = np.tensordot([np.sin(angles), np.cos(angles)], planes, 1)
    np.testing.assert_allclose(summed, 2 * np.array(np.gradient(image))[:, 1:-1, 1:-1], atol=1e-6)
    assert ((planes > 1e-6).sum(axis=0) <= 2).all()
