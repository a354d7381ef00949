"""Refusing a classifier's input, settings or size, with a message that says what to change."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.utils import check_array, column_or_1d

from tdcore.arrays import Floats, Ints, Labels
from tdcore.errors import InputError
from tdcore.limits import MAX_CLASSES, MAX_LETTER_PIXELS, MAX_MODEL_BYTES


def check_images(X: ArrayLike) -> Floats:
    """Images (n, h, w) or rows (n, d), as finite float32."""
    if issparse(X):
        raise InputError("The images are a sparse matrix. Give them as a dense array.")
    try:
        values = check_array(
            X,
            dtype=np.float32,
            order="C",
            allow_nd=True,
            ensure_2d=False,
            ensure_all_finite=False,
            ensure_min_samples=0,
        )
    except ValueError as error:
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"The images must be arrays of numbers, all of one size. {reason}"
        ) from error
    if values.size == 0:
        raise InputError("There are no images: the input is empty.")
    if values.ndim not in (2, 3):
        raise InputError(f"Reshape your data: images are (n, h, w) or (n, d), not {values.shape}.")
    if values[0].size > MAX_LETTER_PIXELS:
        raise InputError(
            f"An image has {values[0].size:,} values; the limit is {MAX_LETTER_PIXELS:,}. "
            "Reduce the images."
        )
    finite = np.isfinite(values).reshape(len(values), -1).all(axis=1)
    if not finite.all():
        raise InputError(f"Image {np.argmin(finite)} holds NaN or infinity. Remove or mend it.")
    return values


def check_labels(y: ArrayLike, groups: ArrayLike | None, count: int) -> tuple[Labels, Ints]:
    """The classes of `count` images, sorted, and the index of each image's class."""
    if y is None:
        raise InputError("Training requires y to be passed, but the target y is None.")
    labels = np.asarray(y)
    if labels.shape not in ((count,), (count, 1)):
        raise InputError(f"There are {count} images but {labels.size} labels.")
    if groups is not None and np.shape(groups) != (count,):
        raise InputError(f"There are {count} images but {np.size(groups)} groups.")
    labels = column_or_1d(labels, warn=True)
    listed = labels.tolist()
    if any(label is None or label != label for label in listed):
        raise InputError("A label is missing (None or NaN). Leave those images out.")
    if any(isinstance(label, float) and not label.is_integer() for label in listed):
        raise InputError("The labels are continuous. Give classes, as text or whole numbers.")
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise InputError(
            f"There is only one class ({classes[0]}). Training needs at least two classes."
        )
    if len(classes) > MAX_CLASSES:
        raise InputError(f"There are {len(classes):,} classes; the limit is {MAX_CLASSES:,}.")
    return classes, codes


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
