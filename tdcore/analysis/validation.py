"""Splits that keep each document, and each repeated crop, on one side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.base import clone

from tdcore.arrays import Floats, Ints, Labels
from tdcore.corpus.letters import Corpus
from tdcore.errors import InputError
from tdcore.models.base import DistanceClassifier
from tdcore.models.training.holdout import assign_folds
from tdcore.progress import Progress, part, silent


@dataclass(frozen=True, eq=False)
class Split:
    """Rows to train on and rows to score, and words that say how they were chosen."""

    train: Ints
    test: Ints
    description: str


def letter_groups(corpus: Corpus, by_document: bool = True) -> Ints:
    """A number for each letter, shared by the letters of a document and by copies of a crop."""
    # Numbered by document name and then by row, so a split does not depend on the pixels' values.
    crops = pd.factorize(corpus.fingerprints)[0]
    if not by_document:
        return crops
    names = corpus.column("document")
    known = names != ""
    documents, crops = np.unique(names, return_inverse=True)[1], crops + len(corpus)
    links = coo_array(
        (np.ones(known.sum()), (documents[known], crops[known])), shape=(2 * len(corpus),) * 2
    )
    return np.unique(connected_components(links, directed=False)[1][crops], return_inverse=True)[1]


def _document_count(corpus: Corpus, rows: Ints) -> int:
    return len(set(corpus.column("document")[rows]) - {""})


def folds(corpus: Corpus, n: int = 5, seed: int = 0, by_document: bool = True) -> list[Split]:
    """Up to n splits that test each letter at most once.

    Whole documents are held out if there are two or more. A letter whose class has no example
    outside its fold is never tested, since no model could name it.
    """
    if len(corpus) == 0:
        raise InputError("The corpus has no labelled letters.")
    codes = np.unique(corpus.labels, return_inverse=True)[1]
    by_document = by_document and _document_count(corpus, np.arange(len(corpus))) > 1
    fold = assign_folds(codes, letter_groups(corpus, by_document), n, np.random.default_rng(seed))
    splits = []
    for number in np.unique(fold):
        train = np.flatnonzero(fold != number)
        test = np.flatnonzero((fold == number) & np.isin(codes, codes[train]))
        if len(test) == 0 or len(np.unique(codes[train])) < 2:
            continue
        if by_document:
            held, kept = _document_count(corpus, test), _document_count(corpus, train)
            how = f"whole documents held out ({held} tested, {kept} trained on)"
        else:
            how = "letters held out at random, class by class"
        splits.append(Split(train, test, f"{how}: {_sizes(train, test)}"))
    if splits:
        return splits
    if by_document:
        return folds(corpus, n, seed, by_document=False)
    raise InputError(
        "There are too few letters to hold any out. "
        "Give at least two classes, with two different examples each."
    )


def _sizes(train: Ints, test: Ints) -> str:
    return f"{len(train):,} letters to train, {len(test):,} to test"


def default_split(corpus: Corpus, seed: int = 0) -> Split:
    """A data set's own split if it has one; otherwise a fifth, in whole documents if possible."""
    part = corpus.column("part")
    train, test = np.flatnonzero(part == "train"), np.flatnonzero(part == "test")
    if len(train) and len(test):
        return Split(train, test, f"the data set's fixed split: {_sizes(train, test)}")
    return folds(corpus, 5, seed)[0]


def run_folds[T](
    work: Callable[..., T], tasks: Sequence[tuple[object, ...]], progress: Progress = silent
) -> list[T]:
    """Call `work(*task)` for each task through joblib, so `parallel_config` says where."""
    results: list[T] = []
    progress(0.0, f"Fold 1 of {len(tasks)}")
    for result in Parallel(return_as="generator")(delayed(work)(*task) for task in tasks):
        results.append(result)
        progress(len(results) / len(tasks), f"{len(results)} of {len(tasks)} folds done")
    return results


def _fold_costs(
    classifier: DistanceClassifier,
    images: Floats,
    labels: Labels,
    groups: Ints,
    split: Split,
    progress: Progress,
) -> tuple[Labels, Floats]:
    fitted = clone(classifier)
    for step in fitted.fit_steps(images[split.train], labels[split.train], groups[split.train]):
        progress(step.fraction, "Testing on held-out letters")
    return fitted.classes_, fitted.costs(images[split.test])


def held_out_costs(
    classifier: DistanceClassifier,
    corpus: Corpus,
    splits: Sequence[Split],
    progress: Progress = silent,
) -> Floats:
    """Each letter's cost (n, classes) under a model that never saw it.

    Columns follow `np.unique(corpus.labels)`. A row that no split tests is NaN, and a class that
    a split does not train on costs infinity.
    """
    classes, groups = np.unique(corpus.labels), letter_groups(corpus)
    # A fold can report its own steps, and so be cancelled within them, only if it runs here.
    within = progress if effective_n_jobs(None) == 1 else silent
    reports = [part(within, at / len(splits), (at + 1) / len(splits)) for at in range(len(splits))]
    tasks = [
        (classifier, corpus.images, corpus.labels, groups, split, report)
        for split, report in zip(splits, reports, strict=True)
    ]
    costs = np.full((len(corpus), len(classes)), np.nan, np.float32)
    for split, (known, values) in zip(splits, run_folds(_fold_costs, tasks, progress), strict=True):
        costs[split.test] = np.inf
        costs[np.ix_(split.test, np.searchsorted(classes, known))] = values
    return costs
