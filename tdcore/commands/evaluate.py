"""Train on part of a corpus, and count the rest as correct, rejected or wrong."""

import argparse

from tdcore.commands.console import print_json, print_table, progress_bar
from tdcore.commands.model_options import add_model_options, chosen_classifier, chosen_corpus
lazy from tdcore.analysis.evaluation import evaluate
lazy from tdcore.analysis.validation import default_split, folds
lazy from tdcore.progress import part


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument(
        "--random-split", action="store_true", help="hold out single letters, not documents"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    classifier = chosen_classifier(args)
    with progress_bar() as progress:
        corpus = chosen_corpus(args, part(progress, 0, 0.2))
        corpus = corpus.labelled()
        if args.random_split:
            split = folds(corpus, seed=args.seed, by_document=False)[0]
        else:
            split = default_split(corpus, args.seed)
        outcome = evaluate(corpus, classifier, split, part(progress, 0.2, 1)).outcome()

    rates = outcome.rates()
    if args.json:
        print_json(
            {
                "corpus": corpus.name,
                "simulated": corpus.simulated,
                "model": args.model,
                "split": split.description,
                "tested": len(split.test),
                **outcome.counts(),
                "percent": {name: round(rate, 2) for name, rate in rates.items()},
                "accuracy": round(1 - outcome.error() / 100, 4),
            }
        )
        return
    print_table(outcome.table().iloc[:, -3:], index=True)
    print(f"\n{corpus.name}{' (simulated)' if corpus.simulated else ''}; {split.description}.")
    print(
        "Correct {correct:.2f}%, rejected {rejected:.2f}% ({ambiguous:.2f}% ambiguous, "
        "{unlike:.2f}% unlike any class), wrong {wrong:.2f}%.".format(**rates)
    )
    print(f"With nothing rejected, {outcome.error():.2f}% are wrong.")
