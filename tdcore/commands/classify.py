"""Name the letters of a corpus with a trained model, as CSV."""

import argparse
from pathlib import Path

from tdcore.commands.console import progress_bar, report_skipped, warn
from tdcore.errors import InputError
from tdcore.limits import MAX_FILE_BYTES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file from `tdcore train`")
    parser.add_argument("corpus", metavar="CORPUS", help="letters, with or without labels")


def run(args: argparse.Namespace) -> None:
    from tdcore.analysis.recogniser import Recogniser
    from tdcore.corpus.io.tables import csv_text
    from tdcore.corpus.sources import open_corpus
    from tdcore.progress import part

    if args.model.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{args.model} is past the limit of {MAX_FILE_BYTES:,} bytes.")
    try:
        recogniser = Recogniser.from_bytes(args.model.read_bytes())
    except InputError as error:
        raise InputError(f"{args.model}: {error}") from error
    if recogniser.simulated:
        warn("Note: this model was trained on simulated letters.")
    with progress_bar() as progress:
        corpus = open_corpus(args.corpus, part(progress, 0, 0.5))
        report_skipped(corpus)
        answers = recogniser.read(corpus, part(progress, 0.5, 1))
    answers["rejected"] = answers["rejected"].map({True: "true", False: "false"})
    if (corpus.labels != "").any():
        answers["letter"] = corpus.labels
    print(csv_text(answers), end="")
