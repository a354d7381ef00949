"""Train a model on a corpus and write it to a file."""

import argparse
from pathlib import Path

from tdcore.commands.console import progress_bar, warn
from tdcore.commands.model_options import add_model_options, chosen_classifier, chosen_corpus
from tdcore.errors import InputError
lazy from tdcore.analysis.recogniser import train_recogniser
lazy from tdcore.models.serialization import is_model_file
lazy from tdcore.progress import part


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="MODEL", help="the file to write"
    )


def run(args: argparse.Namespace) -> None:
    output: Path = args.output
    if output.is_dir() or (output.exists() and output.stat().st_size and not is_model_file(output)):
        raise InputError(f"{output} exists and is not a model file. Choose another name.")
    classifier = chosen_classifier(args)
    output.parent.mkdir(parents=True, exist_ok=True)
    with progress_bar() as progress:
        corpus = chosen_corpus(args, part(progress, 0, 0.2))
        # A data set's own test letters stay unseen, so that `classify` can be scored on them.
        learnt = corpus.take(corpus.column("part") != "test")
        recogniser = train_recogniser(learnt, classifier, part(progress, 0.2, 1))
    # An earlier model of this name survives a failure to write the new one.
    draft = output.with_name(f"{output.name}.partial")
    try:
        draft.write_bytes(recogniser.to_bytes())
        draft.replace(output)
    finally:
        draft.unlink(missing_ok=True)

    if reason := getattr(recogniser.classifier, "stop_reason_", ""):
        warn(reason)
    letters = f"{len(learnt.labelled()):,} {'simulated ' if corpus.simulated else ''}letters"
    print(f"Wrote {output}: {len(recogniser.classifier.classes_)} classes, from {letters}.")
