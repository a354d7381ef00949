"""Cut the letters of pages into a folder of crops, or into a project.

A photograph may have an ALTO, PAGE or plain text file. A folder of pages is a document, and a table
beside the folders gives hands and dates. Harvesting to the same place again keeps your corrections,
and goes on from where a broken run stopped.
"""

import argparse
from pathlib import Path

lazy import pandas as pd

from tdcore.commands.console import print_table, progress_bar, warn, warn_skipped
from tdcore.commands.pages import add_page_arguments, given_pages, given_project
from tdcore.errors import InputError
lazy from tdcore.corpus.io.describing import TABLE
lazy from tdcore.folios.io.discovery import Discovery
lazy from tdcore.folios.io.harvest_folder import harvest_folder
lazy from tdcore.project.collecting import add_pages
lazy from tdcore.project.documents import list_documents
lazy from tdcore.project.export import export_folder
lazy from tdcore.project.file import SUFFIX, Project, opened_or_new


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's arguments."""
    add_page_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        metavar="FOLDER",
        type=Path,
        required=True,
        help="where to write the crops and letters.csv; or a project, NAME.tdproject",
    )


def _into_folder(found: Discovery, folder: Path) -> tuple[pd.DataFrame, str]:
    with progress_bar() as progress:
        written = harvest_folder(found, folder, progress, warn_skipped)
    if not written.counts:
        raise InputError("No page could be harvested.")
    rows = [{"document": n, **found.documents.get(n, {}), **c} for n, c in written.counts.items()]
    kept = f", keeping {written.corrections:,} of your corrections" if written.corrections else ""
    return pd.DataFrame(rows), f"Wrote {folder / TABLE}{kept}."


def _into_project(found: Discovery, path: Path) -> tuple[pd.DataFrame, str]:
    with opened_or_new(path) as project, progress_bar() as progress:
        collected = add_pages(project, found, progress)
    for skipped in collected.skipped[len(found.skipped) :]:
        warn_skipped(skipped)
    present = f" Pages that it had already: {collected.present:,}." if collected.present else ""
    return list_documents(project), f"Added {collected.letters:,} letters to {path}.{present}"


def run(args: argparse.Namespace) -> None:
    """Harvest the pages, and print what came of each document."""
    output = args.output.expanduser()
    to_project = output.suffix.lower() == SUFFIX
    if source := given_project(args):
        if to_project:
            raise InputError(f"{source.name} is a project already. Give a folder for its letters.")
        with progress_bar() as progress:
            export_folder(Project(source), output, progress)
        warn(f"Wrote the letters of {source.name} to {output}.")
        return
    table, words = (_into_project if to_project else _into_folder)(given_pages(args), output)
    table = table.filter(["document", "hand", "date", "pages", "letters", "doubtful"]).fillna("")
    print_table(table.loc[:, (table != "").any()])
    warn(words)
