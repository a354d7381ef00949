"""Saying what a tangent, or any small change of a letter, does: in a paleographer's terms."""

from dataclasses import dataclass

import numpy as np

from tdcore.arrays import Floats
from tdcore.imaging.filters import gradients, smooth
from tdcore.imaging.tangents import centred_grid

# What a positive and a negative amount of each movement does.
MOVEMENTS = {
    "slant": ("leans further right", "leans further left"),
    "weight": ("is heavier", "is lighter"),
    "width": ("is wider", "is narrower"),
    "height": ("is taller", "is shorter"),
    "tilt": ("rises more to the right", "falls more to the right"),
    "sideways shift": ("sits further right", "sits further left"),
    "vertical shift": ("sits higher", "sits lower"),
}
FORM = "form"
_WORTH_NAMING = 0.15


@dataclass(frozen=True)
class Change:
    """A change, shared out among the named movements and, for the rest, a change of form."""

    shares: dict[str, float]
    """They add up to 1, and are in falling order."""
    amounts: dict[str, float]
    """Signed, for each movement. Slant and tilt are slopes; width and height are proportions."""

    @property
    def name(self) -> str:
        """The largest movement, if it makes up a quarter of the change; otherwise "form"."""
        largest = max(MOVEMENTS, key=lambda name: self.shares[name])
        return largest if self.shares[largest] >= 0.25 else FORM

    def __str__(self) -> str:
        named = [
            f"{share:.0%} {name}"
            for name, share in self.shares.items()
            if name != FORM and share >= _WORTH_NAMING
        ]
        if not named:
            return "a change of form"
        return ", ".join(named) + (", the rest a change of form" if self.shares[FORM] > 0.1 else "")

    def in_words(self) -> list[str]:
        """What the changed letter does, as "leans further right", for each notable movement."""
        return [
            MOVEMENTS[name][self.amounts[name] < 0]
            for name, share in self.shares.items()
            if name != FORM and share >= _WORTH_NAMING
        ]


def name_change(centroid: Floats, change: Floats) -> Change:
    """Project a change (h, w) on the movements of its centroid (h, w).

    The movements span the same space as Simard's seven tangents. They overlap, so the share that
    they explain is split by symmetric orthogonalisation, which favours none of them.
    """
    sigma = max(0.6, max(centroid.shape) / 40)
    image = np.maximum(centroid.astype(float), 0)
    dy, dx = gradients(image, sigma, mode="nearest")
    y, x = centred_grid(image.shape[0], image.shape[1], image.dtype)
    mass = image / max(image.sum(), 1e-9)
    y, x = y - (mass * y).sum(), x - (mass * x).sum()
    # A heavier pen both widens a crisp stroke and darkens a blurred one.
    weight = np.hypot(dy, dx) + 0.5 * smooth(image, sigma) / (4 * sigma)
    movements = np.reshape([y * dx, weight, -x * dx, -y * dy, x * dy, -dx, dy], (7, -1))
    lengths = np.linalg.norm(movements, axis=1) + 1e-12
    target = smooth(change.astype(float), sigma / 2).ravel()

    left, values, right = np.linalg.svd(movements / lengths[:, None], full_matrices=False)
    along = (right @ target) * (values > 1e-3)
    shares = (left @ along) ** 2 / max(target @ target, 1e-12)
    amounts = left @ (along / np.maximum(values, 1e-3)) / lengths
    parts = {**dict(zip(MOVEMENTS, shares.tolist(), strict=True)), FORM: max(0, 1 - shares.sum())}
    ordered = dict(sorted(parts.items(), key=lambda part: -part[1]))
    return Change(ordered, dict(zip(MOVEMENTS, amounts.tolist(), strict=True)))
