"""The PAGES argument of the commands that take photographs."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tdcore.commands.console import warn
from tdcore.errors import InputError
lazy from tdcore.folios.io.choosing import choose_pages
lazy from tdcore.folios.io.discovery import Discovery
lazy from tdcore.folios.io.sources import find_pages, is_link
lazy from tdcore.project.file import Project, is_project
lazy from tdcore.project.stored_pages import project_pages


def add_page_arguments(parser: ArgumentParser) -> None:
    """PAGES, and the options that choose among them."""
    parser.add_argument(
        "pages",
        metavar="PAGES",
        nargs="+",
        help="images, folders, zips, PDFs, a project, or a IIIF manifest's address or file",
    )
    parser.add_argument(
        "--folios", default="", metavar="LIST", help="only these of each book, as in 2r,10r-12v"
    )
    parser.add_argument(
        "--sample", type=int, metavar="N", help="only N pages of each book, evenly spread"
    )


def given_project(args: Namespace) -> Path | None:
    """The project that PAGES names, if it names one."""
    paths = [Path(each).expanduser() for each in args.pages if not is_link(each)]
    project = next(filter(is_project, paths), None)
    if project and len(args.pages) > 1:
        raise InputError(f"Give the project {project.name} alone, or add the other pages to it.")
    return project


def given_pages(args: Namespace, project: Project | None = None) -> Discovery:
    """The chosen pages, not yet read. What cannot be used is named on standard error."""
    if project:
        found = Discovery(tuple(project_pages(project)), {}, {}, ())
    else:
        found = find_pages(args.pages)
    for skipped in found.skipped:
        warn(f"Skipped {skipped.file}: {skipped.reason}")
    if not found.pages:
        raise InputError("No photograph of a page was found.")
    return choose_pages(found, args.folios, args.sample)
