"""Read ALTO (2 to 4) and PAGE (2013 to 2019) files. Namespaces are ignored."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from tdcore.errors import InputError
from tdcore.folios.layout import Glyph, Layer, Layout, Line, Points, rectangle
from tdcore.limits import MAX_XML_BYTES

SOFTWARE, BY_MODEL = "Tangent Scriptorium", "model-labelled"
"""What our own ALTO files are known by, and their tag for a line that the reader labelled."""

_FAR = 1e7  # no page reaches this far, in any unit

# The types of SegmOnto, PAGE and Transkribus. Whatever else is added to a page, such as a folio
# number or a stamp, goes with the glosses.
_LAYERS: dict[Layer, str] = {
    "gloss": (
        "margin|interlin|gloss|commentary|correction|footnote|endnote|footer|numbering|pagenumber"
        "|quiremark|signature|catchword|stamp|seal|artefact"
    ),
    "initial": "dropcap|initial",
    "heading": "heading|header|rubric|title|caption",
}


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
        numbers = list(map(float, re.findall(r"[^\s,;()]+", text or "")))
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


def _text_lines(
    page: Element, inherit: Callable[[Element, Line], Line]
) -> Iterator[tuple[Element, Line]]:
    """Each TextLine, with an empty line that has what it and its zones say of it."""
    stack = [(page, Line())]
    while stack:
        element, outer = stack.pop()
        line = inherit(element, outer)
        if element.tag == "TextLine":
            yield element, line
        else:
            stack.extend((child, line) for child in reversed(element))


def _layer(types: Iterable[str], outer: Layer) -> Layer:
    """The layer that some types name, within a zone of the `outer` layer."""
    words = " ".join(re.sub(r"[-_ ]", "", name.casefold()) for name in (*types, outer))
    return next((layer for layer, pattern in _LAYERS.items() if re.search(pattern, words)), "main")


def _turns(degrees: list[float], outer: int) -> int:
    """Quarter turns that right a zone whose writing is turned so far anticlockwise."""
    return round(-degrees[0] / 90) % 4 if degrees else outer


def _alto_layout(root: Element, page: Element) -> Layout:
    size = _size(page, "WIDTH", "HEIGHT")
    unit = root.findtext("Description/MeasurementUnit", "").strip().lower()
    if size is None and unit in ("mm10", "inch1200"):
        raise InputError(
            f"The ALTO file measures in {unit} but gives no WIDTH and HEIGHT for the page, "
            "so its lines cannot be placed on the photograph."
        )
    labels = {tag.get("ID", ""): tag.get("LABEL", "") for tag in root.iterfind("Tags/*")}
    found = _text_lines(page, partial(_alto_zone, labels))
    exported = root.findtext("Description/Processing/*/softwareName") == SOFTWARE
    lines = tuple(_alto_line(element, line, exported) for element, line in found)
    name = root.findtext("Description/sourceImageInformation/fileName", "")
    return Layout(lines, size, name.strip())


def _alto_outline(element: Element) -> Points:
    shape = element.find("Shape/Polygon")
    polygon = () if shape is None else _points(shape.get("POINTS"))
    if len(polygon) >= 3:
        return polygon
    box = _attributes(element, "HPOS", "VPOS", "WIDTH", "HEIGHT")
    return rectangle(*box) if box else polygon


def _alto_zone(labels: dict[str, str], element: Element, outer: Line) -> Line:
    direction = element.get("BASEDIRECTION")
    types = [labels.get(tag, "") for tag in element.get("TAGREFS", "").split()]
    return Line(
        right_to_left=direction == "rtl" if direction else outer.right_to_left,
        layer=_layer(types, outer.layer),
        labelled_by="model" if BY_MODEL in types else "",
        turns=_turns(_attributes(element, "ROTATION"), outer.turns),
    )


def _exported_glyphs(element: Element) -> tuple[Glyph, ...]:
    """The letters of a line of our own export. An empty glyph says that none was kept."""
    labels = {each.get("PURPOSE"): each.text for each in element.iterfind("String/ALTERNATIVE")}
    glyphs = tuple(
        Glyph(
            labels.get(glyph.get("ID")) or glyph.get("CONTENT", ""),
            _alto_outline(glyph),
            min(1.0, max([0.0, *(_attributes(glyph, "GC") or [1.0])])),
        )
        for glyph in element.iterfind("String/Glyph")
    )
    return glyphs or (Glyph("", (), 0.0),)


def _alto_line(element: Element, line: Line, exported: bool) -> Line:
    strings = element.findall("String")
    glyphs = tuple(
        Glyph(_tidy(glyph.get("CONTENT", "")), _alto_outline(glyph))
        for glyph in element.iterfind("String/Glyph")
    )
    glyphs = _exported_glyphs(element) if exported else glyphs
    text = " ".join(string.get("CONTENT", "") for string in strings)
    text += "".join("-" for _ in element.iterfind("HYP") if text)
    polygon = _alto_outline(element) or _around([_alto_outline(string) for string in strings])
    # Before ALTO 4.2 BASELINE is one height, which adds nothing to the box and reads as no points.
    baseline = _points(element.get("BASELINE"))
    return replace(line, text=_tidy(text), polygon=polygon, baseline=baseline, glyphs=glyphs)


def _page_layout(page: Element) -> Layout:
    lines = tuple(_page_line(*found) for found in _text_lines(page, _page_zone))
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
    text = main.findtext("Unicode") or main.findtext("PlainText") or ""
    return _tidy(_with_brackets(text, element))


def _custom(element: Element, name: str) -> list[dict[str, str]]:
    """The properties of each tag of a name in Transkribus's `custom="name {key:value;} …"`."""
    bodies = re.findall(rf"\b{name} ?\{{([^{{}}]*)\}}", element.get("custom", ""))
    pairs = ([part.partition(":") for part in body.split(";")] for body in bodies)
    return [{key.strip(): value.strip() for key, _, value in each} for each in pairs]


