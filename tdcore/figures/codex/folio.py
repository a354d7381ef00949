"""One folio of a divided book: its photograph, and its lines with their hands."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from tdcore.analysis.paleography.codex.book import Folio
from tdcore.analysis.paleography.codex.division import SURE, Division
from tdcore.figures.codex.strip import hand_colour
from tdcore.figures.pictures import jpeg_uri
from tdcore.folios.layout import Line, Points
from tdcore.folios.lines.finding import line_along
from tdcore.imaging.decode import decode_image

_SIDE = 1600
_MARGIN = 0.03


@dataclass(frozen=True, eq=False)
class Photograph:
    """A reduced picture as an address, and the (width, height) that its lines are measured in."""

    address: str
    size: tuple[int, int]


def folio_photograph(folio: Folio) -> Photograph:
    """A folio's photograph, at a size for the screen."""
    image = Image.fromarray(decode_image(folio.read_image()))
    size = image.size
    image.thumbnail((_SIDE, _SIDE), Image.Resampling.BILINEAR, reducing_gap=1)
    return Photograph(jpeg_uri(image), size)


def _outline(line: Line, pitch: float) -> Points:
    if len(line.polygon) >= 3 or not line.baseline:
        return line.polygon
    return line_along(line.baseline, pitch).polygon


def tinted_folio(division: Division, page: int, photograph: Photograph) -> dict[str, Any]:
    """What the browser draws: the picture, each line's outline and colour, and the written area."""
    book, lines = division.book, []
    folio, rows = book.folios[page], book.rows_on(page)
    for row in rows:
        line, hand = folio.lines[book.lines["number"].iat[row] - 1], division.hands[row]
        number, sure = row - rows.start + 1, bool(division.confidence[row] >= SURE or hand < 0)
        name = division.name(hand) or "no hand"
        lines.append(
            {
                "number": number,
                "points": np.round(_outline(line, 0.7 * photograph.size[1] / len(rows))).tolist(),
                "colour": hand_colour(hand),
                "sure": sure,
                "title": f"Line {number}: {name}{', doubtful' * (not sure)}",
            }
        )
    size = np.array(photograph.size)
    points = np.array([point for line in lines for point in line["points"]] or [(0, 0), size])
    corner = np.maximum(points.min(axis=0) - _MARGIN * size, 0)
    extent = np.minimum(points.max(axis=0) + _MARGIN * size, size) - corner
    return {
        "picture": photograph.address,
        "size": photograph.size,
        "view": [*corner.tolist(), *np.maximum(extent, 1).tolist()],
        "lines": lines,
        "label": f"Folio {folio.label}, its lines tinted by hand",
    }
