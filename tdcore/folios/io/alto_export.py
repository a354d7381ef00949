"""Write a page's lines, text and letter boxes as ALTO 4.3, with SegmOnto types."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from tdcore import __version__
from tdcore.folios.alignment.signs import read_signs
from tdcore.folios.io.transcriptions import BY_MODEL, SOFTWARE
from tdcore.folios.io.xml_writing import add, xml_bytes
from tdcore.folios.layout import Box, LabelledBy, Layer, Line, Points, rectangle

_NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
_SCHEMA = "http://www.loc.gov/standards/alto/v4/alto-4-3.xsd"
_TYPES: dict[Layer, tuple[str, str]] = {  # of the zone, and of the line
    "main": ("MainZone", "DefaultLine"),
    "gloss": ("MarginTextZone", "DefaultLine"),
    "heading": ("MainZone", "HeadingLine"),
    "initial": ("DropCapitalZone", "DropCapitalLine"),
}


class PageLetter(NamedTuple):
    """A letter on a page. `line` and `position` count from 1, and are 0 for a drawn box."""

    letter: str
    box: Box
    confidence: float
    line: int = 0
    position: int = 0
    layer: Layer = "main"
    labelled_by: LabelledBy = ""


_Written = tuple[Line, Sequence[PageLetter]]


def alto_bytes(
    image_name: str, size: tuple[int, int], lines: Sequence[Line], letters: Sequence[PageLetter]
) -> bytes:
    """One page. A letter that lies on no line gets a line of its own, after the rest."""
    root = Element("alto", xmlns=_NAMESPACE)
    root.set("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance")
    root.set("xsi:schemaLocation", f"{_NAMESPACE} {_SCHEMA}")
    _describe(root, image_name)
    page = add(
        add(root, "Layout"), "Page", ID="page", PHYSICAL_IMG_NR=1, WIDTH=size[0], HEIGHT=size[1]
    )
    space = add(page, "PrintSpace", HPOS=0, VPOS=0, WIDTH=size[0], HEIGHT=size[1])
    numbered = enumerate(_with_letters(lines, letters), 1)
    for (zone, turns), group in groupby(numbered, lambda each: _zone_of(each[1][0])):
        members = list(group)
        points = [point for _, (line, _) in members for point in line.polygon or line.baseline]
        block = add(space, "TextBlock", ID=f"block{members[0][0]}", TAGREFS=zone, **_bounds(points))
        if turns:
            block.set("ROTATION", str(-90 * turns % 360))
        for number, (line, own) in members:
            _add_line(block, f"line{number}", line, own)
    return xml_bytes(root)


def _describe(root: Element, image_name: str) -> None:
    description = add(root, "Description")
    add(description, "MeasurementUnit", "pixel")
    add(add(description, "sourceImageInformation"), "fileName", image_name)
    software = add(add(description, "Processing", ID="cutting"), "processingSoftware")
    add(software, "softwareName", SOFTWARE)
    add(software, "softwareVersion", __version__)
    tags = add(root, "Tags")
    for index, kind in enumerate(("block", "line")):
        for name in dict.fromkeys(types[index] for types in _TYPES.values()):
            add(tags, "OtherTag", ID=name, LABEL=name, DESCRIPTION=f"{kind} type {name}")
    add(tags, "OtherTag", ID=BY_MODEL, LABEL=BY_MODEL)


def _with_letters(lines: Sequence[Line], letters: Sequence[PageLetter]) -> Iterator[_Written]:
    placed = {n: line for n, line in enumerate(lines, 1) if line.polygon or line.baseline}
    by_line = defaultdict(list)
    for letter in sorted(letters, key=lambda letter: letter.position):
        by_line[letter.line if letter.line in placed else 0].append(letter)
    yield from ((line, by_line[number]) for number, line in placed.items())
    for letter in by_line[0]:
        corners = rectangle(*letter.box)
        foot = corners[3], corners[2]
        alone = Line(
            letter.letter, corners, foot, layer=letter.layer, labelled_by=letter.labelled_by
        )
        yield alone, [letter]


def _zone_of(line: Line) -> tuple[str, int]:
    return _TYPES[line.layer][0], line.turns


def _bounds(points: Sequence[tuple[float, float]]) -> dict[str, int]:
    low, high = np.floor(np.min(points, axis=0)), np.ceil(np.max(points, axis=0))
    return dict(
        zip(("HPOS", "VPOS", "WIDTH", "HEIGHT"), map(int, (*low, *high - low)), strict=True)
    )


def _points(points: Points) -> str:
    return " ".join(f"{round(x)} {round(y)}" for x, y in points)


def _add_line(block: Element, name: str, line: Line, letters: Sequence[PageLetter]) -> None:
    tags = [_TYPES[line.layer][1], *([BY_MODEL] if line.labelled_by else [])]
    outline = line.polygon or line.baseline
    element = add(block, "TextLine", ID=name, TAGREFS=" ".join(tags), **_bounds(outline))
    if line.baseline:
        element.set("BASELINE", _points(line.baseline))
    if line.right_to_left:
        element.set("BASEDIRECTION", "rtl")
    if line.polygon:
        add(add(element, "Shape"), "Polygon", POINTS=_points(line.polygon))
    words = line.text.split() or [""]
    ends = list(accumulate(sum(sign.is_letter for sign in read_signs(word)) for word in words))
    owners = np.searchsorted(ends[:-1], [letter.position for letter in letters])
    for index, word in enumerate(words):
        if index:
            add(element, "SP")
        own = {f"{name}-{n + 1}": letters[n] for n in np.flatnonzero(owners == index).tolist()}
        _add_word(element, word, own)


def _add_word(line: Element, word: str, letters: dict[str, PageLetter]) -> None:
    corners = [point for letter in letters.values() for point in rectangle(*letter.box)]
    element = add(line, "String", CONTENT=word, **(_bounds(corners) if corners else {}))
    for name, letter in letters.items():
        if len(letter.letter) > 1:  # a Glyph may hold only one character
            add(element, "ALTERNATIVE", letter.letter, PURPOSE=name)
    for name, letter in letters.items():
        box = _bounds(rectangle(*letter.box))
        add(element, "Glyph", ID=name, CONTENT=letter.letter[0], GC=letter.confidence, **box)
