"""Optimisers as generators, so that a caller can watch, pause or abandon each step."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from tdcore.arrays import Floats


def _lbfgs_direction(gradient: Floats, history: deque[tuple[Floats, Floats, float]]) -> Floats:
    direction, shares = -gradient, []
    for move, change, curvature in reversed(history):
        shares.append(np.vdot(move, direction) / curvature)
        direction = direction - shares[-1] * change
    _, change, curvature = history[-1]
    direction = direction * (curvature / np.vdot(change, change))
    for (move, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction = direction + (share - np.vdot(change, direction) / curvature) * move
    return direction


def lbfgs[T](
    evaluate: Callable[[Floats], tuple[float, Floats, T]], start: Floats, first_step: float
) -> Iterator[tuple[Floats, float, T]]:
    """Yield the start and then each lower point, with its loss and what else `evaluate` gave.

    `evaluate` returns the loss, its gradient and anything else. Ends when no step lowers the loss.
    """
    point = start
    loss, gradient, extra = evaluate(point)
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=8)
    while True:
        yield point, loss, extra
        length = float(np.linalg.norm(gradient))
        if length < 1e-9:
            return
        move = _lbfgs_direction(gradient, history) if history else gradient * (-first_step / length)
        for _ in range(8):
            new_loss, new_gradient, extra = evaluate(point + move)
            if new_loss < loss + 1e-4 * np.vdot(gradient, move):
                break
            move = move * 0.3
        else:
            return
        curvature = float(np.vdot(move, new_gradient - gradient))
        if curvature > 1e-12:
            history.append((move, new_gradient - gradient, curvature))
        point, loss, gradient = point + move, new_loss, new_gradient


class VectorAdam:
    """Adam with one scale for each vector on the last axis, so that no pixel is favoured."""

    def __init__(self, like: Floats) -> None:
        self._mean = np.zeros_like(like)
        self._power = np.zeros_like(like[..., :1])
        self._count = 0

    def step(self, gradient: Floats, length: float) -> Floats:
        """The next move. Each vector in it is about `length` long if its gradient is steady."""
        self._count += 1
        self._mean += 0.1 * (gradient - self._mean)
        power = np.einsum("...i,...i->...", gradient, gradient)[..., None]
        self._power += 0.01 * (power - self._power)
        unbias = (1 - 0.99**self._count) ** 0.5 / (1 - 0.9**self._count)
        return self._mean * (-length * unbias / np.sqrt(self._power + 1e-20))
