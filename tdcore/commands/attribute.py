"""Rank a reference's hands for each document, and name a match where there is one."""

import argparse
from typing import Any

from tdcore.commands import verdicts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    verdicts.add_arguments(parser, "known hands")


def run(args: argparse.Namespace) -> None:
    from tdcore.analysis.paleography.attribution.answers import attribute_documents

    verdicts.run(args, attribute_documents, _line)


def _line(record: dict[str, Any]) -> dict[str, Any]:
    return {
        "document": record["document"],
        "letters": record["letters"],
        "match": record["match"] or "",
        "nearest hands": ", ".join(record["ranking"][:3]),
        "declined": record["declined"] or "",
    }
