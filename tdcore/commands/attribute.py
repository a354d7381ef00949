"""Rank a reference's hands for each document, and name a match where there is one."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tdcore.commands import verdicts

if TYPE_CHECKING:
    import pandas as pd

    from tdcore.analysis.paleography.attribution import HandAnswer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    verdicts.add_arguments(parser, "known hands")


def run(args: argparse.Namespace) -> None:
    from tdcore.analysis.paleography.attribution import attribute_documents

    verdicts.run(args, attribute_documents, _table)


def _table(answers: Sequence[HandAnswer]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(
        {
            "document": answer.query.name,
            "letters": answer.letters,
            "match": answer.match or "",
            "nearest hands": ", ".join(answer.ranking["hand"][:3]),
            "declined": answer.declined or "",
        }
        for answer in answers
    )
