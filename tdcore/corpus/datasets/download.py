"""Fetching public data on request: each file is verified before it enters the cache."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote, urlsplit

lazy import requests
lazy from requests.adapters import HTTPAdapter
lazy from urllib3.util import Retry

from tdcore.errors import InputError
from tdcore.paths import assets_folder, cache_folder
from tdcore.progress import Progress, part, silent

TIMEOUT_SECONDS = 20
RETRIES, BACKOFF_SECONDS = 4, 0.5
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


@cache
def listed_files(folder: str, site: str) -> tuple[RemoteFile, ...]:
    """The files of a site that `assets/data/FOLDER.json` lists by path, size and digest."""
    listing = json.loads((assets_folder() / "data" / f"{folder}.json").read_bytes())
    return tuple(
        RemoteFile(f"{folder}/{path}", (site + quote(path),), size, digest)
        for path, size, digest in listing
    )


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


def _try_address(address: str, file: RemoteFile, partial: Path, progress: Progress) -> str | None:
    """Download to `partial`, and say what went wrong, if anything did."""
    host, name = urlsplit(address).netloc, Path(file.path).name
    progress(0.0, f"Asking {host} for {name}")
    retry = Retry(
        total=RETRIES,
        connect=1,
        read=1,
        backoff_factor=BACKOFF_SECONDS,
        status_forcelist=(429, 500, 502, 503, 504),
        raise_on_status=False,
        retry_after_max=TIMEOUT_SECONDS,
    )
    try:
        with partial.open("wb") as stream, requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=retry))
            with session.get(address, stream=True, timeout=TIMEOUT_SECONDS) as answer:
                answer.raise_for_status()
                for chunk in answer.iter_content(CHUNK_BYTES):
                    stream.write(chunk)
                    words = f"Downloading {name}: {stream.tell() / 1e6:.1f} MB"
                    progress(min(stream.tell() / file.size, 1.0), words)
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
