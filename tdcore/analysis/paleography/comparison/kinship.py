"""Which documents are written alike: a map of them all, and a tree with its support."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from tdcore.analysis.paleography.features import document_profiles, letter_means
from tdcore.analysis.paleography.grouping import Grouping
from tdcore.analysis.paleography.reference import Reference
from tdcore.arrays import Floats
from tdcore.corpus.letters import Corpus
from tdcore.imaging.strokes import unit_rows
from tdcore.models.geometry.subspace import principal_tangents
from tdcore.progress import Progress, silent

RESAMPLES = 200
MOST_LEAVES = 40


@dataclass(frozen=True, eq=False)
class Kinship:
    """`places` has each document's group, year, x and y.

    `tree` is a SciPy linkage of the rows of `leaves`, and `support` the share of resampled
    alphabets in which each of its merges makes the same cluster.
    """

    places: pd.DataFrame
    leaves: pd.DataFrame
    tree: Floats
    support: Floats


def _tree(products: Floats) -> Floats:
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-12))
    distances = np.maximum(1 - products / np.outer(lengths, lengths), 0)
    return linkage(squareform(distances, checks=False), "average")


def _clusters(tree: Floats) -> list[frozenset[int]]:
    members = [frozenset([leaf]) for leaf in range(len(tree) + 1)]
    for left, right in tree[:, :2].astype(int):
        members.append(members[left] | members[right])
    return members[len(tree) + 1 :]


def supported_tree(profiles: Floats) -> tuple[Floats, Floats]:
    """Average linkage of profiles (documents, letters, d) by cosine, and each merge's support.

    Whole letters of the alphabet are resampled, as characters are in a stemma or a phylogeny.
    Crops are not: those of one letter in one document are not independent.
    """
    by_letter = profiles.swapaxes(0, 1).astype(float)
    products = by_letter @ by_letter.swapaxes(1, 2)
    tree, letters = _tree(products.sum(axis=0)), len(products)
    draws = np.random.default_rng(0).multinomial(letters, np.full(letters, 1 / letters), RESAMPLES)
    sums = (np.tensordot(draw, products, axes=1) for draw in draws.astype(float))
    resampled = [set(_clusters(_tree(each))) for each in sums]
    support = [np.mean([cluster in found for found in resampled]) for cluster in _clusters(tree)]
    return tree, np.array(support)


def document_kinship(
    corpus: Corpus, grouping: Grouping, groups: Sequence[str], progress: Progress = silent
) -> Kinship:
    """Map every document. The tree has those of the chosen groups, thinned to what can be read."""
    progress(0.0, "Measuring the letters' strokes")
    reference = Reference.gather(corpus, np.ones(len(corpus), bool))
    shapes = reference.shapes
    profiles = document_profiles(shapes, letter_means(shapes, reference.size))
    flat = unit_rows(profiles.reshape(len(profiles), -1).copy())
    flat -= flat.mean(axis=0)
    x, y = principal_tangents(flat, 2) @ flat.T
    group_of = np.full(len(corpus), "", object)
    for name, rows in grouping.rows.items():
        group_of[rows] = name
    places = pd.DataFrame(
        {
            "document": reference.documents,
            "group": pd.Series(group_of[shapes.rows]).groupby(shapes.owners).first(),
            "year": reference.dates.mean(axis=1),
            "x": x,
            "y": y,
        }
    )
    progress(0.7, "Resampling the alphabet")
    chosen = places[places["group"].isin(groups)]
    chosen = (chosen if len(chosen) > 2 else places).sort_values("year", kind="stable")
    thinned = np.linspace(0, len(chosen) - 1, min(len(chosen), MOST_LEAVES)).round().astype(int)
    leaves = chosen.iloc[thinned]
    return Kinship(places, leaves.reset_index(drop=True), *supported_tree(profiles[leaves.index]))
