"""What a user does on a folio. Each function is one change to the project, and can be undone."""

# ruff: noqa: S608 (names in queries are written here; values are always bound)

import sqlite3
from collections.abc import Sequence
from functools import partial
from typing import Any

from tdcore.arrays import Pixels
from tdcore.folios.cutting.crops import crop_box, on_page
from tdcore.folios.layout import Box, Points
from tdcore.folios.lines import mending
from tdcore.folios.lines.writing import is_negative
from tdcore.folios.spotting.search import Place, find_more
from tdcore.imaging.decode import decode_image
from tdcore.progress import Progress, silent
from tdcore.project.file import Project
from tdcore.project.letters import (
    NewLetter,
    delete_letters,
    insert_letters,
    replace_crop,
    update_letters,
)
from tdcore.project.stored_cuts import free_name
from tdcore.project.stored_pages import load_page, page_description, read_page, update_page

_CONFIRMED: dict[str, Any] = {"status": "accepted", "reviewed": True, "doubt": ""}


def _new_letter(
    db: sqlite3.Connection, place: Place, file: str, letter: str, crops: tuple[Pixels, Pixels]
) -> NewLetter:
    fields = {"file": file, "letter": letter, "page": place.page, "confidence": 1.0, **_CONFIRMED}
    return NewLetter({**page_description(db, place.page), **place.box._asdict(), **fields}, *crops)


def save_box(project: Project, title: str, pixels: Pixels, file: str, box: Box) -> None:
    """Move the letter `file` to a box on its page, or start a new letter of that name there."""
    box = on_page(box, pixels.shape)
    crops = crop_box(pixels, box, is_negative(pixels))
    with project.change("Draw a box") as db:
        read_page(db, title)
        if db.execute("SELECT 1 FROM letters WHERE file = ?", (file,)).fetchone():
            replace_crop(
                db, file, crops[0], crops[1], **box._asdict(), confidence=1.0, **_CONFIRMED
            )
        else:
            insert_letters(db, [_new_letter(db, Place(title, box), file, "", crops)])


def confirm_letter(project: Project, file: str, letter: str | None = None) -> None:
    """Accept a box as it is, or as another letter."""
    label = {} if letter is None else {"letter": letter, "labelled_by": ""}
    with project.change("Accept a letter" if letter is None else f"Label a box “{letter}”") as db:
        update_letters(db, [file], **_CONFIRMED, **label)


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
        f"SELECT page, x, y, width, height FROM {rows} "
        "AND x IS NOT NULL AND page IN (SELECT title FROM pages)",
        {"letter": letter},
    )
    return [Place(page, Box(*map(int, box))) for page, *box in found]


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
    crops: dict[Place, tuple[Pixels, Pixels]] = {}
    for title in dict.fromkeys(place.page for place in accepted):
        pixels = _photograph(project, title)
        negative = is_negative(pixels)
        crops |= {p: crop_box(pixels, p.box, negative) for p in accepted if p.page == title}
    with project.change(f"Accept {len(accepted)} and refuse {len(refused)} of “{letter}”") as db:
        taken = {file for (file,) in db.execute("SELECT file FROM letters")}
        for place, pictures in crops.items():
            file = free_name(f"{place.page}#{place.box.x},{place.box.y}", taken)
            insert_letters(db, [_new_letter(db, place, file, letter, pictures)])
        db.executemany(
            "INSERT INTO refusals VALUES (?, ?, ?, ?, ?, ?)",
            [(place.page, letter, *place.box) for place in refused],
        )
