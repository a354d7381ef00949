"""The TD-neuron against its targets, HSS and a support-vector machine.

Run `python -m benchmarks.letters [digits] [papyri] [few]`. Settings were chosen on the training
side of each default split.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from PIL import Image
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from benchmarks.measure import print_table, timed, timed_command
from tdcore.analysis.comparison import run_trial
from tdcore.analysis.recogniser import default_classifier
from tdcore.analysis.validation import Split, default_split, folds
from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.io.tables import csv_bytes
from tdcore.corpus.letters import Corpus
from tdcore.imaging.strokes import stroke_directions
from tdcore.models.base import DistanceClassifier
from tdcore.models.hss import HSSClassifier
from tdcore.models.td_neuron.classifier import TDNeuronClassifier

Rows = Iterator[tuple[Any, ...]]


def error(classifier: DistanceClassifier, corpus: Corpus, split: Split | None = None) -> float:
    return run_trial(classifier, corpus, split or default_split(corpus)).error


def svm_accuracy(corpus: Corpus, split: Split) -> float:
    strokes = stroke_directions(corpus.images, directions=12)
    svm = SVC(C=10).fit(strokes[split.train], corpus.labels[split.train])
    return 100 * float(svm.score(strokes[split.test], corpus.labels[split.test]))


def digit_errors() -> Rows:
    for name in ("nist-16", "usps"):
        corpus = load_dataset(name)
        for k in (1, 2, 4, 8):
            models = (
                TDNeuronClassifier(k, random_state=0),
                TDNeuronClassifier(k, random_state=0, polish=False),
                TDNeuronClassifier(k, "paper", random_state=0),
                HSSClassifier(k, sides=1),
                HSSClassifier(k, sides=2),
            )
            yield name, f"pixels, {k}", *(f"{error(model, corpus):.2f}" for model in models)
        yield name, "strokes, auto", f"{error(default_classifier(), corpus):.2f}", *[""] * 4


def usps_by_seed() -> Rows:
    corpus = load_dataset("usps")
    errors = [error(TDNeuronClassifier(8, random_state=seed), corpus) for seed in range(20)]
    yield *(f"{figure(errors):.2f}" for figure in (min, fmean, max)), "5.0"


def speed() -> Rows:
    corpus = load_dataset("usps")
    split, flat = default_split(corpus), corpus.images.reshape(len(corpus), -1)

    def seconds(model: Any, X: Any) -> tuple[float, float]:
        train, test = X[split.train], X[split.test]
        fit = timed(lambda: model.fit(train, corpus.labels[split.train]), 3)[1]
        return fit, timed(lambda: model.predict(test), 5)[1]

    ours = seconds(TDNeuronClassifier(8, random_state=0), corpus.images)
    peer = seconds(SVC(C=10), flat)
    yield "Fit and predict", sum(ours), sum(peer), f"{sum(peer) / sum(ours):.1f}x", "2x"
    yield "Predict", ours[1], peer[1], f"{peer[1] / ours[1]:.0f}x", "50x"


def papyri(corpus: Corpus) -> Rows:
    rows = np.arange(len(corpus))
    drawn = (
        train_test_split(rows, test_size=0.2, stratify=corpus.labels, random_state=seed)
        for seed in range(3)
    )
    random = [Split(train, test, "") for train, test in drawn]
    by_papyrus = folds(corpus)
    for name, splits, target in [
        ("Stratified random 80/20, mean of three", random, "85"),
        ("Papyri held out, the default split", by_papyrus[:1], "84"),
        ("Papyri held out, mean of its other four folds", by_papyrus[1:], ""),
    ]:
        ours = fmean(100 - error(default_classifier(), corpus, split) for split in splits)
        yield (
            name,
            ours,
            f"SVM {np.mean([svm_accuracy(corpus, one) for one in splits]):.1f}",
            target,
        )
    for features in ("pixels", "strokes"):
        for k in (4, 8):
            ours = 100 - error(TDNeuronClassifier(k, features=features, random_state=0), corpus)
            peer = 100 - error(HSSClassifier(k, 1, features), corpus)
            yield f"Default split, {features}, {k} tangents", ours, f"HSS {peer:.1f}", "HSS + 4"


def from_files(corpus: Corpus) -> Rows:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table = corpus.table[["letter", "document"]].assign(
            file=corpus.table.index.map("{}.png".format)
        )
        for row, file in enumerate(table["file"]):
            Image.fromarray(corpus.crop(row)).save(folder / file, compress_level=1)
        (folder / "letters.csv").write_bytes(csv_bytes(table))
        run = timed_command("train", folder, "-o", folder / "model")
    yield f"{run.seconds:.0f} s, {run.megabytes:.0f} MB", "60 s, 2,000 MB"


def few_examples(corpus: Corpus) -> Rows:
    whole = default_split(corpus)
    own = [whole.train[corpus.labels[whole.train] == label] for label in np.unique(corpus.labels)]
    for count in (3, 5, 10, 30):
        scores = []
        for rng in map(np.random.default_rng, range(3)):
            split = Split(
                np.concatenate([rng.permutation(rows)[:count] for rows in own]), whole.test, ""
            )
            scores.append(
                (100 - error(default_classifier(), corpus, split), svm_accuracy(corpus, split))
            )
        yield count, *np.mean(scores, axis=0)


def main(parts: list[str]) -> None:
    if "digits" in parts:
        models = [
            "TD-neuron",
            "Without the joint pass",
            "Paper's objective",
            "HSS, 1 side",
            "HSS, 2 sides",
        ]
        print_table(["Data", "Features, tangents", *models], digit_errors(), "Digits: error, %")
        print_table(["USPS, 8 tangents, 20 seeds: best", "Mean", "Worst", "Target"], usps_by_seed())
        header = ["USPS, 8 tangents", "TD-neuron, s", "SVC(C=10), s", "Ratio", "Target"]
        print_table(header, speed(), "Speed")
    if "papyri" in parts:
        corpus = load_dataset("hell-char")
        print_table(
            ["Split", "TD-neuron", "Peer", "Target"], papyri(corpus), "Hell-Char: accuracy, %"
        )
        print_table(["From image files to a model", "Target"], from_files(corpus))
    if "few" in parts:
        rows = few_examples(load_dataset("hell-char"))
        print_table(["Examples a letter", "TD-neuron", "SVM"], rows, "Few examples: accuracy, %")


if __name__ == "__main__":
    main(sys.argv[1:] or ["digits", "papyri", "few"])
