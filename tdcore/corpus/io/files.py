"""The files in folders, zips and uploads, under portable names and without the clutter."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO

from tdcore.corpus.io.tables import TABLE_SUFFIXES
from tdcore.corpus.letters import Skipped
from tdcore.errors import InputError
from tdcore.limits import MAX_ARCHIVE_BYTES, MAX_FILE_BYTES, MAX_FILES

Source = str | Path | Sequence[Path] | Mapping[str, bytes]
"""A folder, a zip or a file; several of them; or uploads, by name."""

_CLUTTER = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "@eadir"}
_UNDECODED = re.compile("[\ud800-\udfff]+")
_UNSAFE = re.compile(
    r'[\x00-\x1f<>:"/\\|?*]|^[. ~]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d|__macosx)(?:\.|$))',
    re.IGNORECASE,
)
_UTF8_NAMES = 0x800
_READ_ERRORS = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True, slots=True)
class Entry:
    """A file that has not been read yet."""

    size: int
    opener: Callable[[], IO[bytes]]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The file as a stream. A failure to read it is an InputError."""
        try:
            with self.opener() as stream:
                yield stream
        except InputError:
            raise
        except _READ_ERRORS as error:
            cause = getattr(error, "strerror", None) or "it is damaged"
            raise InputError(f"The file cannot be read: {cause}.") from error

    def read(self) -> bytes:
        """The whole file, and never more than its stated size."""
        with self.open() as stream:
            return stream.read(self.size)


@dataclass
class Listing:
    """Files by their path below the top folder: composed (NFC), with forward slashes."""

    name: str = ""
    entries: dict[str, Entry] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)

    def add(self, name: str, entry: Entry) -> None:
        """Take a file in, or name the reason why not."""
        if name in self.entries:
            self.skipped.append(Skipped(name, "Another file has the same name."))
        elif entry.size > MAX_FILE_BYTES:
            reason = f"The file is too large. The limit is {MAX_FILE_BYTES // 1024**3} GB."
            self.skipped.append(Skipped(name, reason))
        else:
            self.entries[name] = entry
        _check_count(len(self.entries) + len(self.skipped))

    def merge(self, other: Listing, folder: str = "") -> None:
        """Take in another listing, below a folder."""
        prefix = f"{folder}/" if folder else ""
        for name, entry in other.entries.items():
            self.add(prefix + name, entry)
        self.skipped += [Skipped(prefix + each.file, each.reason) for each in other.skipped]


def _check_count(files: int) -> None:
    if files > MAX_FILES:
        raise InputError(f"There are too many files. The limit is {MAX_FILES:,}.")


def _spelt_out(found: re.Match[str]) -> str:
    """Bytes of a name that the system could not decode, in a form that keeps names apart."""
    data = bytes(ord(character) & 0xFF for character in found[0])
    return data.decode("utf-8", "backslashreplace").replace("\\x", "%")


def portable_name(path: str) -> str:
    """A path as it is compared, whichever system wrote it."""
    text = _UNDECODED.sub(_spelt_out, path.replace("\\", "/"))
    parts = unicodedata.normalize("NFC", text).split("/")
    return "/".join(part for part in parts if part not in ("", "."))


def safe_name(name: str) -> str:
    """A name for a file or folder that every system can hold, and that is not taken for clutter."""
    return _UNSAFE.sub("_", name.encode()[:180].decode(errors="ignore")) or "_"


def _is_clutter(name: str) -> bool:
    return any(part.startswith((".", "~$")) or part.lower() in _CLUTTER for part in name.split("/"))


def _leads_outside(path: str) -> bool:
    return bool(re.match(r"[/\\]|[A-Za-z]:[/\\]", path)) or ".." in re.split(r"[/\\]", path)


def _member_name(member: zipfile.ZipInfo) -> str:
    if member.flag_bits & _UTF8_NAMES:
        return member.filename
    # macOS writes UTF-8 names without the flag that says so, and zipfile then reads code page 437.
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _refusal(member: zipfile.ZipInfo) -> str:
    if _leads_outside(member.filename) or stat.S_ISLNK(member.external_attr >> 16):
        return "Refused: it points outside the archive."
    if member.flag_bits & 1:
        return "It is locked with a password. Unpack the zip first."
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "It is compressed in an unusual way. Unpack the zip first."
    return ""


