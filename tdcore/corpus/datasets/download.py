"""Fetching public data on request: each file is verified before it enters the cache."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlsplit

from tdcore.errors import InputError
from tdcore.paths import cache_folder
from tdcore.progress import Progress, part, silent

TIMEOUT_SECONDS = 20
CHUNK_BYTES = 64 * 1024


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@dataclass(frozen=True)
class RemoteFile:
    """A file that its makers publish.

    `path` is its place in a data folder. `addresses` are tried in order. `size`, in bytes, only
    paces the progress. The file is sound if `digest_of` gives `digest`.
    """

    path: str
    addresses: tuple[str, ...]
    size: int
    digest: str
    digest_of: Callable[[Path], str] = file_digest

    def is_sound(self, path: Path) -> bool:
        """Whether the file at `path` is this one, whole."""
        return path.is_file() and self.digest_of(path) == self.digest


def downloads_folder() -> Path:
    """Where downloaded files are kept."""
    return cache_folder() / "downloads"


def _own_folder(files: Sequence[RemoteFile]) -> Path | None:
    """The folder that TDCORE_DATA names, if it holds all these files."""
    named = os.environ.get("TDCORE_DATA")
    if named and all((Path(named) / file.path).is_file() for file in files):
        return Path(named)
    return None


def is_fetched(files: Sequence[RemoteFile]) -> bool:
    """Whether the files are on this computer."""
    folder = _own_folder(files) or downloads_folder()
    return all((folder / file.path).is_file() for file in files)


def fetch(files: Sequence[RemoteFile], progress: Progress = silent) -> Path:
    """A folder that holds sound copies of the files, each at its `path`.

    That is TDCORE_DATA, which is never written to, if it has them all. Otherwise it is the cache,
    and whatever is missing or damaged there is downloaded.
    """
    own = _own_folder(files)
    folder = own or downloads_folder()
    total, done = sum(file.size for file in files), 0
    for file in files:
        share = part(progress, done / total, (done + file.size) / total)
        share(0.0, f"Checking {Path(file.path).name}")
        if not file.is_sound(folder / file.path):
            if own:
                raise InputError(
                    f"{file.path} in the TDCORE_DATA folder is damaged, or is another version. "
                    f"Delete it, or replace it with {file.addresses[0]}"
                )
            _download(file, folder / file.path, share)
        done += file.size
    return folder


class _ReportingStream:
    """Passes a download on to a file, and reports how much has arrived."""

    def __init__(self, stream: BinaryIO, file: RemoteFile, progress: Progress) -> None:
        self._stream, self._file, self._progress = stream, file, progress
        self.flush = stream.flush

    def write(self, chunk: bytes) -> None:
        self._stream.write(chunk)
        arrived = self._stream.tell()
        words = f"Downloading {Path(self._file.path).name}: {arrived / 1e6:.1f} MB"
        self._progress(min(arrived / self._file.size, 1.0), words)


def _try_address(address: str, file: RemoteFile, partial: Path, progress: Progress) -> str | None:
    """Download to `partial`, and say what went wrong, if anything did."""
    import pooch
    import requests

    host = urlsplit(address).netloc
    progress(0.0, f"Asking {host} for {Path(file.path).name}")
    download = pooch.HTTPDownloader(chunk_size=CHUNK_BYTES, timeout=TIMEOUT_SECONDS)
    try:
        with partial.open("wb") as stream:
            download(address, _ReportingStream(stream, file, progress), None)
    except requests.RequestException as error:
        if error.response is not None:
            return f"{host} answered with error {error.response.status_code}"
        cut = partial.stat().st_size > 0
        return f"the connection to {host} broke off" if cut else f"{host} could not be reached"
    return None if file.is_sound(partial) else f"{host} sent a damaged or different file"


def _download(file: RemoteFile, target: Path, progress: Progress) -> None:
    """The messages name no folder in full: a classroom's visitors may read them."""
    faults = []
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            partial = Path(scratch) / "partial"
            for address in file.addresses:
                fault = _try_address(address, file, partial, progress)
                if fault is None:
                    partial.replace(target)
                    return
                faults.append(fault)
    except OSError as error:
        raise InputError(
            f"{target.name} could not be saved in the cache folder: {error.strerror}. "
            "Make room there, or set TDCORE_HOME to a folder that you can write to."
        ) from error
    raise InputError(
        f"{target.name} could not be downloaded: {', and '.join(faults)}. Nothing was kept. "
        f"Check the internet connection and try again, or fetch {file.addresses[0]} some other "
        f"way and save it as downloads/{file.path} in the cache folder (see docs/data.md)."
    )
