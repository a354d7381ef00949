"""A reference's hands, made ready to judge queries: by each other, or against the library."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.attribution.background import LibraryJudge
from tdcore.analysis.paleography.attribution.calibration import MatchThreshold, ReferenceJudge
from tdcore.analysis.paleography.attribution.models import HandModels
from tdcore.analysis.paleography.attribution.outcomes import Judge
from tdcore.analysis.paleography.attribution.overlap import page_titles, withheld_letters
from tdcore.analysis.paleography.attribution.validation import HeldOut, Validation, validate
from tdcore.analysis.paleography.choosing import beside_library, can_add_library
from tdcore.analysis.paleography.features import canonical_rows
from tdcore.analysis.paleography.novelty import Novelty
from tdcore.analysis.paleography.queries import document_names
from tdcore.analysis.paleography.reference import Reference, merged_names
from tdcore.analysis.paleography.trials import deal_folds
from tdcore.arrays import Bools, Ints, Labels
from tdcore.corpus.datasets.library import has_library, library_rows, row_counts
from tdcore.corpus.letters import Corpus
from tdcore.errors import InputError
from tdcore.limits import MAX_CLASSES
from tdcore.progress import Progress, part

MANY_HANDS = 20
"""So many hands show by themselves how near a stranger comes. Fewer need the library's help."""

_LEAST_HELD_OUT = 4


@dataclass(frozen=True, eq=False)
class KnownHands:
    """`writers` gives each of the reference's shapes its place in `hands`.

    Only `candidates` can be named; any other hand is the library's, and there as background.
    `novelty` is None where the library is used, whose distances tell a foreign script anyway.
    """

    reference: Reference
    hands: Labels
    writers: Ints
    candidates: Bools
    judge: Judge
    validation: Validation
    novelty: Novelty | None = None


def know_hands(corpus: Corpus, withheld: Collection[str], progress: Progress) -> KnownHands:
    """Fit and validate on a corpus's hands, without the `withheld` documents and pages."""
    count = corpus.table["hand"][_usable(corpus, withheld)].nunique()
    progress(0.0, "Measuring the letters' strokes")
    if has_library(corpus) or (0 < count < MANY_HANDS and can_add_library(corpus)):
        known = _against_library(corpus, withheld, progress)
        if known:
            return known
    if any(withheld) and count < 2:
        raise InputError(
            f"The query is already in the reference, as {', '.join(sorted(withheld))}, and "
            "fewer than two hands are left without it. Add other pages or hands to the reference; "
            "if it is one book, give its table a page column, so that a page can be held out."
        )
    if not 2 <= count <= MAX_CLASSES:
        raise InputError(
            f"Attribution needs from 2 to {MAX_CLASSES:,} hands, or one in a Latin book script, "
            f"and the reference has {count:,}. Give its table a hand or a document column."
        )
    return _by_themselves(corpus, withheld, progress)


def _usable(corpus: Corpus, withheld: Collection[str]) -> Bools:
    named = (corpus.table["hand"] != "").to_numpy()
    return named & (corpus.labels != "") & ~withheld_letters(corpus, withheld)


def _gather(corpus: Corpus, withheld: Collection[str]) -> tuple[Reference, HeldOut, Labels, Ints]:
    """The reference, what to hold out in testing it, its hands, and each shape's hand.

    Its shapes are owned by one hand's share of a document; or of a page, if too few hands have a
    second document. Hands are numbered as their letters come, so their names change nothing.
    """
    # A document that was entered twice is one, and so is the hand that is named after it.
    documents, named, pages = merged_names(corpus), corpus.column("hand"), page_titles(corpus)
    named = np.where(named == document_names(corpus), documents, named)
    rows: Ints = np.flatnonzero(_usable(corpus, withheld))
    rows = canonical_rows(corpus, rows[np.lexsort((pages[rows], named[rows]))])
    usable = np.isin(np.arange(len(corpus)), rows)

    def owned(places: Labels) -> pd.Series:
        return pd.Series(places[rows]).groupby(named[rows]).nunique()

    def spare(places: Labels) -> int:
        return int(owned(places).loc[lambda count: count > 1].sum())

    held_out: HeldOut = "documents"
    if spare(documents) < _LEAST_HELD_OUT:
        by_pages = spare(pages) >= _LEAST_HELD_OUT and owned(pages).sum() <= MAX_CLASSES
        held_out = "pages" if by_pages else "letters"
    places = pages if held_out == "pages" else documents
    units = np.where(places == named, places, np.char.add(np.char.add(places, ", "), named))
    reference = Reference.gather(corpus, usable, withheld, units=units)
    writers, hands = pd.factorize(named[reference.shapes.rows])
    return reference, held_out, np.asarray(hands, str), writers


def _by_themselves(corpus: Corpus, withheld: Collection[str], progress: Progress) -> KnownHands:
    reference, held_out, hands, writers = _gather(corpus, withheld)
    if len(hands) < 2:
        raise InputError("The reference's hands all have the same letters. Add another hand.")
    by_hand, everyone = replace(reference.shapes, owners=writers), np.arange(len(hands))
    folds = deal_folds(everyone, everyone.astype(float))
    threshold = MatchThreshold.fit(reference, by_hand, folds, part(progress, 0.2, 0.7))
    judge = ReferenceJudge(HandModels.fit(by_hand, reference.size, len(hands)), threshold)
    record = validate(judge, reference, writers, held_out, len(hands), part(progress, 0.7, 0.95))
    false, trials = threshold.false_matches_at(record.letters)
    return KnownHands(
        reference,
        hands,
        writers,
        everyone >= 0,
        replace(judge, shortfall=record.shortfall),
        replace(record, false_match=false, absent_trials=trials),
        Novelty.fit(reference.shapes, folds[writers], reference.size),
    )


def _against_library(
    corpus: Corpus, withheld: Collection[str], progress: Progress
) -> KnownHands | None:
    """None if the library was not asked for, and does not know these hands' kind of script."""
    asked_for = has_library(corpus)
    joined = corpus if asked_for else beside_library(corpus)
    reference, held_out, hands, writers = _gather(joined, withheld)
    counts = row_counts(joined)[reference.shapes.rows]
    background = np.bincount(writers, library_rows(joined)[reference.shapes.rows]) > 0
    by_hand = replace(reference.shapes, owners=writers)
    judge = LibraryJudge.fit(by_hand, counts, asked_for | ~background, background)
    if not asked_for and not judge.knows_the_script:
        return None
    candidates = int(judge.candidates.sum())
    record = validate(judge, reference, writers, held_out, candidates, part(progress, 0.5, 0.95))
    return KnownHands(reference, hands, writers, judge.candidates, judge, record)
