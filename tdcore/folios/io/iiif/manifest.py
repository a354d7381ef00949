"""Read a IIIF manifest, of Presentation API 2 or 3. It is a stranger's text: nothing is assumed."""

import html
import json
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from tdcore.errors import InputError
from tdcore.limits import MAX_BOOK_PAGES, MAX_MANIFEST_BYTES

Node = dict[str, Any]

DOWNLOAD_INSTEAD = "Download the pages or the PDF in your browser, and add those."
_SHELFMARK = re.compile(r"shelf ?mark|call number|cote|signatur[a]?|segnatura", re.IGNORECASE)
_MARKUP = re.compile(r"</?(a|b|br|i|img|p|small|span|sub|sup)\b[^<>]*>")  # all that IIIF allows


@dataclass(frozen=True)
class Canvas:
    """One page. `image` is its default image as the manifest describes it, or empty.

    `region` is the (x, y, width, height) of the canvas that the image fills. If only some of the
    image is shown, or it is turned, `part` and `rotation` say so in the manifest's own words.
    """

    id: str
    label: str
    region: tuple[int, int, int, int] | None
    image: Node
    thumbnail: str
    part: str = ""
    rotation: str = ""


@dataclass(frozen=True)
class Manifest:
    """A book. `credit` has its shelfmark and the statement that its library requires."""

    id: str
    label: str
    rights: str
    credit: str
    canvases: tuple[Canvas, ...]


def listed(value: Any) -> list[Any]:
    """JSON-LD lets any property be absent, single or a list."""
    return value if isinstance(value, list) else [] if value is None else [value]


def nodes(value: Any) -> list[Node]:
    """The objects in a property."""
    return [each for each in listed(value) if isinstance(each, dict)]


def id_of(node: Any) -> str:
    """A resource's address."""
    found = node.get("id") or node.get("@id") if isinstance(node, dict) else node
    return found if isinstance(found, str) else ""


def count_of(node: Node, name: str) -> int:
    """A positive whole number, even if written as text; or else 0."""
    value = str(node.get(name))
    return int(float(value)) if re.fullmatch(r"[0-9]{1,12}(\.[0-9]*)?", value) else 0


def _kind(node: Node) -> str:
    return str(node.get("type") or node.get("@type")).rpartition(":")[2]


def _language_map(value: Any) -> Node:
    if not isinstance(value, dict):
        return {"none": value}
    return {str(value.get("@language")): value["@value"]} if "@value" in value else value


def _text(value: Any) -> str:
    """A string, list or language map as one line: in English if it can be, else as first given."""
    languages: dict[str, list[Any]] = {}
    for each in listed(value):
        for language, texts in _language_map(each).items():
            languages.setdefault(language[:2], []).extend(listed(texts))
    chosen = languages.get("en") or next(filter(None, languages.values()), [])
    words = "; ".join(str(text) for text in chosen if isinstance(text, str | int))
    shown = "".join(c for c in " ".join(words[:2000].split()) if c.isprintable())
    return unicodedata.normalize("NFC", shown)


def _prose(value: Any) -> str:
    """A value that the specification lets hold HTML, without it."""
    return " ".join(html.unescape(_MARKUP.sub(" ", _text(value))).split())


def _default_image(body: Any) -> Node:
    for node in nodes(body):
        if _kind(node) == "Choice":
            return _default_image(node.get("default") or node.get("items") or node.get("item"))
        if _kind(node) == "SpecificResource":
            image = _default_image(node.get("source") or node.get("full"))
            return image and image | {"selector": node.get("selector")}
        if _kind(node) in ("Image", "None") and (id_of(node) or node.get("service")):
            return node
    return {}


def _region(canvas: Node, painting: Node) -> tuple[int, int, int, int] | None:
    target = id_of(painting.get("target") or painting.get("on"))
    if part := re.search(r"#xywh=(?:pixel:)?(\d{1,9}),(\d{1,9}),(\d{1,9}),(\d{1,9})", target):
        x, y, width, height = map(int, part.groups())
    else:
        x, y, width, height = 0, 0, count_of(canvas, "width"), count_of(canvas, "height")
    return (x, y, width, height) if width and height else None


def _canvas(node: Node) -> Canvas:
    paintings = nodes(node.get("images")) or [
        painting for page in nodes(node.get("items")) for painting in nodes(page.get("items"))
    ]
    images = ((p, _default_image(p.get("body") or p.get("resource"))) for p in paintings)
    painting, image = next((pair for pair in images if pair[1]), ({}, {}))
    thumbnail = "".join(map(id_of, listed(node.get("thumbnail"))[:1]))
    selector = next(iter(nodes(image.get("selector"))), {})
    part = selector.get("region") or selector.get("value") or id_of(image).partition("#")[2]
    label, region = _text(node.get("label")), _region(node, painting)
    rotation = str(selector.get("rotation", ""))
    return Canvas(id_of(node), label, region, image, thumbnail, str(part), rotation)


def read_json(data: bytes) -> Node:
    """A JSON object. A web page in its place is said to be one, and is never worked round."""
    try:
        document = json.loads(data)
    except ValueError, RecursionError:
        document = None
    if isinstance(document, dict):
        return document
    if re.search(rb"<(!doctype|html|head|body|script)\b", data[:2000], re.IGNORECASE):
        raise InputError(
            "This is a web page (HTML), such as a viewer, a log-in or a robot check, and not a "
            f"IIIF manifest. Look for the link behind the IIIF logo. Or: {DOWNLOAD_INSTEAD}"
        )
    raise InputError("This is not a IIIF manifest: it is not JSON, or it is damaged.")


def read_manifest(data: bytes) -> Manifest:
    """The book that a manifest describes."""
    if len(data) > MAX_MANIFEST_BYTES:
        raise InputError(f"The manifest is past the limit of {MAX_MANIFEST_BYTES // 1024**2} MB.")
    root = read_json(data)
    if _kind(root) == "Collection":
        raise InputError("This is a IIIF collection of books. Give the manifest of one of them.")
    sequence = next(iter(nodes(root.get("sequences"))), {})
    canvases = nodes(sequence.get("canvases") or root.get("items"))
    if not canvases:
        raise InputError("This is not a IIIF manifest, or it lists no pages.")
    if len(canvases) > MAX_BOOK_PAGES:
        raise InputError(f"The book has {len(canvases):,} pages. The limit is {MAX_BOOK_PAGES:,}.")
    shelfmarks = [
        _prose(entry.get("value"))
        for entry in nodes(root.get("metadata"))
        if _SHELFMARK.fullmatch(_text(entry.get("label")).rstrip(": "))
    ]
    statements = [entry.get("value") for entry in nodes(root.get("requiredStatement"))]
    credit = [*shelfmarks[:1], *map(_prose, [*statements, root.get("attribution")])]
    rights = listed(root.get("rights") or root.get("license"))
    return Manifest(
        id_of(root),
        _text(root.get("label")) or "".join(shelfmarks[:1]),
        _text([id_of(each) for each in rights]),
        "; ".join(filter(None, credit)),
        tuple(map(_canvas, canvases)),
    )
