"""Find how many scribes wrote a book, and where each begins."""

import argparse
from pathlib import Path

from tdcore.commands.console import print_json, print_table, progress_bar, warn
from tdcore.commands.pages import add_page_arguments, given_pages, given_project
from tdcore.errors import InputError
lazy from tdcore.analysis.paleography.codex.book import Book
lazy from tdcore.analysis.paleography.codex.corrections import read_known_pages, with_known_pages
lazy from tdcore.analysis.paleography.codex.division import divide
lazy from tdcore.analysis.paleography.codex.reading import in_book_order, read_book
lazy from tdcore.analysis.paleography.codex.stored import known_hands, project_book
lazy from tdcore.arrays import Labels
lazy from tdcore.commands.verdicts import check_report_path
lazy from tdcore.figures.codex.captions import summary
lazy from tdcore.figures.codex.report import codex_report
lazy from tdcore.project.file import Project
lazy from tdcore.project.stored_pages import list_pages


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_page_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, with every line")
    parser.add_argument("--hands", type=int, metavar="N", help="fix the number of hands")
    parser.add_argument(
        "--known",
        type=Path,
        metavar="TABLE",
        help="some pages' hands, in the columns file and hand",
    )
    parser.add_argument(
        "--no-reader",
        action="store_true",
        help="read no letters: use the book's own recurring shapes, as for an unknown script",
    )
    parser.add_argument(
        "--layer",
        choices=("main", "gloss", "heading"),
        default="main",
        help="the part of the page to divide (default: the main text)",
    )
    parser.add_argument("--document", metavar="NAME", help="the book, in a project of several")
    parser.add_argument("--report", type=Path, metavar="FILE", help="write a printable HTML report")


def run(args: argparse.Namespace) -> None:
    if args.hands is not None and args.hands < 1:
        raise InputError("--hands must be 1 or more.")
    check_report_path(args.report)
    project = given_project(args)
    book, known = _stored_book(args, project) if project else _cut_book(args)
    for folio in book.folios:
        if folio.note:
            warn(f"No hand for {folio.name}: {folio.note}")
    division = divide(book, known, args.hands)
    if args.json:
        print_json(division.record())
    else:
        print_table(division.ranges())
        warn(f"{division.headline}. {summary(division)}")
    if args.report:
        with progress_bar() as progress:
            html = codex_report(division, progress)
        args.report.write_text(html, encoding="utf-8")


def _cut_book(args: argparse.Namespace) -> tuple[Book, Labels]:
    pages = in_book_order(given_pages(args).pages)
    if args.document:
        pages = [page for page in pages if page.document == args.document]
        if not pages:
            raise InputError(f"There is no document “{args.document}” among these pages.")
    hands = read_known_pages(args.known, [page.title for page in pages]) if args.known else {}
    with progress_bar() as progress:
        book = read_book(pages, not args.no_reader, args.layer, progress)
    return book, with_known_pages(book, hands)


def _stored_book(args: argparse.Namespace, path: Path) -> tuple[Book, Labels]:
    if args.folios or args.sample:
        raise InputError("A project's book is divided whole: leave out --folios and --sample.")
    project = Project(path)
    pages = list_pages(project)
    names = pages["document"].unique().tolist()
    if not names:
        raise InputError(f"{path.name} holds no photographs of pages.")
    document = args.document or names[0]
    if document not in names or (len(names) > 1 and not args.document):
        raise InputError(f"Choose a book of {path.name} with --document: {', '.join(names[:20])}.")
    titles = pages.index[pages["document"] == document].tolist()
    hands = read_known_pages(args.known, titles) if args.known else {}
    with progress_bar() as progress:
        book = project_book(project, document, not args.no_reader, args.layer, progress)
    return book, with_known_pages(book, hands, known_hands(project, book))
