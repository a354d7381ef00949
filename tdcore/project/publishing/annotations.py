"""Letters as W3C Web Annotations, for a IIIF viewer."""

import json
import uuid
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from tdcore.folios.io.transcriptions import SOFTWARE
from tdcore.project.file import Project
from tdcore.project.stored_pages import StoredPage, list_pages, load_page

_CONTEXT = ["http://www.w3.org/ns/anno.jsonld", "http://iiif.io/api/presentation/3/context.json"]


def annotation_page(project: Project) -> Iterator[bytes]:
    """An `AnnotationPage` of the accepted letters, in pieces, so that memory does not grow."""
    name = _identifier(project.name, project.revision)
    head = json.dumps({"@context": _CONTEXT, "id": name, "type": "AnnotationPage"})
    yield f'{head[:-1]}, "items": ['.encode()
    separator = "\n"
    for title in list_pages(project).index:
        page, letters = load_page(project, title), project.letters(page=title)
        placed = letters[letters["status"] == "accepted"].dropna(subset=["x", "y"])
        for letter in placed.to_dict("records"):
            yield (separator + json.dumps(_annotation(page, letter), ensure_ascii=False)).encode()
            separator = ",\n"
    yield b"\n]}\n"


def _identifier(*names: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, "/".join(names)).urn


def _target(page: StoredPage, letter: dict[str, Any]) -> str:
    """A box in its canvas's coordinates; or, with no canvas, in the pixels of its photograph."""
    left, top, width, height = page.source.region or (0, 0, page.width, page.height)
    across, down = width / page.width, height / page.height
    corner = round(left + letter["x"] * across), round(top + letter["y"] * down)
    size = max(1, round(letter["width"] * across)), max(1, round(letter["height"] * down))
    place = page.source.canvas.partition("#")[0] or quote(page.title)
    return f"{place}#xywh={','.join(map(str, (*corner, *size)))}"


def _annotation(page: StoredPage, letter: dict[str, Any]) -> dict[str, Any]:
    by_model = letter["labelled_by"] == "model"
    return {
        "id": _identifier(page.photograph, letter["file"]),
        "type": "Annotation",
        "motivation": "commenting",  # viewers hide "supplementing" by default
        "body": {"type": "TextualBody", "format": "text/plain", "value": letter["letter"]},
        "target": _target(page, letter),
        **({"creator": {"type": "Software", "name": SOFTWARE}} if by_model else {}),
    }