def _with_brackets(text: str, element: Element) -> str:
    """Put what Transkribus tags as supplied, or as a gap, in square brackets."""
    spans = sorted(
        (int(span[0]), int(span[0] + span[1]))
        for tag in (*_custom(element, "supplied"), *_custom(element, "gap"))
        if len(span := _numbers(f"{tag.get('offset')} {tag.get('length', 0)}")) == 2
    )
    parts, done = [], 0
    for start, stop in spans:
        if stop >= done and start <= len(text):
            lost = re.sub(r"[\[\]]", "", text[max(start, done) : stop])
            parts += [text[done : max(start, done)], f"[{lost or '...'}]"]
            done = stop
    return "".join([*parts, text[done:]])


def _page_zone(element: Element, outer: Line) -> Line:
    direction = element.get("readingDirection")
    types = [tag.get("type", "") for tag in _custom(element, "structure")]
    if element.tag.endswith("Region"):
        types.append(element.get("type", ""))
    return Line(
        right_to_left=direction == "right-to-left" if direction else outer.right_to_left,
        layer=_layer(types, outer.layer),
        turns=_turns(_attributes(element, "orientation"), outer.turns),
    )


def _page_line(element: Element, line: Line) -> Line:
    words = element.findall("Word")
    glyphs = tuple(
        Glyph(_page_text(glyph), _page_points(glyph)) for glyph in element.iterfind("Word/Glyph")
    )
    text = _page_text(element) or " ".join(
        _page_text(word) or "".join(map(_page_text, word.iterfind("Glyph"))) for word in words
    )
    polygon = _page_points(element) or _around([_page_points(word) for word in words])
    baseline = _page_points(element, "Baseline")
    return replace(line, text=_tidy(text), polygon=polygon, baseline=baseline, glyphs=glyphs)
