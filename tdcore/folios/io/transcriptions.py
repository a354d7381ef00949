"""Read ALTO (2 to 4) and PAGE (2013 to 2019) files. Namespaces are ignored."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from tdcore.errors import InputError
from tdcore.folios.layout import Glyph, Layer, Layout, Line, Points, rectangle
from tdcore.limits import MAX_XML_BYTES

_FAR = 1e7  # no page reaches this far, in any unit
_DEEPEST = 100  # nor are its zones nested so deep

# The types of SegmOnto, PAGE and Transkribus. Whatever else is added to a page, such as a folio
# number or a stamp, goes with the glosses.
_LAYERS: tuple[tuple[Layer, str], ...] = (
    (
        "gloss",
        "margin|interlin|gloss|commentary|correction|footnote|endnote|footer|numbering|pagenumber"
        "|quiremark|signature|catchword|stamp|seal|artefact",
    ),
    ("initial", "dropcap|initial"),
    ("heading", "heading|header|rubric|title|caption"),
)


class NotATranscriptionError(InputError):
    """Sound XML of another kind, such as the METS file that comes with an export."""


def check_xml_size(size: int) -> None:
    """Refuse a file past the limit, before it is read."""
    if size > MAX_XML_BYTES:
        raise InputError(
            f"The XML file is larger than {MAX_XML_BYTES // 1024**2} MB. "
            "Export one file for each page."
        )


def read_layout(data: bytes) -> Layout:
    """The lines of an ALTO or PAGE file, in the file's order, whether usable or not."""
    check_xml_size(len(data))
    root = _parse(data)
    if root.tag not in ("alto", "PcGts"):
        raise NotATranscriptionError("The XML file is neither ALTO nor PAGE.")
    pages = list(root.iter("Page"))
    if len(pages) != 1:
        raise InputError(
            f"The XML file describes {len(pages)} pages. Export one file for each page."
        )
    return _alto_layout(root, pages[0]) if root.tag == "alto" else _page_layout(pages[0])


def _parse(data: bytes) -> Element:
    try:
        elements: list[Element] = [element for _, element in iterparse(BytesIO(data.lstrip()))]
    except DefusedXmlException:
        raise InputError(
            "The XML file declares entities, which are never expanded. "
            "Export it again without a DTD."
        ) from None
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"The XML file cannot be read: {error}.") from None
    for element in elements:
        element.tag = element.tag.rpartition("}")[2]
    return elements[-1]


def _numbers(text: str | None) -> list[float]:
    """The numbers in an attribute, or none if any part of it is not a number."""
    try:
        numbers = [float(part) for part in re.findall(r"[^\s,;()]+", text or "")]
    except ValueError:
        return []
    return numbers if all(math.fabs(number) < _FAR for number in numbers) else []


def _points(text: str | None) -> Points:
    numbers = _numbers(text)
    return () if len(numbers) % 2 else tuple(zip(numbers[::2], numbers[1::2], strict=True))


def _attributes(element: Element, *names: str) -> list[float]:
    """One number for each name, or none at all. A lone number may have a decimal comma."""
    values = [_numbers(element.get(name, "").replace(",", ".")) for name in names]
    return [value[0] for value in values] if all(len(value) == 1 for value in values) else []


def _size(page: Element, *names: str) -> tuple[float, float] | None:
    size = _attributes(page, *names)
    return (size[0], size[1]) if size and min(size) >= 1 else None


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _around(polygons: list[Points]) -> Points:
    points = [point for polygon in polygons for point in polygon]
    if not points:
        return ()
    xs, ys = zip(*points, strict=True)
    return rectangle(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))


def _text_lines(page: Element) -> Iterator[tuple[Element, ...]]:
    """Each TextLine, followed by what holds it, from the nearest outwards."""
    stack: list[tuple[Element, ...]] = [(page,)]
    while stack:
        path = stack.pop()
        if path[0].tag == "TextLine":
            yield path
        elif len(path) < _DEEPEST:
            stack.extend((child, *path) for child in reversed(path[0]))


def _inherited(path: tuple[Element, ...], attribute: str) -> str:
    return next((value for element in path if (value := element.get(attribute))), "")


def _layer(types: Iterable[str]) -> Layer:
    """The layer of a line, from its own type and those of its zones. SegmOnto subtypes count."""
    words = " ".join(re.sub(r"[-_ ]", "", name.casefold()) for name in types)
    return next((layer for layer, pattern in _LAYERS if re.search(pattern, words)), "main")


