"""Adding real pages to a project; with --large, their letters repeated to 700,000 and 5 million."""

# ruff: noqa: S608 (the rows are multiplied by queries that are written here)

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import psutil
from skimage import io, transform

from benchmarks.measure import data_folder, print_table, timed, timed_command
from tdcore.folios.harvest import harvest_page
from tdcore.folios.io.discovery import discover_pages
from tdcore.folios.layout import Page, PageHarvest, Source
from tdcore.imaging.decode import decode_image
from tdcore.imaging.ink import SIDE
from tdcore.project import collecting, corrections, schema
from tdcore.project.documents import edit_document, list_documents
from tdcore.project.file import Project
from tdcore.project.hands import HandRange, set_hand_ranges
from tdcore.project.stored_cuts import prepare_cuts
from tdcore.project.stored_pages import list_pages, load_page

Row = tuple[str, str]
BOOK, LIBRARY = 700_000, 5_000_000


def _cost(work: Callable[[], object]) -> str:
    wall, processor = time.perf_counter(), time.process_time()
    work()
    return (
        f"{time.perf_counter() - wall:.3g} s ({time.process_time() - processor:.3g} of processor)"
    )


def _bytes_a_letter(project: Project) -> str:
    with project.reading() as db:
        (photographs,) = db.execute("SELECT sum(length(data)) FROM contents").fetchone()
    return f"{(project.path.stat().st_size - photographs) / project.letter_count():,.0f}"


def _real(folder: Path, result: PageHarvest) -> Iterator[Row]:
    run = timed_command("harvest", data_folder() / "codex", "-o", folder / "codex.tdproject")
    project = Project(folder / "codex.tdproject")
    count = project.letter_count()
    yield (
        f"`tdcore harvest`, {count:,} letters, with start-up",
        f"{count / run.seconds:,.0f} a second, in {run.megabytes:.0f} MB",
    )
    for state in ("starting its workers", "its workers running"):
        fresh = Project.create(folder / f"{state}.tdproject")
        seconds = timed(partial(collecting.add_pages, fresh, data_folder() / "codex"))[1]
        yield f"`add_pages`, {state}", f"{count / seconds:,.0f} a second"
    again = partial(collecting.add_pages, fresh, data_folder() / "codex")
    yield "The same pages again, all saved already", _cost(again)
    yield "Bytes a letter, beyond the photographs", _bytes_a_letter(project)
    start = time.process_time()
    collecting.replace_cuts(project, {list_pages(project).index[3]: result.cuts}, "Cut again")
    ours, start = time.process_time() - start, time.process_time()
    for number, cut in enumerate(result.cuts):
        io.imsave(folder / f"{number}.png", cut.crop, check_contrast=False)
        transform.resize(cut.crop, (SIDE, SIDE))
    ratio = (time.process_time() - start) / ours
    yield (
        "Normalising and saving cuts",
        f"{len(result.cuts) / ours:,.0f} a processor-second, {ratio:.1f} times scikit-image",
    )


def _add_book(project: Project, result: PageHarvest, peaks: list[int]) -> None:
    """Add one page over and over, as other photographs. It is cut once, and saved each time."""
    prepared, data = (replace(result, cuts=()), prepare_cuts(result.cuts)), result.page.read_image()

    def harvested(pages: Sequence[Page], *_: object) -> Iterator[tuple[Page, Any]]:
        for page in pages:
            peaks.append(psutil.Process().memory_info().rss)
            yield page, prepared

    pages = [
        Page(f"{n}r.jpg", "Book", partial(data.__add__, bytes(n)), source=Source(canvas=str(n)))
        for n in range(-(-BOOK // len(prepared[1])))
    ]
    with patch.object(collecting, "harvest_each", harvested):
        collecting.add_pages(project, pages)


def _multiply(project: Project) -> None:
    """Copy the book as further documents, without their photographs."""
    step = 10**7
    for copy in range(1, -(-LIBRARY // project.letter_count())):
        numbers = {c: f"{c} + {copy * step}" for c in ("id", "document", "page", "picture")}
        with project.writing() as db:
            schema.keep_tallies(db)
            for table, unique in (
                *(("documents", "name"), ("pages", "photograph"), ("letters", "file")),
                *(("lines", ""), ("pictures", "")),
            ):
                changed = numbers | {unique: f"'{copy} ' || {unique}"}
                columns = ", ".join(changed.get(c, c) for c in schema.expected_layout()[table])
                db.execute(f"INSERT INTO {table} SELECT {columns} FROM {table} WHERE id < {step}")


def _uses(path: Path) -> Iterator[Row]:
    title = "Book/250r.jpg"

    def folio(with_photograph: bool) -> None:
        project = Project(path)
        list_pages(project), list_documents(project), project.letters(title)
        page = load_page(project, title)
        if with_photograph:
            decode_image(project.content(page.photograph))

    def correct() -> None:
        corrections.relabel(Project(path), {file: f"x{time.time_ns()}"})
        folio(with_photograph=False)

    yield "Opening the project and a folio", _cost(partial(folio, with_photograph=True))
    project = Project(path)
    file = project.letters(title)["file"].iat[0]
    yield "A correction, and reading the folio again", _cost(correct)
    yield (
        "Dating the book",
        _cost(partial(edit_document, project, "Book", date=str(project.letter_count() // 5000))),
    )
    ranges = [HandRange(f"Hand {time.time_ns()}", "22r.jpg", "280r.jpg", 5)]
    yield "Replacing its ranges of hands", _cost(partial(set_hand_ranges, project, "Book", ranges))
    yield "One page as a corpus", _cost(partial(project.corpus, pages=[title]))
    yield "An even sample of 50,000 letters", _cost(partial(project.corpus, True, most=50_000))


def _book(folder: Path, result: PageHarvest) -> Iterator[Row]:
    project, peaks = Project.create(folder / "book.tdproject"), list[int]()
    yield (
        "Saving",
        f"{_cost(partial(_add_book, project, result, peaks))}, in {max(peaks) / 1e6:.0f} MB",
    )
    yield "Letters; bytes a letter", f"{project.letter_count():,}; {_bytes_a_letter(project)}"
    size, copy = project.path.stat().st_size / 1e9, folder / "elsewhere.tdproject"
    yield (
        f"Writing the download, {size:.1f} GB",
        _cost(partial(project.copy_to, folder / "download")),
    )
    yield (
        "Checking and opening it elsewhere",
        _cost(partial(Project.from_file, folder / "download", copy)),
    )
    elsewhere = Project(copy)
    yield "Undoing the addition", _cost(elsewhere.undo)
    yield "Redoing it", _cost(elsewhere.redo)
    yield from _uses(copy)


def main() -> None:
    """Print the tables. --large needs 15 GB of disk."""
    result, header = (
        harvest_page(discover_pages(data_folder() / "codex").pages[3]),
        ("What", "Measured"),
    )
    with TemporaryDirectory() as name:
        folder = Path(name)
        if "--large" not in sys.argv:
            print_table(header, _real(folder, result), "Twelve pages of VLO 41")
            return
        print_table(header, _book(folder, result), "A book")
        _multiply(project := Project(folder / "book.tdproject"))
        print_table(header, _uses(project.path), f"{project.letter_count():,} letters")


if __name__ == "__main__":
    main()
