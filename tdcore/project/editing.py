"""What a user does on a folio. Each function is one change to the project, and can be undone."""

# ruff: noqa: S608 (names in queries are written here; values are always bound)

import sqlite3
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tdcore.arrays import Pixels
from tdcore.folios.cutting.crops import crop_box, on_page
from tdcore.folios.layout import Box, Points
from tdcore.folios.lines import mending
from tdcore.folios.spotting.search import Place, find_more
from tdcore.imaging.decode import decode_image
from tdcore.imaging.polarity import is_negative
from tdcore.progress import Progress, silent
from tdcore.project.file import Project
from tdcore.project.letters import (
    NewLetter,
    delete_letters,
    insert_letters,
    replace_crop,
    update_letters,
)
from tdcore.project.rows import free_name, insert
from tdcore.project.stored_cuts import taken_names
from tdcore.project.stored_pages import (
    TITLES,
    line_at,
    load_page,
    page_row,
    read_lines,
    read_page,
    update_page,
)


def _checked(letter: str) -> dict[str, Any]:
    """The columns of a letter that the user has seen to. Without a label it cannot be accepted."""
    status, doubt = ("accepted", "") if letter else ("doubtful", "no label")
    return {"status": status, "doubt": doubt, "reviewed": True}


def _label_of(db: sqlite3.Connection, file: str) -> str | None:
    found = db.execute("SELECT letter FROM letters WHERE file = ?", (file,)).fetchone()
    return str(found[0]) if found else None


def _placed(db: sqlite3.Connection, place: Place) -> dict[str, Any]:
    """The columns of a letter that the user has put in this place. It is of the line it lies on."""
    page, box = page_row(db, place.page), place.box
    lines = read_lines(db, page["id"])
    line = line_at(lines, (box.x + box.width / 2, box.y + box.height / 2))
    of_line = {"layer": lines[line - 1].layer, "turns": lines[line - 1].turns} if line else {}
    sides = dict(zip(Box._fields, map(int, box), strict=True))
    return {"page": page["id"], "line": line, "confidence": 1.0, "turns": 0, **sides, **of_line}


def _new_letter(
    db: sqlite3.Connection, place: Place, file: str, letter: str, crop: Pixels
) -> NewLetter:
    fields = {"file": file, "letter": letter, "document": page_row(db, place.page)["document"]}
    fields |= _placed(db, place) | _checked(letter)
    return NewLetter(fields, np.ascontiguousarray(np.rot90(crop, fields["turns"])))


def save_box(project: Project, title: str, pixels: Pixels, file: str, box: Box) -> None:
    """Move the letter `file` to a box on its page, or start a new letter of that name there."""
    place = Place(title, on_page(box, pixels.shape))
    crop = crop_box(pixels, place.box, is_negative(pixels))[0]
    with project.change("Draw a box") as db:
        letter = _new_letter(db, place, file, "", crop)
        if (label := _label_of(db, file)) is not None:
            replace_crop(db, file, letter.crop, **_placed(db, place), **_checked(label))
        else:
            insert_letters(db, [letter])


def confirm_letter(project: Project, file: str, letter: str | None = None) -> None:
    """Accept a box as it is, or as another letter."""
    label = {} if letter is None else {"letter": letter, "labelled_by": ""}
    with project.change("Accept a letter" if letter is None else f"Label a box “{letter}”") as db:
        named = _label_of(db, file) if letter is None else letter
        update_letters(db, [file], **_checked(named or ""), **label)


def delete_box(project: Project, file: str) -> None:
    """Delete a letter. Harvesting again does not bring it back."""
    with project.change("Delete a box") as db:
        delete_letters(db, [file])


def save_line(
    project: Project, title: str, pixels: Pixels, baseline: Points, replacing: int | None = None
) -> None:
    """Draw a line along a baseline, or move the line at the place `replacing` to it."""
    with project.change("Draw a line") as db:
        lines = mending.draw_line(pixels, read_page(db, title).lines, baseline, replacing)
        update_page(db, title, lines=lines)


def delete_line(project: Project, title: str, index: int) -> None:
    """Take out a line of a page. Its letters stay until the page is cut again."""
    with project.change("Delete a line") as db:
        lines = read_page(db, title).lines
        update_page(db, title, lines=lines[:index] + lines[index + 1 :])


def save_column(project: Project, title: str, pixels: Pixels, column: Box) -> None:
    """Mark a column, and find its lines afresh."""
    with project.change("Mark a column") as db:
        page = read_page(db, title)
        lines, columns = mending.mark_column(pixels, page.lines, page.columns, column)
        update_page(db, title, lines=lines, columns=columns)


def _places(db: sqlite3.Connection, rows: str, letter: str) -> list[Place]:
    found = db.execute(
        f"SELECT page, x, y, width, height FROM {rows} AND page IS NOT NULL", {"letter": letter}
    )
    titles = dict(db.execute(f"SELECT id, title FROM ({TITLES})"))
    return [Place(titles[page], Box(*map(int, box))) for page, *box in found]


def _photograph(project: Project, title: str) -> Pixels:
    return decode_image(project.content(load_page(project, title).photograph))


def propose(
    project: Project, letter: str, titles: Sequence[str], progress: Progress = silent
) -> list[tuple[Place, Pixels]]:
    """Places on these pages that look like a letter and have no box yet, with their pictures.

    The examples are the boxes that the user drew or accepted; failing those, harvested ones.
    """
    with project.reading() as db:
        accepted = "letters WHERE letter = :letter AND status = 'accepted'"
        examples = _places(db, f"{accepted} AND reviewed", letter)
        if len(examples) < 2:
            harvested = _places(db, accepted, letter)
            examples = [place for place in harvested if place.page in titles] or harvested
        refused = _places(db, "refusals WHERE letter = :letter", letter)
        taken = _places(db, "letters WHERE (status = 'accepted' OR letter = :letter)", letter)
    read = partial(_photograph, project)
    return find_more(read, titles, examples, refused, taken, progress=progress)


def judge_proposals(
    project: Project, letter: str, accepted: Sequence[Place], refused: Sequence[Place]
) -> None:
    """Keep the accepted places as letters, and remember the refused ones for the next search."""
    crops: dict[Place, Pixels] = {}
    for title in dict.fromkeys(place.page for place in accepted):
        pixels = _photograph(project, title)
        negative = is_negative(pixels)
        crops |= {p: crop_box(pixels, p.box, negative)[0] for p in accepted if p.page == title}
    with project.change(f"Accept {len(accepted)} and refuse {len(refused)} of “{letter}”") as db:
        for place, crop in crops.items():
            name = f"{place.page}#{place.box.x},{place.box.y}"
            file = free_name(name, taken_names(db, place.page))
            insert_letters(db, [_new_letter(db, place, file, letter, crop)])
        for page, box in refused:
            sides = dict(zip(Box._fields, map(int, box), strict=True))
            insert(db, "refusals", {"page": page_row(db, page)["id"], "letter": letter, **sides})
