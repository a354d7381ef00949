"""A query's documents, and keeping each from serving as its own evidence."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from tdcore.analysis.paleography.features import (
    Shapes,
    ShapeSpace,
    canonical_rows,
    fold_letters,
    per_corpus,
    row_keys,
    rows_by,
    shape_features,
)
from tdcore.analysis.paleography.recognition import library_labels, recognised
from tdcore.arrays import Ints, Labels
from tdcore.corpus.datasets.library import library_of, library_rows
from tdcore.corpus.letters import Corpus
from tdcore.errors import InputError
from tdcore.imaging.ink import resize_images
from tdcore.imaging.strokes import unit_rows
from tdcore.models.geometry.subspace import principal_tangents
from tdcore.progress import Progress, part, silent
lazy from tdcore.analysis.recogniser import default_classifier, fit_classifier, read_costs

MOST_REFITS = 12
"""Past this many query documents that are in the reference, they are withheld in batches."""

_COPY_CORRELATION = 0.985
_COPY_DISTANCE = 0.16
_LOOK_ALIKES = 0.02
_LABELLER_LETTERS = 15_000


@dataclass(frozen=True, eq=False)
class Query:
    """One document to ask about: its `rows` in `corpus`, and their `labels`.

    `withheld` names the reference's documents that are this one, and may not be used to judge it.
    """

    name: str
    corpus: Corpus
    rows: Ints
    labels: Labels
    withheld: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()

    @property
    def model_labelled(self) -> bool:
        """Whether most of the labels are a model's."""
        table = self.corpus.table
        guessed = ((table["letter"] == "") | (table["labelled_by"] == "model")).to_numpy()
        return bool(2 * guessed[self.rows].sum() > len(self.rows))

    @property
    def unlabelled(self) -> bool:
        """Whether most letters came with no label, and were named by their likeness alone."""
        return bool(2 * (self.corpus.labels[self.rows] == "").sum() > len(self.rows))

    def shapes(self, space: ShapeSpace, leave_out: Collection[str] = ()) -> Shapes:
        """The crops that the reference can judge, less any of the letters left out."""
        kept = ~np.isin(fold_letters(self.labels), fold_letters(np.array(list(leave_out), str)))
        return space.shapes(self.corpus, self.rows[kept], labels=self.labels[kept])


@per_corpus
def document_names(corpus: Corpus) -> Labels:
    """Each letter's document. Failing that its hand stands in, then its page, then its date."""
    names = corpus.column("document")
    for column in ("hand", "page", "date"):
        names = np.where(names == "", corpus.column(column), names)
    return names


def query_names(corpus: Corpus) -> Labels:
    """Each letter's document in a query. Letters that have none are one, named after the corpus."""
    given = corpus.column("document")
    return np.where(given == "", corpus.name, given)


