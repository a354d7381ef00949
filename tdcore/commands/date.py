"""Date documents against a reference of dated ones, with an 80% interval."""

import argparse
from functools import partial
from typing import Any

from tdcore.commands import verdicts
lazy from tdcore.analysis.paleography.attribution.parts import query_parts
lazy from tdcore.analysis.paleography.dating import date_documents


def add_arguments(parser: argparse.ArgumentParser) -> None:
    verdicts.add_arguments(parser, "dated documents, or latin or greek")
    parser.add_argument(
        "--confirm",
        action="append",
        default=[],
        metavar="NAME",
        help="use this reference document, though its date looks like a slip (repeatable)",
    )


def run(args: argparse.Namespace) -> None:
    judge = partial(date_documents, confirmed=args.confirm, split=query_parts)
    verdicts.run(args, judge, table_line)


def table_line(record: dict[str, Any]) -> dict[str, Any]:
    """An answer's row in the printed table."""
    line = {name: record[name] for name in ("document", "letters", "year", "low", "high", "open")}
    line |= {"judged within": "{} to {}".format(*record["span"]), "declined": record["declined"]}
    return {name: "" if value is None else value for name, value in line.items()}
