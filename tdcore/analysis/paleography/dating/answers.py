"""From a corpus to a `Dater`, and from a query's corpus to its dates."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.dating.dater import Dater
from tdcore.analysis.paleography.dating.estimator import DateEstimator
from tdcore.analysis.paleography.dating.result import DateAnswer
from tdcore.analysis.paleography.dating.suspects import suspect_documents
from tdcore.analysis.paleography.queries import Query, answer_queries, document_names, split_queries
from tdcore.analysis.paleography.reference import Reference
from tdcore.arrays import Bools
from tdcore.corpus.letters import Corpus
from tdcore.corpus.years import span_text
from tdcore.errors import InputError
from tdcore.progress import Progress, part, silent

LEAST_DOCUMENTS = 4
"""Fewer held-out errors than this cannot support an 80% interval."""


def dated_letters(corpus: Corpus) -> Bools:
    """Which letters have a date with both ends known."""
    return corpus.table[["date_from", "date_to"]].notna().all(axis=1).to_numpy()


def can_date(corpus: Corpus) -> bool:
    """Whether a corpus has enough dated documents with labels to serve as a reference."""
    usable = dated_letters(corpus) & (corpus.labels != "")
    return len(pd.unique(document_names(corpus)[usable])) >= LEAST_DOCUMENTS


def prepare_dating(
    corpus: Corpus,
    withheld: Collection[str] = (),
    progress: Progress = silent,
    confirmed: Collection[str] = (),
) -> Dater:
    """Fit to the dated documents of a corpus, as if the `withheld` were not in it.

    A document whose date looks like a slip is set aside, unless it is among the `confirmed`.
    """
    dated = dated_letters(corpus)
    _check_count(len(set(np.unique(document_names(corpus)[dated])) - set(withheld)), withheld)
    progress(0.0, "Measuring the letters' strokes")
    reference = Reference.gather(corpus, dated, withheld)
    doubted = [
        one for one in suspect_documents(reference) if reference.documents[one] not in confirmed
    ]
    suspects = pd.DataFrame(
        sorted(
            (str(reference.documents[one]), span_text(*reference.dates[one])) for one in doubted
        ),
        columns=["document", "date"],
    )
    if doubted:
        reference = Reference.gather(corpus, dated, {*withheld, *suspects["document"]})
    _check_count(len(reference.documents), withheld)
    if np.ptp(reference.dates.mean(axis=1)) == 0:
        raise InputError("All the reference's documents have the same date. Add some of others.")
    progress(0.8, "Fitting the dates")
    return Dater(reference, DateEstimator.fit(reference), suspects)


def _check_count(documents: int, withheld: Collection[str]) -> None:
    if documents < LEAST_DOCUMENTS:
        raise InputError(
            f"Dating needs at least {LEAST_DOCUMENTS} dated documents with labelled letters, and "
            f"the reference has {documents}{' besides the query' if withheld else ''}. "
            "Give its table a document column and a date column, such as 1150-1175 or s. xii."
        )


def date_documents(
    reference: Corpus,
    query: Corpus,
    leave_out: Collection[str] = (),
    progress: Progress = silent,
    confirmed: Collection[str] = (),
    split: Callable[[Query], list[Query]] = lambda whole: [],
) -> Iterator[DateAnswer]:
    """Date each document of the query against the reference, and any parts that `split` finds."""

    def ask(dater: Dater, document: Query) -> DateAnswer:
        parts = tuple(dater.date(one, leave_out) for one in split(document))
        return replace(dater.date(document, leave_out), parts=parts)

    return answer_queries(
        split_queries(reference, query, for_dating=True, progress=part(progress, 0, 0.1)),
        lambda withheld, share: prepare_dating(reference, withheld, share, confirmed),
        ask,
        part(progress, 0.1, 1),
    )
