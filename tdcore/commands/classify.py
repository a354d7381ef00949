"""Name the letters of a corpus with a trained model, as CSV."""

import argparse
from pathlib import Path

from tdcore.commands.console import progress_bar, warn
from tdcore.commands.model_options import add_corpus_options, chosen_corpus
from tdcore.errors import InputError
from tdcore.limits import MAX_FILE_BYTES
lazy from tdcore.analysis.recogniser import Recogniser
lazy from tdcore.corpus.io.tables import csv_text
lazy from tdcore.progress import part


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file from `tdcore train`")
    add_corpus_options(parser)


def run(args: argparse.Namespace) -> None:
    if args.model.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{args.model} is past the limit of {MAX_FILE_BYTES:,} bytes.")
    try:
        recogniser = Recogniser.from_bytes(args.model.read_bytes())
    except InputError as error:
        raise InputError(f"{args.model}: {error}") from error
    if recogniser.simulated:
        warn("Note: this model was trained on simulated letters.")
    with progress_bar() as progress:
        corpus = chosen_corpus(args, part(progress, 0, 0.5))
        answers = recogniser.read(corpus, part(progress, 0.5, 1))
    answers["rejected"] = answers["rejected"].map({True: "true", False: "false"})
    if (corpus.labels != "").any():
        answers["letter"] = corpus.labels
    print(csv_text(answers), end="")
