"""Cut the letters of transcribed pages into a corpus.

Each photograph needs an ALTO, PAGE or plain text file. A folder of pages is a document, and a table
beside the folders gives hands and dates. Harvesting into the same folder keeps your corrections.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from tdcore.commands.console import print_table, progress_bar, warn
from tdcore.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's arguments."""
    parser.add_argument(
        "pages", metavar="PAGES", nargs="+", type=Path, help="images, XML files, folders or zips"
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FOLDER",
        type=Path,
        required=True,
        help="where to write the crops and letters.csv",
    )


def run(args: argparse.Namespace) -> None:
    """Harvest the pages, and print what came of each document."""
    import pandas as pd

    from tdcore.corpus.io.describing import TABLE
    from tdcore.folios.harvest import harvest
    from tdcore.folios.io.discovery import discover_pages
    from tdcore.folios.io.harvest_folder import open_harvest_folder

    found = discover_pages(args.pages)
    for skipped in found.skipped:
        warn(f"Skipped {skipped.file}: {skipped.reason}")
    if not found.pages:
        raise InputError("No photograph of a page was found.")
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with open_harvest_folder(args.output) as folder, progress_bar() as progress:
        for result in harvest(found.pages, progress):
            for skipped in result.skipped:
                warn(f"Skipped {skipped.file}: {skipped.reason}")
            if result.cuts:
                rows = folder.add(result.page, result.cuts, found.described[result.page.title])
                doubtful = sum(row.get("status") == "doubtful" for row in rows)
                counts[result.page.document].update(pages=1, letters=len(rows), doubtful=doubtful)
    if not counts:
        raise InputError("No page could be harvested.")
    summary = [{"document": name, **found.documents[name], **counts[name]} for name in counts]
    columns = ["document", "hand", "date", "pages", "letters", "doubtful"]
    print_table(pd.DataFrame(summary, columns=columns).dropna(axis="columns", how="all").fillna(""))
    kept = f", keeping {folder.corrections:,} of your corrections" if folder.corrections else ""
    warn(f"Wrote {args.output / TABLE}{kept}.")
