"""A simulated codex by three scribes of one script, with the true hand of every line."""

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO

import numpy as np
from PIL import Image

from tdcore.corpus.teaching.hands import Document, documents
from tdcore.corpus.teaching.pages import SimulatedLine, SimulatedPage, alto_bytes, write_page
from tdcore.progress import Progress, silent

NAME = "Simulated codex"
CREDIT = "A simulated codex, written by the program. No real manuscript is shown."

STINTS = {
    "1r": "AAAAAAAAAAAAAA",
    "1v": "AAAAAAAAAAAAAA",
    "2r": "AAAAAABBBBBBBB",
    "2v": "BBBBBBBBBBBBBB",
    "3r": "BBBBBBBBBBBBBB",
    "3v": "",
    "4r": "CCCCCCCCCCCCCC",
    "4v": "CCCCCCCCCaaaaa",
    "5r": "aaaaaaaaaaaaaa",
    "5v": "aaaaaaaaaaaaaa",
}
"""The scribe of each line of each folio. The small a is A come back, with a new pen and ink."""

_X_HEIGHT = 18


def _scribes() -> dict[str, Document]:
    first, second, third = (documents()[number] for number in (1, 4, 7))
    alike = {"ground": first.ground, "ink": first.ink, "wear": first.wear}
    new_pen = replace(first.style, weight=1.12 * first.style.weight)
    return {
        "A": first,
        "B": replace(second, **alike),  # type: ignore[arg-type]
        "C": replace(third, **alike),  # type: ignore[arg-type]
        "a": replace(first, style=new_pen, ink=(96, 62, 36)),
    }


def _lowered(line: SimulatedLine, drop: int) -> SimulatedLine:
    (x, y, width, height), (start, end) = line.box, line.baseline
    baseline = (start[0], start[1] + drop), (end[0], end[1] + drop)
    return SimulatedLine(line.text, (x, y + drop, width, height), baseline, ())


def join_pages(upper: SimulatedPage, lower: SimulatedPage) -> SimulatedPage:
    """One page on which the lower page's lines carry on from the upper's."""
    last, first = upper.lines[-1].baseline[0][1], lower.lines[0].baseline[0][1]
    spacing = lower.lines[1].baseline[0][1] - first
    drop = last + spacing - first
    above, below = last + spacing // 5, last + spacing // 2
    seam = np.minimum(upper.pixels[above:below], lower.pixels[above - drop : below - drop])
    pixels = np.vstack([upper.pixels[:above], seam, lower.pixels[below - drop :]])
    lines = *upper.lines, *(_lowered(line, drop) for line in lower.lines)
    return SimulatedPage(upper.document, pixels, lines)


def _pages() -> Iterator[SimulatedPage]:
    scribes = _scribes()
    for number, hands in enumerate(STINTS.values(), 1):
        parts = [
            write_page(scribes[hand], number, hands.count(hand), _X_HEIGHT)
            for hand in dict.fromkeys(hands or "A")
        ]
        yield join_pages(*parts) if len(parts) == 2 else parts[0]


def codex_files(progress: Progress = silent) -> dict[str, bytes]:
    """The photographs and their ALTO transcriptions, by path. The blank page has none."""
    files = {}
    for number, (folio, page) in enumerate(zip(STINTS, _pages(), strict=True)):
        progress(number / len(STINTS), f"Writing {folio}")
        Image.fromarray(page.pixels).save(image := BytesIO(), "JPEG", quality=88)
        files[f"{NAME}/{folio}.jpg"] = image.getvalue()
        if page.lines:
            files[f"{NAME}/{folio}.xml"] = alto_bytes(page, f"{folio}.jpg")
    return files
