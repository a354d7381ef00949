"""The model file: a zip of one JSON description and NumPy arrays. Nothing in it is a pickle."""

import dataclasses
import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from sklearn.base import BaseEstimator

import tdcore
from tdcore.errors import InputError
from tdcore.limits import MAX_FILE_BYTES

FORMAT = "tdcore-model"
VERSION = 1

_STORABLE: dict[str, type] = {}
T = TypeVar("T", bound=type)


def storable(kind: T) -> T:
    """Let a dataclass be part of a model file, under its own name."""
    _STORABLE[kind.__name__] = kind
    return kind


def _encode(value: Any, arrays: list[np.ndarray]) -> Any:
    def each(members: dict[str, Any]) -> dict[str, Any]:
        return {name: _encode(member, arrays) for name, member in members.items()}

    if isinstance(value, np.ndarray):
        arrays.append(np.array(value.tolist()) if value.dtype == object else value)
        return {"array": len(arrays) - 1}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, list | tuple):
        members = [_encode(member, arrays) for member in value]
        return members if isinstance(value, list) else {"tuple": members}
    if isinstance(value, dict):
        return {"dict": each(value)}
    name = type(value).__name__
    if isinstance(value, BaseEstimator):
        fitted = {key: part for key, part in vars(value).items() if key.endswith("_")}
        return {"estimator": name, "settings": each(value.get_params(False)), "fit": each(fitted)}
    if name in _STORABLE:
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"record": name, "fields": each(fields)}
    return value


def _decode(node: Any, archive: zipfile.ZipFile) -> Any:
    def each(members: dict[str, Any]) -> dict[str, Any]:
        return {name: _decode(member, archive) for name, member in members.items()}

    match node:
        case list():
            return [_decode(member, archive) for member in node]
        case {"array": int(index)}:
            return np.load(io.BytesIO(archive.read(f"{index}.npy")), allow_pickle=False)
        case {"tuple": list(members)}:
            return tuple(_decode(members, archive))
        case {"dict": dict(members)}:
            return each(members)
        case {"estimator": str(name), "settings": dict(settings), "fit": dict(fitted)}:
            # Looking the class up also imports the records that it is made of.
            kind = getattr(tdcore, name)
            if not issubclass(kind, BaseEstimator) or not all(
                key.endswith("_") and not key.startswith("_") for key in fitted
            ):
                raise TypeError(name)
            estimator = kind(**each(settings))
            vars(estimator).update(each(fitted))
            return estimator
        case {"record": str(name), "fields": dict(fields)}:
            return _STORABLE[name](**each(fields))
        case dict():
            raise TypeError(node)
    return node


def to_bytes(model: object) -> bytes:
    """The file for a fitted estimator, or for a storable record that holds one."""
    arrays: list[np.ndarray] = []
    header = {"format": FORMAT, "version": VERSION, "model": _encode(model, arrays)}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("model.json"), json.dumps(header, indent=1))
        for index, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{index}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()


DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
    *(LookupError, TypeError, ValueError, AttributeError, ArithmeticError),
)
"""What reading or first using a damaged model can raise."""

DAMAGED = "This is not a model file, or it is damaged. Copy it again, or train the model anew."


def from_bytes(data: bytes) -> Any:
    """Read what `to_bytes` wrote. Only this package's own classes are ever built."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise InputError(f"The model unpacks past the limit of {MAX_FILE_BYTES:,} bytes.")
            header = json.loads(archive.read("model.json"))
            if header["format"] != FORMAT:
                raise InputError(DAMAGED)
            if header["version"] > VERSION:
                raise InputError("A newer Tangent Scriptorium wrote this model. Upgrade to use it.")
            return _decode(header["model"], archive)
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(DAMAGED) from error


def is_model_file(path: Path) -> bool:
    """Whether a file is one of these, and so is safe to replace with another."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "model.json" in archive.namelist()
