"""Date photographs of Latin-script writing against the built-in library.

Nothing else is needed. A folder of pages is one document, and so is a PDF or a library's link.
"""

import argparse
from pathlib import Path
from typing import Any

from tdcore.commands.console import progress_bar, warn
from tdcore.commands.date import table_line
from tdcore.commands.pages import add_page_arguments, given_pages, given_project
from tdcore.commands.verdicts import check_report_path, print_records
lazy from tdcore.analysis.paleography.identification import identify
lazy from tdcore.analysis.paleography.trust import trust_in
lazy from tdcore.figures.paleography.identification import identification_report
lazy from tdcore.project.file import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_page_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, with the evidence")
    parser.add_argument("--report", type=Path, metavar="FILE", help="write a printable HTML report")


def run(args: argparse.Namespace) -> None:
    check_report_path(args.report)
    path = given_project(args)
    project = Project(path) if path else None
    with progress_bar() as progress:
        documents = identify(given_pages(args, project).pages, progress, project)
    for found in documents:
        for skipped in found.letters.skipped:
            warn(f"Skipped {skipped.file}: {skipped.reason}")
    records = [found.answer.record() for found in documents]
    print_records(records, args.json, _line, trust_in(documents[0].answer).summary)
    if args.report:
        args.report.write_text(identification_report(documents), encoding="utf-8")


def _line(record: dict[str, Any]) -> dict[str, Any]:
    return table_line(record) | {"nearest": "".join(record["nearest"][:1])}
