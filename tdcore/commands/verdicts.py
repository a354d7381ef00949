"""What `tdcore date` and `tdcore attribute` share: their arguments, inputs and outputs."""

import argparse
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

lazy import pandas as pd

from tdcore.commands.console import print_json, print_table, progress_bar, report_skipped, warn
from tdcore.commands.table_options import add_encoding_option
from tdcore.errors import InputError
from tdcore.progress import Progress, part
lazy from tdcore.analysis.paleography.dating import DateAnswer
lazy from tdcore.analysis.paleography.dating.regions import regions_held_out
lazy from tdcore.analysis.paleography.queries import only_documents
lazy from tdcore.analysis.paleography.trust import trust_in
lazy from tdcore.corpus.datasets.library import with_library
lazy from tdcore.corpus.letters import Corpus
lazy from tdcore.corpus.sources import open_corpus
lazy from tdcore.figures.paleography.report import report_html


def add_arguments(parser: argparse.ArgumentParser, reference: str) -> None:
    """The arguments of both commands. `reference` says what the reference must hold."""
    parser.add_argument("reference", metavar="REFERENCE", help=f"a corpus of {reference}")
    parser.add_argument("query", metavar="QUERY", help="a corpus of one or more documents")
    parser.add_argument("--json", action="store_true", help="print JSON, with the evidence")
    parser.add_argument(
        "--document", action="append", metavar="NAME", help="ask only about this one (repeatable)"
    )
    parser.add_argument(
        "--leave-out",
        action="append",
        default=[],
        metavar="LETTER",
        help="do without this letter of the query (repeatable)",
    )
    parser.add_argument(
        "--add", metavar="CORPUS", help="with the reference latin: your own manuscripts, beside it"
    )
    add_encoding_option(parser)
    parser.add_argument("--report", type=Path, metavar="FILE", help="write a printable HTML report")


def check_report_path(path: Path | None) -> None:
    """Refuse a report that could not be written, before the work is done."""
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise InputError("The report is a web page: end its name with .html.")
    if path and not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write the report in.")


def run(
    args: argparse.Namespace,
    judge: Callable[..., Iterable[Any]],
    line: Callable[[dict[str, Any]], dict[str, Any]],
) -> None:
    """Open both corpora, `judge` the query's documents, and print each answer's `line`."""
    check_report_path(args.report)
    leave_out = [unicodedata.normalize("NFC", letter) for letter in args.leave_out]
    with progress_bar() as progress:
        reference, query = _open_corpora(args, part(progress, 0, 0.4))
        if args.document:
            query = only_documents(query, args.document)
        if unknown := sorted(set(leave_out) - {*reference.labels, *query.labels}):
            raise InputError(f"There is no letter “{unknown[0]}” to leave out. Give one at a time.")
        records, answers, summary = [], [], ""
        for answer in judge(reference, query, leave_out, part(progress, 0.4, 1)):
            records.append(answer.record())
            summary = summary or trust_in(answer).summary
            if args.report:
                answers.append(answer)
    print_records(records, args.json, line, summary)
    if args.report:
        _write_report(args.report, answers, reference, leave_out)


def print_records(
    records: list[dict[str, Any]],
    as_json: bool,
    line: Callable[[dict[str, Any]], dict[str, Any]],
    summary: str,
) -> None:
    """Print the answers as JSON, or as a table with their notes on standard error."""
    records = sorted(records, key=lambda record: record["document"])
    if as_json:
        print_json(records)
    else:
        print_table(pd.DataFrame(map(line, records), dtype=object))
        for record in records:
            for words in filter(None, (record["advice"], *record["notes"])):
                warn(f"{record['document']}: {words}")
        warn(summary)


def _open_corpora(args: argparse.Namespace, progress: Progress) -> tuple[Corpus, Corpus]:
    if args.add and args.reference != "latin":
        raise InputError("--add puts your manuscripts beside the Latin library: name it, as latin.")
    names = list(
        dict.fromkeys(name for name in (args.reference, args.add, args.query) if name is not None)
    )
    corpora = {}
    for place, name in enumerate(names):
        share = part(progress, place / len(names), (place + 1) / len(names))
        corpora[name] = open_corpus(name, share, encoding=args.encoding)
        report_skipped(corpora[name])
    reference = with_library(corpora[args.add]) if args.add else corpora[args.reference]
    return reference, corpora[args.query]


def _write_report(path: Path, answers: Sequence[Any], reference: Corpus, left: list[str]) -> None:
    with progress_bar() as progress:
        dated = isinstance(answers[0], DateAnswer)
        by_region = regions_held_out(reference, part(progress, 0, 0.5)) if dated else None
        html = report_html(answers, left, by_region, part(progress, 0.5, 1))
    path.write_text(html, encoding="utf-8")
