"""Who wrote a document: the hands in order, and a match only where the evidence supports one."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.attribution import outcomes, wording
from tdcore.analysis.paleography.attribution.background import COHORT, LibraryJudge
from tdcore.analysis.paleography.attribution.calibration import LEAST_HANDS
from tdcore.analysis.paleography.attribution.known import KnownHands, know_hands
from tdcore.analysis.paleography.attribution.outcomes import Judgement, Likeness
from tdcore.analysis.paleography.attribution.overlap import (
    has_other_pages,
    withheld_letters,
    withhold_pages,
)
from tdcore.analysis.paleography.attribution.parts import query_parts
from tdcore.analysis.paleography.evidence import OUT_OF_RANGE, TOO_FEW, Evidence, too_few_advice
from tdcore.analysis.paleography.features import Shapes
from tdcore.analysis.paleography.queries import Query, answer_queries, split_queries
from tdcore.analysis.paleography.reference import Reference
from tdcore.analysis.paleography.trials import LEAST_LETTERS
from tdcore.corpus.datasets.library import row_counts
from tdcore.corpus.letters import Corpus
from tdcore.progress import Progress, part, silent


def _nobody() -> pd.DataFrame:
    return pd.DataFrame({"hand": [], "score": []})


@dataclass(frozen=True, eq=False)
class HandAnswer:
    """The hands ranked for one document. Where `declined` gives a reason there is no `match`.

    `ranking` has the columns hand and score, and `background` the same for the library's nearest
    manuscripts, if they were only compared. The first hand matches if its score passes `needed`.
    Where the hand changes within the document, `parts` has an answer for each.
    """

    query: Query
    attributor: Attributor
    letters: int
    ranking: pd.DataFrame = field(default_factory=_nobody)
    match: str | None = None
    declined: str | None = None
    advice: str = ""
    cautions: tuple[str, ...] = ()
    needed: float | None = None
    evidence: Evidence | None = None
    likeness: Likeness | None = None
    background: pd.DataFrame = field(default_factory=_nobody)
    parts: tuple[HandAnswer, ...] = ()

    @property
    def reference(self) -> Reference:
        """What the query was compared with."""
        return self.attributor.reference

    @property
    def verdict(self) -> str:
        """The answer in a few words. For a sole known hand it is graded."""
        if self.likeness and len(self.ranking) == 1:
            return wording.graded_verdict(self.likeness.grade, self.ranking["hand"].iat[0])
        return f"no match, {self.declined}" if self.match is None else f"matches {self.match}"

    @property
    def headline(self) -> str:
        """The answer in a line, with the document and what it was judged among."""
        known = self.attributor.known
        hands = int(known.candidates.sum())
        among = f"among {hands:,} hands" if hands > 1 else "against the Latin library"
        return f"{self.query.name}: {self.verdict}; judged {among}"

    @property
    def has_other_pages(self) -> bool:
        """Whether its own book was withheld, and could be tested page against page instead."""
        return bool(self.query.withheld) and has_other_pages(self.reference.corpus, self.query)

    def record(self) -> dict[str, Any]:
        """The answer as plain values. The contributions add up to the first score."""
        why, likeness = self.evidence, self.likeness
        return {
            "document": self.query.name,
            "ranking": self.ranking["hand"].tolist(),
            "match": self.match,
            "scores": self.ranking["score"].tolist(),
            **{name: getattr(self, name) for name in ("letters", "needed", "declined", "headline")},
            "grade": likeness and likeness.grade,
            "distance": likeness and likeness.distance,
            "advice": self.advice,
            "notes": [*self.query.notes, *self.cautions],
            "contributions": why.by_letter.to_dict("records") if why else [],
            "parts": [one.record() for one in self.parts],
            "validation": self.attributor.validation,
        }


@dataclass(frozen=True, eq=False)
class Attributor:
    """A reference prepared for attribution."""

    known: KnownHands

    @property
    def reference(self) -> Reference:
        """The letters that queries are compared with."""
        return self.known.reference

    @property
    def uses_library(self) -> bool:
        """Whether likeness is judged against the Latin library, and not by these hands alone."""
        return isinstance(self.known.judge, LibraryJudge)

    @property
    def validation(self) -> dict[str, Any]:
        """The reference's held-out record, as plain values."""
        return {**self.known.validation.record(), "library": self.uses_library}

    def attribute(
        self, query: Query, leave_out: Collection[str] = (), parts: Sequence[Query] = ()
    ) -> HandAnswer:
        """Rank the hands for one document, without any of the letters in `leave_out`.

        `parts` come from `query_parts`. The whole is matched only if none of them contradicts it.
        """
        whole = self._answer(query, leave_out)
        answers = tuple(self._answer(one, leave_out) for one in parts)
        contradicted = any(
            set(one.ranking["hand"][:1]) - {whole.match} or one.declined == outcomes.NONE_OF_THESE
            for one in answers
        )
        if not answers or (whole.match and not contradicted):
            return whole
        return replace(
            whole,
            match=None,
            declined=outcomes.SEVERAL_HANDS,
            advice=wording.several_hands({one.query.name: one.verdict for one in answers}),
            needed=None,
            likeness=None,
            parts=answers,
        )

    def _answer(self, query: Query, leave_out: Collection[str]) -> HandAnswer:
        known, own = self.known, withheld_letters(self.reference.corpus, query.withheld)
        if own[self.reference.shapes.rows].any():
            raise ValueError("Prepare the reference without the query's own document.")
        shapes = query.shapes(self.reference.space, leave_out)
        counts = row_counts(query.corpus)[shapes.rows]
        letters = int(counts.sum())
        scarce = too_few_advice(query, letters, self.reference) if letters < LEAST_LETTERS else ""
        if letters == 0:
            return HandAnswer(query, self, 0, declined=TOO_FEW, advice=scarce)
        found = known.judge.judge(shapes, counts)
        evidence = self._evidence(query, shapes, found)
        declined = TOO_FEW if scarce else self._objection(query, shapes) or found.declined
        weighed = declined not in (TOO_FEW, OUT_OF_RANGE)
        advice = scarce or wording.advice(declined, known, found, evidence)
        lost = sorted(set(self.reference.corpus.table["hand"][own]) - set(known.hands))
        # Beside a sole other hand, the question is whether it is by that one, and the grade stands.
        sole = found.likeness is not None and known.candidates.sum() == 1
        if lost and not sole and declined not in (None, TOO_FEW):
            declined = outcomes.ALREADY_KNOWN
            advice = wording.already_known(lost, has_other_pages(self.reference.corpus, query))
        graded = weighed and declined != outcomes.ALREADY_KNOWN
        scores = pd.DataFrame({"hand": known.hands, "score": found.scores})
        scores = scores.sort_values("score", ascending=False, kind="stable")
        named = known.candidates[scores.index]
        return HandAnswer(
            query,
            self,
            letters,
            scores[named].reset_index(drop=True),
            None if declined else str(known.hands[found.first]),
            declined,
            advice,
            wording.cautions(known, found, declined is None) if graded else (),
            found.needed if weighed else None,
            evidence,
            found.likeness if graded else None,
            scores[~named].head(COHORT).reset_index(drop=True),
        )

    def _objection(self, query: Query, shapes: Shapes) -> str | None:
        novelty = self.known.novelty
        if novelty is None or self.known.candidates.sum() < LEAST_HANDS:
            return None
        strange = novelty.strangeness(shapes, query.model_labelled) > novelty.limit
        return OUT_OF_RANGE if strange else None

    def _evidence(self, query: Query, shapes: Shapes, found: Judgement) -> Evidence:
        pair = np.array([found.first, found.rival])
        model, rival = (self.known.writers == pair[:, None]).astype(float)
        first, second = self.known.hands[pair].tolist()
        return Evidence(
            query, shapes, self.reference, found.worth, 0.0, model, rival, first, second
        )


def prepare_attribution(
    corpus: Corpus, withheld: Collection[str] = (), progress: Progress = silent
) -> Attributor:
    """Fit and validate on the hands of a corpus, without the `withheld` documents and pages."""
    return Attributor(know_hands(corpus, withheld, progress))


def attribution_queries(
    reference: Corpus, query: Corpus, other_pages: bool = False, progress: Progress = silent
) -> list[Query]:
    """The query's documents. With `other_pages`, only their own pages are withheld from them."""
    queries = split_queries(reference, query, for_dating=False, progress=progress)
    return withhold_pages(reference, queries, other_pages)


def attribute_documents(
    reference: Corpus,
    query: Corpus,
    leave_out: Collection[str] = (),
    progress: Progress = silent,
    other_pages: bool = False,
) -> Iterator[HandAnswer]:
    """Rank the reference's hands for each document of the query."""
    return answer_queries(
        attribution_queries(reference, query, other_pages, part(progress, 0, 0.1)),
        lambda withheld, share: prepare_attribution(reference, withheld, share),
        lambda attributor, document: attributor.attribute(
            document, leave_out, query_parts(document)
        ),
        part(progress, 0.1, 1),
    )
