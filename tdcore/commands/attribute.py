"""Rank a reference's hands for each document, and name a match where there is one."""

import argparse
from functools import partial
from typing import Any

from tdcore.commands import verdicts
lazy from tdcore.analysis.paleography.attribution.answers import attribute_documents


def add_arguments(parser: argparse.ArgumentParser) -> None:
    verdicts.add_arguments(parser, "known hands")
    parser.add_argument(
        "--other-pages",
        action="store_true",
        help="test a page that is already in the reference against its book's other pages",
    )


def run(args: argparse.Namespace) -> None:
    verdicts.run(args, partial(attribute_documents, other_pages=args.other_pages), _line)


def _line(record: dict[str, Any]) -> dict[str, Any]:
    return {
        "document": record["document"],
        "letters": record["letters"],
        "match": record["match"] or "",
        "grade": record["grade"] or "",
        "nearest hands": ", ".join(record["ranking"][:3]),
        "declined": record["declined"] or "",
    }