def _list_zip(source: Path | IO[bytes], name: str) -> Listing:
    try:
        # The archive closes itself when the last of its entries is dropped.
        archive = zipfile.ZipFile(source)
    except _READ_ERRORS as error:
        raise InputError(f"{name} is not a whole zip file. Copy or download it again.") from error
    members = archive.infolist()
    _check_count(len(members))
    if sum(member.file_size for member in members) > MAX_ARCHIVE_BYTES:
        raise InputError(
            f"{name} is refused: it unpacks past the limit of {MAX_ARCHIVE_BYTES // 1024**3} GB."
        )
    listing = Listing(Path(name).stem)
    for member in members:
        given = _member_name(member)
        path = portable_name(given)
        if given.endswith(("/", "\\")) or (_is_clutter(path) and not _leads_outside(given)):
            continue
        if reason := _refusal(member):
            listing.skipped.append(Skipped(given, reason))
        elif path:
            listing.add(path, Entry(member.file_size, partial(archive.open, member)))
    return _unwrapped(listing)


def file_entry(path: str | Path, size: int) -> Entry:
    """A file on disk."""
    return Entry(size, lambda: Path(path).open("rb"))


def _list_folder(top: Path) -> Listing:
    listing = Listing(portable_name(top.resolve().name))
    waiting: list[tuple[str, str, frozenset[str]]] = [(str(top), "", frozenset())]
    while waiting:
        folder, prefix, above = waiting.pop()
        real = os.path.realpath(folder)
        if real in above:
            continue
        try:
            with os.scandir(folder) as scan:
                found = [(portable_name(prefix + item.name), item) for item in scan]
        except OSError as error:
            reason = f"The folder cannot be opened: {error.strerror}."
            listing.skipped.append(Skipped(prefix or listing.name, reason))
            continue
        for name, item in found:
            if _is_clutter(name):
                continue
            if item.is_dir():
                waiting.append((item.path, f"{name}/", above | {real}))
            elif item.is_file():
                listing.add(name, file_entry(item.path, item.stat().st_size))
            else:
                listing.skipped.append(Skipped(name, "It is a broken link, or not a plain file."))
    return _unwrapped(listing)


def _unwrapped(listing: Listing) -> Listing:
    """Drop a folder that only wraps the rest. One that holds images alone may name a letter."""
    while listing.entries:
        top = next(iter(listing.entries)).partition("/")[0] + "/"
        if not all(name.startswith(top) for name in listing.entries):
            break
        inner = {name.removeprefix(top): entry for name, entry in listing.entries.items()}
        wraps = any("/" in name or name.lower().endswith(TABLE_SUFFIXES) for name in inner)
        if not wraps and top != f"{listing.name}/":
            break
        skipped = [Skipped(each.file.removeprefix(top), each.reason) for each in listing.skipped]
        listing = Listing(top[:-1], inner, skipped)
    return listing


def _list_path(path: Path) -> Listing:
    if path.is_dir():
        return _list_folder(path)
    if not path.is_file():
        raise InputError(f"There is no file or folder “{path}”.")
    if path.suffix.lower() == ".zip":
        return _list_zip(path, path.name)
    listing = Listing(portable_name(path.stem))
    listing.add(portable_name(path.name), file_entry(path, path.stat().st_size))
    return listing


def _list_uploads(uploads: Mapping[str, bytes]) -> Listing:
    listing = Listing()
    zips = [name for name in uploads if name.lower().endswith(".zip")]
    for given, data in uploads.items():
        name = portable_name(given)
        if _leads_outside(given):
            listing.skipped.append(Skipped(given, "Refused: it points outside the upload."))
        elif _is_clutter(name):
            continue
        elif given in zips and "/" not in name:
            inner = _list_zip(io.BytesIO(data), name)
            listing.name = listing.name or inner.name
            listing.merge(inner, name[: -len(".zip")] if len(zips) > 1 else "")
        else:
            listing.add(name, Entry(len(data), partial(io.BytesIO, data)))
    # A browser puts the name of the chosen folder before every path.
    listing.name = listing.name or next((n.split("/")[0] for n in listing.entries if "/" in n), "")
    return _unwrapped(listing)


def list_files(source: Source) -> Listing:
    """List a source without reading its files. Nothing is ever unpacked to disk."""
    if isinstance(source, Mapping):
        listing = _list_uploads(source)
    elif isinstance(source, str | Path):
        listing = _list_path(Path(source))
    elif len(source) == 1:
        listing = _list_path(source[0])
    else:
        listing = Listing()
        for path in source:
            several = path.is_dir() or path.suffix.lower() == ".zip"
            folder = path.resolve().name if path.is_dir() else path.stem
            listing.merge(_list_path(path), portable_name(folder) if several else "")
    listing.entries = dict(sorted(listing.entries.items()))
    return listing
