"""List the letters of a corpus as they are read, and each file that is skipped."""

from argparse import ArgumentParser, Namespace

from tdcore.commands.console import (
    add_selection,
    print_json,
    print_table,
    progress_bar,
    report_skipped,
)
from tdcore.commands.table_options import add_encoding_option
lazy from tdcore.corpus.dates import describe_years
lazy from tdcore.corpus.sources import accepted, left_out, read_source, require_letters

_LEFT_OUT = {
    "doubtful": "It is doubtful, and waits for review.",
    "excluded": "It has been excluded.",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "corpus", metavar="CORPUS", help="a data set's name, a project file, a folder or a zip"
    )
    add_selection(parser)
    add_encoding_option(parser)
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def run(args: Namespace) -> None:
    with progress_bar() as progress:
        everything = read_source(args.corpus, progress, args.documents, args.encoding)
    corpus = accepted(everything, args.layers)
    if not (len(everything) or everything.skipped):
        require_letters(corpus, args.corpus)
    table = corpus.table
    years = list(zip(table["date_from"], table["date_to"], strict=True))
    if args.json:
        dated = table[["date_from", "date_to"]].notna().all(axis=1)
        letters = table[["file", "letter", "document"]].to_dict("records")
        for letter, ends, known in zip(letters, years, dated, strict=True):
            letter["letter"], letter["document"] = (
                letter["letter"] or None,
                letter["document"] or None,
            )
            letter["date"] = [int(year) for year in ends] if known else None
        skipped = [{"file": each.file, "reason": each.reason} for each in corpus.skipped]
        reasons = zip(everything.table["file"], left_out(everything, args.layers), strict=True)
        skipped += [
            {"file": file, "reason": _LEFT_OUT.get(reason, f"It is in the {reason} layer.")}
            for file, reason in reasons
            if reason
        ]
        print_json({"letters": letters, "skipped": skipped})
    elif len(corpus):
        shown = table[["file", "letter", "document", "hand", "date"]]
        print_table(shown.assign(years=[describe_years(*ends) for ends in years]))
    require_letters(corpus, args.corpus)
    report_skipped(corpus)
