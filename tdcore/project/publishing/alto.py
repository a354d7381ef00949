"""A project's pages as ALTO files beside their photographs, a folder to a document."""

import posixpath
from collections.abc import Iterator
from typing import Any

from tdcore.corpus.io.tables import IMAGE_NAME
from tdcore.folios.io.alto_export import PageLetter, alto_bytes
from tdcore.folios.layout import DOUBTFUL_BELOW, Box
from tdcore.project.export import PortablePaths
from tdcore.project.file import Project
from tdcore.project.stored_pages import list_pages, load_page


def alto_files(project: Project) -> Iterator[tuple[str, bytes]]:
    """Each file's path and bytes. Excluded and unlabelled letters are left out."""
    portable = PortablePaths()
    for title in list_pages(project).index:
        page, table = load_page(project, title), project.letters(page=title)
        kept = table[(table["status"] != "excluded") & (table["letter"] != "")].dropna(subset="x")
        filled = kept.fillna({"line": 0, "position": 0, "confidence": 1})
        letters = list(map(_page_letter, filled.to_dict("records")))
        image = portable(f"{page.document.replace('/', '_')}/{page.name}")
        layout = portable(IMAGE_NAME.sub("", image), ".xml")
        size = page.width, page.height
        yield image, project.content(page.photograph)
        yield layout, alto_bytes(posixpath.basename(image), size, page.lines, letters)


def _page_letter(row: dict[str, Any]) -> PageLetter:
    """ALTO has no status, so where the user overruled a confidence, the confidence gives way."""
    accepted, confidence = row["status"] == "accepted", float(row["confidence"])
    if accepted != (confidence >= DOUBTFUL_BELOW):
        confidence = float(accepted)
    box = Box(*(int(row[name]) for name in Box._fields))
    place = int(row["line"]), int(row["position"])
    return PageLetter(row["letter"], box, confidence, *place, row["layer"], row["labelled_by"])
