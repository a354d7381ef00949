"""Simulated pages, with the true place of every line and letter."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
import pandas as pd
from PIL import Image

from tdcore.arrays import Pixels
from tdcore.corpus.io.tables import csv_bytes
from tdcore.corpus.teaching.hands import Document, Style, documents
from tdcore.corpus.teaching.pen import Box, Pen, Written, photograph
from tdcore.progress import Progress, silent

# The openings of Genesis and of John in the Vulgate, and of Caesar's Gallic War.
_WORDS = re.findall(
    r"\w+",
    """in principio creauit deus caelum et terram terra autem erat inanis et uacua et tenebrae
    super faciem abissi et spiritus dei ferebatur super aquas dixitque deus fiat lux et facta est
    lux et uidit deus lucem quod esset bona et diuisit lucem a tenebris appellauitque lucem diem et
    tenebras noctem factumque est uespere et mane dies unus dixit quoque deus fiat firmamentum in
    medio aquarum et diuidat aquas ab aquis gallia est omnis diuisa in partes tres quarum unam
    incolunt belgae aliam aquitani tertiam qui ipsorum lingua celtae nostra galli appellantur hi
    omnes lingua institutis legibus inter se differunt gallos ab aquitanis garumna flumen a belgis
    matrona et sequana diuidit horum omnium fortissimi sunt belgae propterea quod a cultu atque
    humanitate prouinciae longissime absunt in principio erat uerbum et uerbum erat apud deum et
    deus erat uerbum hoc erat in principio apud deum omnia per ipsum facta sunt et sine ipso factum
    est nihil quod factum est in ipso uita erat et uita erat lux hominum et lux in tenebris lucet
    et tenebrae eam non comprehenderunt fuit homo missus a deo cui nomen erat iohannes hic uenit in
    testimonium ut testimonium perhiberet de lumine""",
)

EXAMPLE_UNDATED = 29
EXAMPLE_DATED = (1, 3, 7, 9, 13, 15, 22, 24, 28, 30, 34, 36)
"""The example's books, by number: two each by six scribes, one of whom wrote the undated one."""


@dataclass(frozen=True)
class SimulatedLine:
    """A line of writing. `letters` has one entry for each character of `text` but the spaces."""

    text: str
    box: Box
    baseline: tuple[tuple[int, int], tuple[int, int]]
    letters: tuple[Written, ...]


@dataclass(frozen=True, eq=False)
class SimulatedPage:
    """A page in colour, and the truth about it."""

    document: Document
    pixels: Pixels
    lines: tuple[SimulatedLine, ...]


def _spell(word: str, style: Style, rng: np.random.Generator) -> list[str]:
    """A word's forms. Round s comes first at a word's end, and r rotunda only after a bow."""
    forms = []
    for position, letter in enumerate(word):
        shares = {form: share for form, share in style.later_forms.items() if form[0] == letter}
        if letter == "s":
            share = shares["s round"]
            shares["s round"] = 2 * share if position == len(word) - 1 else 2 * share - 1
        elif letter == "r":
            shares["r rotunda"] *= 3 if position and word[position - 1] in "obp" else 0
        forms.append(next((form for form in shares if rng.random() < shares[form]), letter))
    return forms


def _fill_lines(words: Iterator[list[str]], pen: Pen, measure: float) -> Iterator[list[str]]:
    line = next(words)
    for word in words:
        if sum(map(pen.advance, [*line, " ", *word])) > measure:
            yield line
            line = word
        else:
            line = [*line, " ", *word]


def _around(boxes: Sequence[Box]) -> Box:
    x, y, width, height = np.array(boxes).T
    left, top = int(x.min()), int(y.min())
    return left, top, int((x + width).max()) - left, int((y + height).max()) - top


def write_page(
    document: Document, folio: int = 1, lines: int = 16, x_height: float = 24
) -> SimulatedPage:
    """One column of a book's writing. The same arguments give the same page."""
    rng = np.random.default_rng([4, document.number, folio])
    pen = Pen(document.style, x_height, rng)
    margin, measure = 5 * x_height, 34 * x_height
    spacing = (1.6 + 1.35 * document.style.extenders) * x_height
    ink = np.zeros((round(2 * margin + lines * spacing), round(2 * margin + measure)), np.uint8)
    text = islice(cycle(_WORDS), int(rng.integers(len(_WORDS))), None)
    words = (_spell(word, document.style, rng) for word in text)
    tilt, written = rng.normal(0, 0.006), []
    for number, forms in enumerate(islice(_fill_lines(words, pen, measure), lines)):
        y, rise = margin + (number + 0.6) * spacing, tilt + rng.normal(0, 0.002)
        letters = pen.write(ink, forms, margin, y, rise)
        box = _around([letter.box for letter in letters])
        start, end = ((x, round(y - rise * (x - margin))) for x in (box[0], box[0] + box[2]))
        spelt = "".join(form[0] for form in forms)
        written.append(SimulatedLine(spelt, box, (start, end), tuple(letters)))
    return SimulatedPage(document, photograph(ink, document, x_height, rng), tuple(written))


def alto_bytes(page: SimulatedPage, image_name: str) -> bytes:
    """A transcription in ALTO 4, line by line as eScriptorium exports it, with no letter boxes."""

    def placed(parent: Element, tag: str, box: Box, **attributes: str) -> Element:
        place = dict(zip(("HPOS", "VPOS", "WIDTH", "HEIGHT"), map(str, box), strict=True))
        return SubElement(parent, tag, attributes | place)

    height, width = page.pixels.shape[:2]
    root = Element("alto", xmlns="http://www.loc.gov/standards/alto/ns-v4#")
    description = SubElement(root, "Description")
    SubElement(description, "MeasurementUnit").text = "pixel"
    SubElement(SubElement(description, "sourceImageInformation"), "fileName").text = image_name
    size = {"WIDTH": str(width), "HEIGHT": str(height)}
    sheet = SubElement(SubElement(root, "Layout"), "Page", size, ID="page", PHYSICAL_IMG_NR="1")
    space = placed(sheet, "PrintSpace", (0, 0, width, height))
    block = placed(space, "TextBlock", _around([line.box for line in page.lines]), ID="column")
    for number, line in enumerate(page.lines, 1):
        baseline = " ".join(f"{x} {y}" for x, y in line.baseline)
        element = placed(block, "TextLine", line.box, ID=f"line{number}", BASELINE=baseline)
        placed(element, "String", line.box, CONTENT=line.text)
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def write_example(folder: Path, progress: Progress = silent) -> Path:
    """Fill `folder` with a folder for each book, of a page and its ALTO, and `documents.csv`.

    One book has neither hand nor date in the table: it is there to be dated and attributed.
    """
    numbers = (*EXAMPLE_DATED, EXAMPLE_UNDATED)
    rows = []
    for index, number in enumerate(numbers):
        document = documents()[number - 1]
        known = number != EXAMPLE_UNDATED
        name = document.name if known else "Simulated undated MS"
        progress(index / len(numbers), f"Writing {name}")
        page = write_page(document, lines=12)
        image = folder / name / f"simulated-{number:02d}-1r.jpg"
        image.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(page.pixels).save(image, quality=88)
        image.with_suffix(".xml").write_bytes(alto_bytes(page, image.name))
        facts = (document.hand, document.script, str(document.year)) if known else ("", "", "")
        rows.append((name, *facts))
    table = pd.DataFrame(rows, columns=["document", "hand", "script", "date"])
    (folder / "documents.csv").write_bytes(csv_bytes(table))
    return folder