def _alto_layout(root: Element, page: Element) -> Layout:
    size = _size(page, "WIDTH", "HEIGHT")
    unit = root.findtext("Description/MeasurementUnit", "").strip().lower()
    if size is None and unit in ("mm10", "inch1200"):
        raise InputError(
            f"The ALTO file measures in {unit} but gives no WIDTH and HEIGHT for the page, "
            "so its lines cannot be placed on the photograph."
        )
    labels = {tag.get("ID", ""): tag.get("LABEL", "") for tag in root.iterfind("Tags/*")}
    lines = tuple(_alto_line(path, labels) for path in _text_lines(page))
    name = root.findtext("Description/sourceImageInformation/fileName", "")
    return Layout(lines, size, name.strip())


def _alto_outline(element: Element) -> Points:
    shape = element.find("Shape/Polygon")
    polygon = () if shape is None else _points(shape.get("POINTS"))
    if len(polygon) >= 3:
        return polygon
    box = _attributes(element, "HPOS", "VPOS", "WIDTH", "HEIGHT")
    return rectangle(*box) if box else polygon


def _alto_line(path: tuple[Element, ...], labels: dict[str, str]) -> Line:
    element = path[0]
    strings = element.findall("String")
    glyphs = tuple(
        Glyph(_tidy(glyph.get("CONTENT", "")), _alto_outline(glyph))
        for glyph in element.iterfind("String/Glyph")
    )
    text = " ".join(string.get("CONTENT", "") for string in strings)
    text += "".join("-" for _ in element.iterfind("HYP") if text)
    polygon = _alto_outline(element) or _around([_alto_outline(string) for string in strings])
    # Before ALTO 4.2 BASELINE is one height, which adds nothing to the box and reads as no points.
    baseline = _points(element.get("BASELINE"))
    layer = _layer(labels.get(tag, "") for each in path for tag in each.get("TAGREFS", "").split())
    leftward = _inherited(path, "BASEDIRECTION") == "rtl"
    return Line(_tidy(text), polygon, baseline, glyphs, leftward, layer)


def _page_layout(page: Element) -> Layout:
    lines = tuple(map(_page_line, _text_lines(page)))
    size = _size(page, "imageWidth", "imageHeight")
    return Layout(lines, size, page.get("imageFilename", "").strip())


def _page_points(element: Element, tag: str = "Coords") -> Points:
    child = element.find(tag)
    if child is None:
        return ()
    listed = " ".join(f"{point.get('x')},{point.get('y')}" for point in child.iterfind("Point"))
    return _points(child.get("points") or listed)


def _page_text(element: Element) -> str:
    """Of several readings, the one with the lowest index is the main one."""
    readings = element.findall("TextEquiv")
    if not readings:
        return ""
    main = min(readings, key=lambda reading: _attributes(reading, "index") or [math.inf])
    return _tidy(main.findtext("Unicode") or main.findtext("PlainText") or "")


def _custom(element: Element, name: str) -> list[dict[str, str]]:
    """The properties of each tag of a name in Transkribus's `custom="name {key:value;} …"`."""
    bodies = re.findall(rf"\b{name}\s*\{{([^{{}}]*)\}}", element.get("custom", ""))
    pairs = ([part.partition(":") for part in body.split(";")] for body in bodies)
    return [{key.strip(): value.strip() for key, _, value in each} for each in pairs]


def _page_line(path: tuple[Element, ...]) -> Line:
    element = path[0]
    words = element.findall("Word")
    glyphs = tuple(
        Glyph(_page_text(glyph), _page_points(glyph)) for glyph in element.iterfind("Word/Glyph")
    )
    text = _page_text(element) or " ".join(
        _page_text(word) or "".join(map(_page_text, word.iterfind("Glyph"))) for word in words
    )
    polygon = _page_points(element) or _around([_page_points(word) for word in words])
    baseline = _page_points(element, "Baseline")
    types = [zone.get("type", "") for zone in path[:-1]]
    types += [tag.get("type", "") for zone in path for tag in _custom(zone, "structure")]
    leftward = _inherited(path, "readingDirection") == "right-to-left"
    return Line(_tidy(text), polygon, baseline, glyphs, leftward, _layer(types))
