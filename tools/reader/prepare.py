"""Decode each page once, and keep what both networks learn from.

For the line finder that is the reduced photograph, with each line's band of small letters and the
zones. For the reader it is each line's strip and text.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tdcore.arrays import Pixels
from tdcore.errors import InputError
from tdcore.folios.alignment.signs import read_signs
from tdcore.folios.lines.courses import first_course, follow_lines, usual_pitch
from tdcore.folios.lines.page_ink import page_ink
from tdcore.folios.lines.strips import take_strips
from tdcore.folios.lines.writing import rescale
from tdcore.imaging.decode import decode_image
from tools.manuscripts import open_manuscripts
from tools.reader.truth import Truth, read_truth

_PAGES_A_BOOK = 7
_LONGEST = 2600
_STORED_HEIGHT = 10  # pixels to the small letters of a stored photograph


@dataclass(frozen=True)
class Prepared:
    """A stored page. Its `lines` give text, layer, band, height and columns among the `strips`."""

    book: str
    pixels: Pixels
    strips: Pixels
    lines: list[dict[str, Any]]
    pictures: list[list[list[float]]]
    unread: list[list[list[float]]]


def store(stem: Path, book: str, pixels: Pixels, truth: Truth) -> None:
    """Measure a page's lines as the product does, and write its three files."""
    lines, courses = [], []
    unread = list(truth.unread)
    for line in truth.lines:
        try:
            units = sum(sign.width for sign in read_signs(line.text))
            if units and line.layer != "initial":
                courses.append(first_course(line, units, pixels.shape))
                lines.append(line)
                continue
        except InputError:
            pass
        if len(line.polygon) > 2:
            unread.append(np.array(line.polygon))
    if len(lines) < 4:
        return
    page = page_ink(pixels, [course.page_outline for course in courses], usual_pitch(courses))
    strips = take_strips(page, follow_lines(page, courses))
    scale = min(1.0, _STORED_HEIGHT / float(np.median([strip.course.height for strip in strips])))
    stops = np.cumsum([strip.ink.shape[1] for strip in strips]).tolist()
    described = []
    for line, strip, stop in zip(lines, strips, stops, strict=True):
        course = strip.course
        u = np.linspace(course.start, course.start + course.length, len(course.u) // 2 + 2)
        band = np.column_stack(course.to_page(u, np.interp(u, course.u, course.v)))
        described.append(
            {
                "text": line.text,
                "layer": line.layer,
                "band": (band * scale).round(2).tolist(),
                "height": course.height * scale,
                "columns": [stop - strip.ink.shape[1], stop],
            }
        )
    notes = {
        "book": book,
        "lines": described,
        "pictures": [(zone * scale).tolist() for zone in truth.pictures],
        "unread": [(zone * scale).tolist() for zone in unread],
    }
    np.save(f"{stem}.page.npy", rescale(pixels, scale))
    np.save(f"{stem}.strips.npy", (np.hstack([s.ink for s in strips]) * 255).astype(np.uint8))
    Path(f"{stem}.json").write_text(json.dumps(notes))


def prepare(repositories: Path, cache: Path) -> None:
    """Store some pages of each book that is not held out."""
    cache.mkdir(parents=True, exist_ok=True)
    for book in open_manuscripts(repositories):
        for number, page in enumerate(() if book.held_out else book.spread(_PAGES_A_BOOK)):
            try:
                pixels = decode_image(page.image, _LONGEST)
                truth = read_truth(page.alto.read_bytes(), pixels.shape[1], pixels.shape[0])
            except InputError as error:
                print(f"{page.image}: {error}")
                continue
            if truth:
                store(cache / f"{book.name}-{number}", book.name, pixels, truth)


def prepared(cache: Path) -> Iterator[Prepared]:
    """The stored pages, whose arrays stay on disk until they are used."""
    for path in sorted(cache.glob("*.json")):
        stem = str(path).removesuffix(".json")
        pixels, strips = (np.load(f"{stem}.{part}.npy", "r") for part in ("page", "strips"))
        yield Prepared(pixels=pixels, strips=strips, **json.loads(path.read_text()))
