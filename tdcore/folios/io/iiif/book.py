"""A library's book as pages, each fetched only when it is read, and kept so that work resumes."""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from tdcore.corpus.io.files import safe_name
from tdcore.corpus.letters import Skipped
from tdcore.errors import InputError
from tdcore.folios.io.discovery import Discovery
from tdcore.folios.io.iiif import images
from tdcore.folios.io.iiif.client import Client, RefusedError
from tdcore.folios.io.iiif.manifest import (
    DOWNLOAD_INSTEAD,
    Canvas,
    Manifest,
    count_of,
    id_of,
    read_json,
    read_manifest,
)
from tdcore.folios.io.iiif.parts import shown_part
from tdcore.folios.layout import Page, Source
from tdcore.imaging.decode import decode_image
from tdcore.limits import MAX_FETCHED_CACHE_BYTES, MAX_FETCHED_IMAGE_BYTES, MAX_MANIFEST_BYTES
from tdcore.paths import cache_folder

_JSON = "application/ld+json, application/json;q=0.9, */*;q=0.1"
_SMALL_BYTES = 8 * 1024**2


def manifest_address(link: str) -> str:
    """The address in a link: a viewer's link carries it as `?manifest=`."""
    try:
        parts = urlsplit(link.strip())
        query = parse_qs(f"{parts.query}&{parts.fragment.rpartition('?')[2]}")
        address = (query.get("manifest") or query.get("iiif-content") or [link.strip()])[0]
        parts = urlsplit(address)
        if parts.scheme in ("http", "https") and parts.hostname:
            return address
    except ValueError:
        pass
    raise InputError("Give the address of a IIIF manifest. It starts with http:// or https://.")


def open_link(link: str) -> Discovery:
    """The book at an address that the user gave. Only its manifest is fetched now."""
    address = manifest_address(link)
    client = Client(address)
    try:
        data = client.get(address, MAX_MANIFEST_BYTES, _JSON)
    except RefusedError as error:
        raise InputError(
            f"{error} Check the address. If the library wants a log-in or a robot check: "
            f"{DOWNLOAD_INSTEAD}"
        ) from error
    return _book(read_manifest(data), address, client)


def open_manifest(data: bytes) -> Discovery:
    """The book of a manifest's file. No host was typed, so only public ones are followed."""
    manifest = read_manifest(data)
    return _book(manifest, manifest.id, Client())


def _book(manifest: Manifest, address: str, client: Client) -> Discovery:
    _trim_cache()
    document = manifest.label[:200] or address or "Untitled book"
    pages, skipped = [], []
    thumbnails: dict[str, Callable[[], bytes]] = {}
    for number, canvas in enumerate(manifest.canvases, 1):
        folio = canvas.label[:60] or str(number)
        source = Source(address, folio, manifest.rights, manifest.credit, canvas.id, canvas.region)
        name = safe_name(re.sub(r"\s", "_", f"{number:04}_{folio}") + ".jpg")
        read = partial(_kept, id_of(canvas.image) + canvas.id, partial(_image, client, canvas))
        page = Page(name, document, read, source=source)
        if not canvas.image:
            skipped.append(Skipped(page.title, "The library gives no image of this page."))
            continue
        pages.append(page)
        small = images.thumbnail_addresses(canvas.image, canvas.thumbnail)
        fetch = partial(_first_picture, client, small, _SMALL_BYTES)
        thumbnails[page.title] = partial(_kept, "".join(small), fetch)
    described = {page.title: dict[str, str]() for page in pages}
    return Discovery(tuple(pages), {document: {}}, described, tuple(skipped), thumbnails)


def _image(client: Client, canvas: Canvas) -> bytes:
    service = images.service_of(canvas.image)
    if service:
        with suppress(InputError):  # what the manifest says of the service may be enough
            info = read_json(client.get(images.info_address(service), _SMALL_BYTES, _JSON))
            service = service | info | {"id": id_of(service)}
    addresses = images.image_addresses(canvas.image, service)
    data = _first_picture(client, addresses, MAX_FETCHED_IMAGE_BYTES)
    full_width = count_of(service, "width") or count_of(canvas.image, "width")
    return shown_part(data, canvas, full_width if service else 0)


def _first_picture(client: Client, addresses: Sequence[str], limit: int) -> bytes:
    refusal = "The library offers no such picture."
    for address in addresses:
        try:
            data = client.get(address, limit)
        except RefusedError as error:
            refusal = str(error)
            continue
        try:
            decode_image(data, longest=64)
        except InputError as error:
            raise InputError(
                "The library sent something other than an image, such as a log-in or a robot "
                f"check. {DOWNLOAD_INSTEAD}"
            ) from error
        return data
    raise InputError(refusal)


def _cache() -> Path:
    return cache_folder() / "iiif"


def _kept(key: str, fetch: Callable[[], bytes]) -> bytes:
    path = _cache() / hashlib.sha256(key.encode(errors="replace")).hexdigest()
    with suppress(FileNotFoundError):
        return path.read_bytes()
    data = fetch()
    with suppress(OSError):  # with a full disk, the page is fetched again next time
        path.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
            Path(scratch, "page").write_bytes(data)
            Path(scratch, "page").replace(path)
    return data


def _trim_cache() -> None:
    """Forget the oldest pages, past the limit."""
    total = 0
    with suppress(OSError), os.scandir(_cache()) as files:
        for file in sorted(files, key=lambda file: -file.stat().st_mtime):
            total += file.stat().st_size
            if total > MAX_FETCHED_CACHE_BYTES:
                Path(file).unlink()