def likely_query(corpus: Corpus) -> str:
    """The document to ask about first: one with no date if there is one."""
    names = query_names(corpus)
    undated = np.setdiff1d(names, names[corpus.table["date_from"].notna().to_numpy()])
    every = np.unique(names)
    return str(undated[0] if len(undated) else every[len(every) // 3])


def only_documents(corpus: Corpus, wanted: Collection[str]) -> Corpus:
    """The part of a query that belongs to these documents."""
    names = query_names(corpus)
    if missing := sorted(set(wanted) - set(names)):
        known = ", ".join(np.unique(names)[:8])
        raise InputError(f"The query has no document {missing[0]}. Its documents include {known}.")
    return corpus.take(np.isin(names, list(wanted)))


def keep_out(corpus: Corpus, document: str, count: int) -> tuple[Corpus, Corpus]:
    """The corpus less a few letters of one document, drawn at random, and those letters."""
    rows = canonical_rows(corpus, np.flatnonzero(query_names(corpus) == document))
    kept = np.isin(np.arange(len(corpus)), np.random.default_rng(0).permutation(rows)[:count])
    return corpus.take(~kept), corpus.take(kept)


@per_corpus
def _rows_by_key(corpus: Corpus) -> dict[str, list[int]]:
    known: dict[str, list[int]] = {}
    for row, key in enumerate(row_keys(corpus).tolist()):
        known.setdefault(key, []).append(row)
    return known


def find_copies(reference: Corpus, query: Corpus) -> tuple[Ints, Ints]:
    """Pairs of rows, in the query and in the reference, that are the same crop.

    A crop that was renamed, saved again, enlarged or brightened is still the same crop.
    """
    known, every = _rows_by_key(reference), np.flatnonzero(~library_rows(reference))
    same = [known.get(key, [])[:8] for key in row_keys(query)]
    pairs = [(row, copy) for row, copies in enumerate(same) for copy in copies]
    others = np.flatnonzero([not copies for copies in same])
    if len(others) and len(every):
        sample = shape_features(reference, every[:: 1 + len(every) // 500])
        origin = sample.mean(axis=0)
        space = ShapeSpace(origin, principal_tangents(sample - origin, 12), np.array([]))
        _, near = KDTree(space.project(reference, every)).query(
            space.project(query, others), k=3, distance_upper_bound=_COPY_DISTANCE / 2
        )
        found = near < len(every)
        nearby = zip(others[found.nonzero()[0]].tolist(), every[near[found]].tolist(), strict=True)
        pairs += [(row, copy) for row, copy in nearby if _alike(query, row, reference, copy)]
    rows, copies = np.array(pairs, int).reshape(-1, 2).T
    return rows, copies


def _alike(query: Corpus, row: int, reference: Corpus, copy: int) -> bool:
    if (
        np.linalg.norm(shape_features(query, row) - shape_features(reference, copy))
        > _COPY_DISTANCE
    ):
        return False
    image = resize_images(query.images[row : row + 1], reference.images.shape[1:])
    pair = np.stack([image.ravel(), reference.images[copy].ravel()])
    first, second = unit_rows(pair - pair.mean(axis=1, keepdims=True))
    return bool(first @ second > _COPY_CORRELATION)


def _model_labels(reference: Corpus, unlabelled: Corpus, progress: Progress) -> Labels:
    sample = canonical_rows(reference, np.flatnonzero(reference.labels != ""))[:_LABELLER_LETTERS]
    if len(set(reference.labels[sample])) < 2:
        raise InputError(
            "The query has letters with no label, and the reference has too few labels to learn "
            "them from. Give both a table with a letter column."
        )
    reader = fit_classifier(default_classifier(), reference.take(sample), part(progress, 0, 0.9))
    costs = read_costs(reader, unlabelled.images, part(progress, 0.9, 1))
    return reader.classes_[costs.argmin(axis=1)]


def split_queries(
    reference: Corpus, query: Corpus, for_dating: bool, progress: Progress = silent
) -> list[Query]:
    """The query's documents, each with what of the reference must be withheld from it.

    Shared crops show that a reference document is the query, whatever either is called; a library
    has none, and knows its own by their letters' forms and places. For
    dating a shared name does too, since the date being asked for would be handed back. For
    attribution it does not: other letters of a manuscript are fair evidence of its hand.
    """
    if len(query) == 0:
        raise InputError("The query has no letters.")
    library = library_of(reference)
    labels, unlabelled = query.labels.astype(object), query.labels == ""
    if unlabelled.any():
        asked = query.take(unlabelled)
        labels[unlabelled] = (
            library_labels(library, asked) if library else _model_labels(reference, asked, progress)
        )
    progress(1.0, "Looking for the query in the reference")
    names, documents = np.unique(query_names(query), return_inverse=True)
    theirs = document_names(reference)
    sizes = dict(zip(*np.unique(theirs, return_counts=True), strict=True))
    copied, copies = find_copies(reference, query)
    identical = row_keys(query)[copied] == row_keys(reference)[copies]
    queries = []
    for document, own in rows_by(documents):
        name, ours = str(names[document]), documents[copied] == document
        # A neat scribe can write one letter twice alike, so a look-alike or two prove nothing.
        alike = ours & ~identical
        if len(np.unique(copied[alike])) < max(3, _LOOK_ALIKES * len(own)):
            ours &= identical
        sources, shared = np.unique(theirs[copies[ours]], return_counts=True)
        withheld = {
            str(source)
            for source, count in zip(sources, shared, strict=True)
            if 2 * count >= min(len(own), int(sizes[source])) or (for_dating and count >= 3)
        }
        if for_dating and name in sizes:
            withheld.add(name)
        if library:
            shapes = ShapeSpace.of(library).shapes(query, own, labels=labels[own].astype(str))
            withheld |= recognised(library, query, shapes, whole_book=for_dating) & set(sizes)
        strays = np.unique(copied[ours][~np.isin(theirs[copies[ours]], list(withheld))])
        rows = np.sort(canonical_rows(query, np.setdiff1d(own, strays)))
        notes = _notes(withheld, len(strays), int(unlabelled[rows].sum()), name in sizes)
        queries.append(
            Query(name, query, rows, labels[rows].astype(str), frozenset(withheld), notes)
        )
    return queries


def _notes(withheld: set[str], strays: int, guessed: int, namesake: bool) -> tuple[str, ...]:
    notes = []
    if withheld:
        notes.append(
            f"The query is also in the reference, as {', '.join(sorted(withheld))}. "
            "That was withheld, so that it is not its own evidence."
        )
    elif namesake:
        notes.append(
            "The reference has other letters of a document of this name. They count as evidence."
        )
    if strays:
        notes.append(f"Left out, as they are also in the reference: {strays:,} of the crops.")
    if guessed:
        notes.append(
            f"Model-labelled, as they had no label: {guessed:,} of the letters. The model was "
            "trained on the reference, and its mistakes add to the error shown."
        )
    return tuple(notes)


def answer_queries[Prepared, Answer](
    queries: Sequence[Query],
    prepare: Callable[[frozenset[str], Progress], Prepared],
    ask: Callable[[Prepared, Query], Answer],
    progress: Progress = silent,
) -> Iterator[Answer]:
    """Answer each query from a reference that was prepared without what it must not see.

    Answers come batch by batch, so that a caller need not hold every prepared reference at once.
    """
    by_ink = sorted(queries, key=lambda query: min(row_keys(query.corpus)[query.rows], default=""))
    distinct = list(dict.fromkeys(query.withheld for query in by_ink if query.withheld))
    batches = [distinct[start::MOST_REFITS] for start in range(min(len(distinct), MOST_REFITS))]
    if not all(query.withheld for query in queries):
        batches.append([frozenset()])
    for number, batch in enumerate(batches):
        withheld = frozenset[str]().union(*batch)
        share = part(progress, number / len(batches), (number + 1) / len(batches))
        prepared = prepare(withheld, share)
        for query in queries:
            if query.withheld in batch:
                others = len(withheld - query.withheld)
                note = f"Other documents of the query withheld along with it: {others}."
                yield ask(prepared, replace(query, notes=(*query.notes, note)) if others else query)
