"""The model file: a zip of one JSON description and NumPy arrays. Nothing in it is a pickle.

Each part of a model is written under a kind and field names that its class declares with
`storable`. Those names are the format: classes and attributes can be renamed, they cannot.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

import tdcore
from tdcore.errors import InputError
from tdcore.limits import MAX_FILE_BYTES
from tdcore.models.version_1 import upgrade

FORMAT = "tdcore-model"
VERSION = 2


@dataclass(frozen=True)
class _Kind:
    name: str
    made_by: type
    attributes: dict[str, str]
    """For each field of the file, the attribute that holds it."""


_KINDS: dict[str, _Kind] = {}


def storable[T: type](kind: str, fields: str = "", **renamed: str) -> Callable[[T], T]:
    """Let a dataclass or a classifier be part of a model file, with these fields and its parents'.

    A field is held by the attribute of its name, with a last underscore in a classifier, unless
    `renamed` gives another.
    """

    def register(made_by: T) -> T:
        ending = "_" * issubclass(made_by, BaseEstimator)
        attributes: dict[str, str] = {}
        for parent in _KINDS.values():
            attributes |= parent.attributes if issubclass(made_by, parent.made_by) else {}
        attributes |= {field: field + ending for field in fields.split()} | renamed
        _KINDS[kind] = _Kind(kind, made_by, attributes)
        return made_by

    return register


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
    kind = next((kind for kind in _KINDS.values() if kind.made_by is type(value)), None)
    if kind is None:
        return value
    held = vars(value)
    fields = {field: held[name] for field, name in kind.attributes.items() if name in held}
    settings = value.get_params(False) if isinstance(value, BaseEstimator) else {}
    return {"kind": kind.name, "settings": each(settings), "fields": each(fields)}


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
        case {"kind": str(name), "settings": dict(settings), "fields": dict(fields)}:
            kind = _KINDS[name]
            held = {kind.attributes[field]: value for field, value in each(fields).items()}
            if not issubclass(kind.made_by, BaseEstimator):
                return kind.made_by(**held)
            estimator = kind.made_by(**each(settings))
            vars(estimator).update(held)
            return estimator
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
    for name in tdcore.__all__:
        if name.endswith("Classifier"):
            getattr(tdcore, name)  # importing a classifier declares its kinds
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise InputError(f"The model unpacks past the limit of {MAX_FILE_BYTES:,} bytes.")
            header = json.loads(archive.read("model.json"))
            if header["format"] != FORMAT:
                raise InputError(DAMAGED)
            if header["version"] > VERSION:
                raise InputError("A newer Tangent Scriptorium wrote this model. Upgrade to use it.")
            model = upgrade(header["model"]) if header["version"] == 1 else header["model"]
            return _decode(model, archive)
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
