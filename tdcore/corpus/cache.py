"""Arrays that are slow to derive, kept between runs."""

import contextlib
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdcore.imaging.ink import INK_VERSION, SIDE
from tdcore.paths import cache_folder

Arrays = dict[str, NDArray[Any]]


def cached_arrays(name: str, derive: Callable[[], Arrays]) -> Arrays:
    """What `derive` gave last time under this name and this normalisation, or gives now.

    A damaged cache is derived again, and one that cannot be written only costs time.
    """
    path = cache_folder() / "normalised" / f"{name}-ink{INK_VERSION}-{SIDE}.npz"
    with (
        contextlib.suppress(OSError, ValueError, EOFError, zipfile.BadZipFile),
        path.open("rb") as stream,
        np.load(stream) as stored,
    ):
        names, *values = stored.values()
        return dict(zip(names.tolist(), values, strict=True))
    arrays = derive()
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            partial = Path(scratch) / path.name
            # Stored by position, since `savez` keeps some names, such as "file", for itself.
            np.savez(partial, list(arrays), *arrays.values())
            partial.replace(path)
    return arrays
