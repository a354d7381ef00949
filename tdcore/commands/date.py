"""Date documents against a reference of dated ones, with an 80% interval."""

import argparse
from typing import Any

from tdcore.commands import verdicts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    verdicts.add_arguments(parser, "dated documents")


def run(args: argparse.Namespace) -> None:
    from tdcore.analysis.paleography.dating.answers import date_documents

    verdicts.run(args, date_documents, _line)


def _line(record: dict[str, Any]) -> dict[str, Any]:
    columns = ("document", "letters", "year", "low", "high", "declined")
    return {name: "" if record[name] is None else record[name] for name in columns}
