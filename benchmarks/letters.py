"""The TD-neuron against HSS and support-vector machines. The results are in `letters.md`.

Run `python -m benchmarks.letters [digits] [seeds] [papyri] [few] [smooth] [hog] [hog-small]`.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from PIL import Image
from skimage.feature import hog
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from benchmarks.measure import print_table, timed, timed_command
from tdcore.analysis.comparison import run_trial
from tdcore.analysis.explanation.naming import FORM, name_change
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
    yield tuple(f"{figure(errors):.2f}" for figure in (min, fmean, max))


def speed() -> Rows:
    corpus = load_dataset("usps")
    split, flat = default_split(corpus), corpus.images.reshape(len(corpus), -1)

    def seconds(model: Any, X: Any) -> tuple[float, float]:
        train, test = X[split.train], X[split.test]
        fit = timed(lambda: model.fit(train, corpus.labels[split.train]), 3)[1]
        return fit, timed(lambda: model.predict(test), 5)[1]

    ours = seconds(TDNeuronClassifier(8, random_state=0), corpus.images)
    peer = seconds(SVC(C=10), flat)
    yield "Fit and predict", sum(ours), sum(peer), f"{sum(peer) / sum(ours):.1f}x"
    yield "Predict", ours[1], peer[1], f"{peer[1] / ours[1]:.0f}x"


def papyri(corpus: Corpus) -> Rows:
    rows = np.arange(len(corpus))
    drawn = (
        train_test_split(rows, test_size=0.2, stratify=corpus.labels, random_state=seed)
        for seed in range(3)
    )
    random = [Split(train, test, "") for train, test in drawn]
    by_papyrus = folds(corpus)
    for name, splits in [
        ("Stratified random 80/20, mean of three", random),
        ("Papyri held out, the default split", by_papyrus[:1]),
        ("Papyri held out, mean of its other four folds", by_papyrus[1:]),
    ]:
        ours = fmean(100 - error(default_classifier(), corpus, split) for split in splits)
        yield (
            name,
            ours,
            f"SVM {np.mean([svm_accuracy(corpus, one) for one in splits]):.1f}",
        )
    for k in (4, 8):
        ours = 100 - error(TDNeuronClassifier(k, features="strokes", random_state=0), corpus)
        peer = 100 - error(HSSClassifier(k, 1, "strokes"), corpus)
        yield f"Default split, {k} tangents", ours, f"HSS {peer:.1f}"


def against_hog(corpus: Corpus, letters: int | None) -> tuple[Any, ...]:
    """Fit and predict on the default split, or on some of its training letters, images to names."""
    split = default_split(corpus)
    train = np.random.default_rng(0).permutation(split.train)[:letters] if letters else split.train

    def score(model: Any, describe: Any) -> float:
        model.fit(describe(corpus.images[train]), corpus.labels[train])
        return 100 * model.score(describe(corpus.images[split.test]), corpus.labels[split.test])

    ours = timed(lambda: score(default_classifier(), np.asarray))
    peer = timed(lambda: score(SVC(C=10), lambda X: [hog(x, 9, (4, 4), (2, 2)) for x in X]))
    return len(train), *ours, *peer, f"{peer[1] / ours[1]:.1f}x"


def smoothness(corpus: Corpus) -> Rows:
    """Roughness is the squared differences of neighbouring pixels, in a tangent of length 1."""
    split = default_split(corpus)
    train, test = corpus.take(split.train), corpus.take(split.test)
    for k in (4, 8):
        for name, model in {
            "TD-neuron": TDNeuronClassifier(k, random_state=0),
            "HSS, 1 side": HSSClassifier(k, sides=1),
        }.items():
            pictures = model.fit(train.images, train.labels).pictures()
            tangents = model.tangents_.reshape(-1, *train.images.shape[1:])
            steps = sum((np.diff(tangents, axis=axis) ** 2).sum() for axis in (1, 2))
            names = [name_change(own[0], tangent).name for own in pictures for tangent in own[1:]]
            accuracy = 100 * model.score(test.images, test.labels)
            yield (
                name,
                k,
                accuracy,
                float(steps / len(tangents)),
                f"{names.count(FORM) / len(names):.0%}",
            )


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
    yield f"{run.seconds:.0f}", f"{run.megabytes:.0f}"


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
        header = ["USPS, 8 tangents", "TD-neuron, s", "SVC(C=10), s", "Ratio"]
        print_table(header, speed(), "Speed")
    if "seeds" in parts:
        print_table(["USPS, 8 tangents, 20 seeds: best", "Mean", "Worst"], usps_by_seed())
    if "smooth" in parts:
        header = ["Model", "Tangents", "Accuracy, %", "Roughness", "Named “form”"]
        print_table(header, smoothness(load_dataset("hell-char")), "Tangents on pixels")
    if sizes := [size for name, size in (("hog", None), ("hog-small", 1300)) if name in parts]:
        header = ["Training letters", "TD-neuron, %", "s", "HOG with SVC, %", "s", "Ratio"]
        corpus = load_dataset("hell-char")
        print_table(header, (against_hog(corpus, size) for size in sizes), "Against HOG")
    if "papyri" in parts:
        corpus = load_dataset("hell-char")
        print_table(["Split", "TD-neuron", "Peer"], papyri(corpus), "Hell-Char: accuracy, %")
        print_table(["From image files to a model, s", "MB"], from_files(corpus))
    if "few" in parts:
        rows = few_examples(load_dataset("hell-char"))
        print_table(["Examples a letter", "TD-neuron", "SVM"], rows, "Few examples: accuracy, %")


if __name__ == "__main__":
    main(sys.argv[1:] or ["digits", "seeds", "smooth", "hog", "hog-small", "papyri", "few"])
