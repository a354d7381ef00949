"""Training on small random batches, as Diabolo and the TD network do."""

from collections.abc import Callable, Iterator

import numpy as np

from tdcore.arrays import Floats, Ints
from tdcore.imaging.virtual import distort
from tdcore.models.base import Step

BATCH = 128
_STEPS_A_REPORT = 20


def with_distortions(
    images: Floats, codes: Ints, total: int, rng: np.random.Generator
) -> tuple[Floats, Ints]:
    """The images and their classes, then distorted copies up to `total`. Flat rows get none."""
    if images.ndim == 2:
        return images, codes
    sources = np.resize(rng.permutation(len(images)), max(0, total - len(images)))
    copies = distort(images[sources], rng)
    return np.concatenate([images, copies]), np.concatenate([codes, codes[sources]])


def count_steps(letters: int, epochs: int, most: int) -> int:
    """Enough batches to pass `epochs` times over the letters, within bounds."""
    return int(np.clip(epochs * letters // BATCH, 2 * _STEPS_A_REPORT, most))


def descend(
    learn: Callable[[Ints, float], float], size: int, steps: int, rng: np.random.Generator
) -> Iterator[Step]:
    """Call `learn(rows, pace)` on random batches of `size` rows; it returns the batch's loss.

    The pace is 1 for the first half of the steps, and then falls evenly to 0.
    """
    losses = []
    for step in range(steps):
        losses.append(learn(rng.integers(size, size=BATCH), min(1, 2 * (1 - step / steps))))
        if (steps - 1 - step) % _STEPS_A_REPORT == 0:
            yield Step((step + 1) / steps, f"Training: the loss is {np.mean(losses):.3f}")
            losses = []
