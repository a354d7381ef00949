"""Date documents against a reference of dated ones, with an 80% interval."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tdcore.commands import verdicts

if TYPE_CHECKING:
    import pandas as pd

    from tdcore.analysis.paleography.dating import DateAnswer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    verdicts.add_arguments(parser, "dated documents")


def run(args: argparse.Namespace) -> None:
    from tdcore.analysis.paleography.dating import date_documents

    verdicts.run(args, date_documents, _table)


def _table(answers: Sequence[DateAnswer]) -> pd.DataFrame:
    import pandas as pd

    columns = ["document", "letters", "year", "low", "high", "declined"]
    table = pd.DataFrame([answer.record() for answer in answers], columns=columns, dtype=object)
    return table.where(table.notna(), "")
