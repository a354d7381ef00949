"""The options with which `train`, `classify` and `evaluate` choose letters and a classifier."""

import argparse

from tdcore.commands.console import add_selection, report_skipped
from tdcore.commands.table_options import add_encoding_option
from tdcore.models.catalogue import MODELS
lazy from tdcore.corpus.letters import Corpus
lazy from tdcore.corpus.sources import open_corpus
lazy from tdcore.errors import InputError
lazy from tdcore.models.base import DistanceClassifier
lazy from tdcore.models.settings import build_classifier
lazy from tdcore.progress import Progress


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    """Add the corpus, and how it is read."""
    parser.add_argument("corpus", metavar="CORPUS", help="a data set, project, folder or zip")
    add_selection(parser)
    add_encoding_option(parser)


def chosen_corpus(args: argparse.Namespace, progress: Progress) -> Corpus:
    """The letters that the options describe. What was skipped is reported."""
    corpus = open_corpus(
        args.corpus, progress, layers=args.layers, documents=args.documents, encoding=args.encoding
    )
    report_skipped(corpus)
    return corpus


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """Add the corpus, the model's name and its settings."""
    add_corpus_options(parser)
    parser.add_argument(
        "--model",
        choices=MODELS,
        default="td-neuron",
        metavar="NAME",
        help=f"{', '.join(MODELS)} (default: td-neuron)",
    )
    parser.add_argument("--features", choices=("strokes", "pixels"), help="default: strokes")
    parser.add_argument("--tangents", type=int, metavar="K", help="default: the model's own choice")
    parser.add_argument("--objective", choices=("competitive", "paper"), help="for the TD-neuron")
    parser.add_argument("--neurons", type=int, metavar="N", help="TD-neurons a class (default: 1)")
    parser.add_argument("--sides", type=int, choices=(1, 2), help="of the tangent distance")
    parser.add_argument("--seed", type=int, default=0, help="for all that is random (default: 0)")


def chosen_classifier(args: argparse.Namespace) -> DistanceClassifier:
    """The unfitted classifier that the options describe."""
    if not 0 <= args.seed < 2**32:
        raise InputError("--seed must be a whole number from 0 to 4294967295.")
    settings = {
        "features": args.features,
        "n_tangents": args.tangents,
        "objective": args.objective,
        "n_neurons": args.neurons,
        "sides": args.sides,
    }
    given = {name: value for name, value in settings.items() if value is not None}
    return build_classifier(args.model, args.seed, **given)
