"""Results for built-in data, kept on disk between launches.

A file's name is a digest of the work's key, the app's code and assets, and the libraries'
versions, so no change to any of them can find an old result. A file holds JSON and arrays, and
nothing is unpickled. The cache only saves time: what cannot be read or written is computed again.
"""

import hashlib
import json
import sys
import tempfile
import zipfile
from collections.abc import Hashable
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd

import tdcore
from tdcore.paths import app_folder, assets_folder, cache_folder

BUDGET_BYTES = 500 * 1024**2
_LIBRARIES = ("numpy", "opencv-python-headless", "pandas", "scikit-learn", "scipy")
_UNREADABLE = (OSError, EOFError, zipfile.BadZipFile, ValueError, LookupError, TypeError)


def load(key: Hashable) -> Any:
    """What was saved under this key by this very code, or None."""
    path = _path(key)
    with suppress(*_UNREADABLE), path.open("rb") as file, np.load(file) as arrays:
        result = _decode(json.loads(arrays["description"].tobytes()), arrays)
        path.touch()
        return result
    return None


def save(key: Hashable, result: object) -> None:
    """Keep a result made of plain values, arrays, tables and `tdcore`'s own objects."""
    path, arrays = _path(key), dict[str, Any]()
    with suppress(OSError, TypeError):
        description = json.dumps(_encode(result, arrays)).encode()
        path.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            partial = Path(scratch) / path.name
            np.savez(partial, description=np.frombuffer(description, np.uint8), **arrays)
            partial.replace(path)
        _trim(path.parent)


@cache
def code_digest() -> str:
    """Changes with anything, other than the data, that a result could depend on."""
    digest = hashlib.sha256(repr([sys.version, *map(version, _LIBRARIES)]).encode())
    for folder in (Path(tdcore.__file__).parent, app_folder() / "pages"):
        for path in sorted(folder.rglob("*.py")):
            digest.update(path.name.encode() + path.read_bytes())
    for path in sorted(assets_folder().rglob("*.*")):
        digest.update(repr((path.name, path.stat().st_size, path.stat().st_mtime_ns)).encode())
    return digest.hexdigest()


def _path(key: Hashable) -> Path:
    name = hashlib.sha256(repr((code_digest(), key)).encode()).hexdigest()[:32]
    return cache_folder() / "results" / f"{name}.npz"


def _trim(folder: Path) -> None:
    """Delete the files that are past the budget, those unused for longest first."""
    total = 0
    for path in sorted(folder.glob("*.npz"), key=lambda path: -path.stat().st_mtime):
        total += path.stat().st_size
        if total > BUDGET_BYTES:
            path.unlink()


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    """A plain value as itself, and any other as a list that begins with its kind."""

    def each(members: Any) -> list[Any]:
        return [_encode(member, arrays) for member in members]

    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if kind is bytes:
        return ["bytes", *each([np.frombuffer(value, np.uint8)])]
    if isinstance(value, np.ndarray | np.generic) and value.dtype != object:
        arrays[str(len(arrays))] = value
        return ["array" if isinstance(value, np.ndarray) else "scalar", str(len(arrays) - 1)]
    if kind in (list, tuple):
        return [kind.__name__, *each(value)]
    if kind is dict:
        return ["dict", *each(value.items())]
    if kind is pd.DataFrame:
        parts = value.to_dict("tight"), [str(dtype) for dtype in value.dtypes]
        return ["table", *each(parts)]
    if kind.__module__.startswith("tdcore.") and not isinstance(value, tuple | str):
        return ["object", kind.__module__, kind.__name__, *each([vars(value)])]
    raise TypeError(kind)


def _decode(node: Any, arrays: Any) -> Any:
    if not isinstance(node, list):
        return node
    match [_decode(member, arrays) for member in node]:
        case ["bytes", array]:
            return array.tobytes()
        case ["array", name]:
            return arrays[name]
        case ["scalar", name]:
            return arrays[name][()]
        case ["list", *members]:
            return members
        case ["tuple", *members]:
            return tuple(members)
        case ["dict", *items]:
            return dict(items)
        case ["table", cells, dtypes]:
            table = pd.DataFrame.from_dict(cells, "tight")
            return table.astype(dict(zip(table.columns, dtypes, strict=True)))
        case ["object", str(module), name, fields] if module.startswith("tdcore."):
            kind = vars(import_module(module))[name]
            if kind.__module__ == module:
                built = object.__new__(kind)
                vars(built).update(fields)
                return built
    raise ValueError(node[:1])
