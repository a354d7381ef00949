"""What an ALTO file says of a page besides its text: SegmOnto's zones and kinds of line."""

from dataclasses import dataclass, replace

import numpy as np
from defusedxml.ElementTree import fromstring

from tdcore.arrays import Floats
from tdcore.folios.io.transcriptions import read_layout
from tdcore.folios.layout import Layer, Line

_PICTURES = ("Graphic", "Decoration", "Illustration", "DropCapital", "Stamp", "Seal")


@dataclass(frozen=True)
class Truth:
    """A page's lines, and (n, 2) outlines of zones. `unread` zones have writing but no lines."""

    lines: list[Line]
    pictures: list[Floats]
    unread: list[Floats]


def _layer(zone: str, kind: str) -> Layer:
    if zone.startswith("DropCapital") or kind.startswith("DropCapital"):
        return "initial"
    if kind.startswith(("Heading", "Rubric")) or zone.startswith(("RunningTitle", "Title")):
        return "heading"
    aside = ("Margin", "Commentary", "Numbering", "QuireMarks", *_PICTURES)
    between = ("Interlinear", "Correction", "Tironian", "Numbering", "Signature")
    return "gloss" if zone.startswith(aside) or kind.startswith(between) else "main"


def read_truth(alto: bytes, width: int, height: int) -> Truth | None:
    """The truth in the pixels of a photograph of this size, or None if its shape is another."""
    layout = read_layout(alto)
    across, down = layout.size or (width, height)
    if abs(across / down * height / width - 1) > 0.01:
        return None
    root = fromstring(alto)
    labels = {tag.get("ID"): tag.get("LABEL", "") for tag in root.iterfind(".//{*}OtherTag")}
    placed = iter(layout.lines_on(width, height))
    truth = Truth([], [], [])
    for block in root.iterfind(".//{*}TextBlock"):
        zone = labels.get(block.get("TAGREFS"), "")
        kinds = [labels.get(line.get("TAGREFS"), "") for line in block.iterfind("{*}TextLine")]
        for kind, line in zip(kinds, placed, strict=False):
            if not kind.startswith("Music"):
                truth.lines.append(replace(line, layer=_layer(zone, kind)))
        shape = block.find("{*}Shape/{*}Polygon")
        points = "" if shape is None else shape.get("POINTS", "").replace(",", " ")
        outline = np.array(points.split(), float).reshape(-1, 2) * width / across
        if len(outline) > 2 and zone.startswith(_PICTURES):
            truth.pictures.append(outline)
        elif len(outline) > 2 and not kinds and not zone.startswith(("Digiti", "Damage")):
            truth.unread.append(outline)
    return truth
