"""Refusing a classifier's settings, or its size, with a message that says what to change."""

from collections.abc import Collection

import numpy as np

from tdcore.errors import InputError
from tdcore.limits import MAX_MODEL_BYTES


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Refuse a setting that is not one of its choices."""
    if value not in list(choices):
        listed = ", ".join(map(repr, choices))
        raise InputError(f"{name} must be one of {listed}, not {value!r}.")


def check_number(name: str, value: object, least: float, *words: object) -> None:
    """Refuse a setting below `least` unless it is one of `words`. A whole `least` asks for one."""
    whole = isinstance(least, int)
    kinds = (int, np.integer) if whole else (int, float, np.number)
    if value in words or (isinstance(value, kinds) and np.isfinite(value) and value >= least):
        return
    others = "".join(f" or {word!r}" for word in words)
    kind = "a whole number" if whole else "a number"
    raise InputError(f"{name} must be {kind} of at least {least:g}{others}, not {value!r}.")


def check_room(values: int) -> None:
    """Refuse a model that would hold more float32 values than the limit allows."""
    if 4 * values > MAX_MODEL_BYTES:
        raise InputError(
            f"This model would need {4 * values / 1024**3:.1f} GB of memory; the limit is "
            f"{MAX_MODEL_BYTES / 1024**3:.0f} GB. Use fewer or smaller images, no virtual data, "
            "or the TD-neuron."
        )
