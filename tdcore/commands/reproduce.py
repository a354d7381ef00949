"""Run the experiments of the two papers, and print their tables beside ours."""

import argparse
import textwrap
from typing import Any

from tdcore.commands.console import print_json, print_table, progress_bar
lazy from tdcore.analysis.papers.reproduction import PAPERS, reproduce
lazy from tdcore.analysis.papers.results import Experiment, Paper, Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--paper", choices=("td-neuron", "covariances"), help="only this paper")
    parser.add_argument("--quick", action="store_true", help="leave out the slowest rows")
    parser.add_argument("--json", action="store_true", help="print JSON")


def _say(text: str) -> None:
    print(textwrap.fill(text, 100), end="\n\n")


def _print(paper: Paper, experiment: Experiment, result: Result) -> None:
    if experiment is paper.experiments[0]:
        _say(paper.citation)
        _say(paper.differences)
    _say(f"{experiment.title} (per cent wrong). {experiment.note}")
    print_table(result.table())
    for title, table in result.details.items():
        print(f"\n{title}:")
        print_table(table)
    for title, outcome in result.outcomes.items():
        print(f"\n{title}:")
        print_table(outcome.table().reset_index())
    print()
    for claim in result.claims:
        _say(f"{claim.verdict}: {claim.statement} {claim.evidence}")


def _record(paper: Paper, experiment: Experiment, result: Result) -> dict[str, Any]:
    return {
        "paper": paper.title,
        "data": paper.differences,
        "table": experiment.title,
        "note": experiment.note,
        "rows": result.table().to_dict("records"),
        "claims": [{**vars(claim), "verdict": claim.verdict} for claim in result.claims],
        "details": {title: table.to_dict("records") for title, table in result.details.items()},
        "confusion": {title: outcome.confusion() for title, outcome in result.outcomes.items()},
    }


def run(args: argparse.Namespace) -> None:
    papers = [PAPERS[args.paper]] if args.paper else list(PAPERS.values())
    with progress_bar() as progress:
        tables = list(reproduce(papers, args.quick, progress))
    if args.json:
        print_json([_record(*table) for table in tables])
        return
    for table in tables:
        _print(*table)
