"""The hands of each document as a TEI `handDesc`."""

from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element

import pandas as pd

from tdcore.folios.io.choosing import folio_of
from tdcore.folios.io.transcriptions import SOFTWARE
from tdcore.folios.io.xml_writing import add, xml_bytes
from tdcore.folios.layout import cited_lines
from tdcore.project.documents import list_documents
from tdcore.project.file import Project
from tdcore.project.hands import HandRange, hand_ranges, hands_at
from tdcore.project.stored_pages import project_pages


class _Line(NamedTuple):
    page: str
    folio: str
    number: int
    cited: int
    opens_page: bool
    closes_page: bool


def tei_bytes(project: Project) -> bytes:
    """A TEI file with an `msDesc` for each document. A hand that the program found says so."""
    root = Element("TEI", xmlns="http://www.tei-c.org/ns/1.0")
    description = add(add(root, "teiHeader"), "fileDesc")
    title = add(description, "titleStmt")
    add(title, "title", f"Hands in {project.name}")
    responsibility = add(title, "respStmt", **{"xml:id": "software"})
    add(responsibility, "resp", "Automatic division into hands")
    add(responsibility, "name", SOFTWARE)
    add(add(description, "publicationStmt"), "p", "Unpublished.")
    sources = add(description, "sourceDesc")
    for number, row in enumerate(list_documents(project).to_dict("records"), 1):
        manuscript = add(sources, "msDesc")
        add(add(manuscript, "msIdentifier"), "msName", row["document"])
        hands = add(add(manuscript, "physDesc"), "handDesc")
        _describe(hands, f"ms{number}", project, row["document"], row["hand"])
    if not len(sources):
        add(sources, "p", "The project has no documents.")
    add(add(add(root, "text"), "body"), "p")
    return xml_bytes(root)


def _main_lines(project: Project, document: str) -> list[_Line]:
    found = []
    for page in project_pages(project, [document]):
        lines = page.read_layout().lines if page.read_layout else ()
        numbers = [number for number, line in enumerate(lines, 1) if line.layer == "main"]
        cited = {number: place for place, number in enumerate(cited_lines(lines), 1)}
        found += [
            _Line(page.name, folio_of(page), n, cited[n], n == numbers[0], n == numbers[-1])
            for n in numbers
        ]
    return found


def _stretches(
    lines: list[_Line], ranges: list[HandRange], usual: str
) -> dict[str, list[list[_Line]]]:
    """Each hand's unbroken runs of lines, once overlaps between the ranges are settled."""
    pages, numbers = pd.Series([x.page for x in lines]), pd.Series([x.number for x in lines])
    hands = hands_at(ranges, pages, numbers).fillna(usual) if lines else []
    stretches: dict[str, list[list[_Line]]] = {usual: []} if not lines else {}
    for hand, run in groupby(zip(hands, lines, strict=True), lambda pair: pair[0]):
        stretches.setdefault(hand, []).append([line for _, line in run])
    return {hand: runs for hand, runs in stretches.items() if hand}


def _describe(parent: Element, name: str, project: Project, document: str, usual: str) -> None:
    ranges = hand_ranges(project, document)
    stretches = _stretches(_main_lines(project, document), ranges, usual)
    if not stretches:
        add(parent, "p", "No hand has been named.")
        return
    parent.set("hands", str(len(stretches)))
    for number, (hand, runs) in enumerate(stretches.items(), 1):
        note = add(parent, "handNote", **{"xml:id": f"{name}-hand{number}"})
        if any(each.hand == hand and each.labelled_by for each in ranges):
            note.set("resp", "#software")
        add(note, "name", hand)
        for first, last in ((run[0], run[-1]) for run in runs):
            start = first.folio + ("" if first.opens_page else f" line {first.cited}")
            stop = last.folio + ("" if last.closes_page else f" line {last.cited}")
            ends = {"from": first.folio, "to": last.folio}
            words = {key: "".join(folio.split()) for key, folio in ends.items()}
            add(note, "locus", start if start == stop else f"{start} to {stop}", **words)
