"""Who wrote a document: the hands in order, and a match only where the evidence supports one."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.attribution.calibration import (
    LEAST_HANDS,
    MatchBar,
    validate_hands,
)
from tdcore.analysis.paleography.attribution.models import HandModels, leads
from tdcore.analysis.paleography.evidence import OUT_OF_RANGE, TOO_FEW, Evidence, too_few_advice
from tdcore.analysis.paleography.features import Shapes
from tdcore.analysis.paleography.novelty import Familiarity
from tdcore.analysis.paleography.queries import Query, answer_queries, split_queries
from tdcore.analysis.paleography.reference import Reference
from tdcore.analysis.paleography.trials import LEAST_LETTERS, deal_folds, whole_query
from tdcore.arrays import Floats, Ints, Labels
from tdcore.corpus.letters import Corpus
from tdcore.errors import InputError
from tdcore.limits import MAX_CLASSES
from tdcore.progress import Progress, part, silent

NONE_OF_THESE = "none of these hands"
UNPROVEN = "the nearest hand is not proven"
TWO_ALIKE = "two hands fit about equally"
TOO_FEW_HANDS = "too few hands to judge by"


@dataclass(frozen=True, eq=False)
class HandAnswer:
    """The hands ranked for one document. Where `declined` gives a reason there is no `match`.

    `ranking` has the columns hand and score. The first hand matches if its score passes `needed`,
    which rises with the runner-up's score and with how well a stranger would fit.
    """

    query: Query
    attributor: "Attributor"
    letters: int
    ranking: pd.DataFrame
    match: str | None = None
    declined: str | None = None
    advice: str = ""
    cautions: tuple[str, ...] = ()
    needed: float | None = None
    evidence: Evidence | None = None

    @property
    def reference(self) -> Reference:
        """What the query was compared with."""
        return self.attributor.reference

    @property
    def headline(self) -> str:
        """The answer in a line."""
        return f"No match: {self.declined}" if self.match is None else f"Matches {self.match}"

    def record(self) -> dict[str, Any]:
        """The answer as plain values. The contributions add up to the first score."""
        why = self.evidence
        return {
            "document": self.query.name,
            "ranking": self.ranking["hand"].tolist(),
            "match": self.match,
            "scores": self.ranking["score"].tolist(),
            **{name: getattr(self, name) for name in ("letters", "needed", "declined")},
            "advice": self.advice,
            "notes": [*self.query.notes, *self.cautions],
            "contributions": why.by_letter.to_dict("records") if why else [],
            "validation": self.attributor.validation,
        }


@dataclass(frozen=True, eq=False)
class Attributor:
    """A reference prepared for attribution. `writers` gives each crop's place in `hands`."""

    reference: Reference
    hands: Labels
    writers: Ints
    models: HandModels
    bar: MatchBar
    familiarity: Familiarity
    validation: dict[str, Any]

    def attribute(self, query: Query, leave_out: Collection[str] = ()) -> HandAnswer:
        """Rank the hands for one document, without any of the letters in `leave_out`."""
        if query.withheld & set(self.reference.documents):
            raise ValueError("Prepare the reference without the query's own document.")
        shapes = query.shapes(self.reference.space, leave_out)
        if len(shapes) == 0:
            nobody = pd.DataFrame({"hand": [], "score": []})
            advice = too_few_advice(query, 0, self.reference)
            return HandAnswer(query, self, 0, nobody, declined=TOO_FEW, advice=advice)
        scores, strangers = self.models.judge(shapes, whole_query(shapes))
        order = np.argsort(-scores[0], kind="stable")
        declined, advice = self._objection(query, shapes, scores, strangers)
        needed = float(scores.max() - leads(scores, strangers)[0]) + self.bar.at(len(shapes))
        return HandAnswer(
            query,
            self,
            len(shapes),
            pd.DataFrame({"hand": self.hands[order], "score": scores[0, order]}),
            None if declined else str(self.hands[order[0]]),
            declined,
            advice,
            () if declined else self._cautions(),
            None if declined in (TOO_FEW, TOO_FEW_HANDS, OUT_OF_RANGE) else max(needed, 0.0),
            self._evidence(query, shapes, *order[:2]),
        )

    def _objection(
        self, query: Query, shapes: Shapes, scores: Floats, strangers: Floats
    ) -> tuple[str | None, str]:
        first, second = self.hands[np.argsort(-scores[0], kind="stable")[:2]]
        if len(shapes) < LEAST_LETTERS:
            return TOO_FEW, too_few_advice(query, len(shapes), self.reference)
        if not self.bar.is_set:
            return TOO_FEW_HANDS, (
                f"{first} is the nearer, but it takes at least {LEAST_HANDS} hands to learn how "
                "near a stranger comes. Add other hands of the same script."
            )
        if self.familiarity.strangeness(shapes, query.model_labelled) > self.familiarity.limit:
            return OUT_OF_RANGE, (
                "Its letters are unlike those of any hand here. Add hands in its kind of script, "
                "and check that its letters are cut and labelled as the reference's are."
            )
        bar = self.bar.at(len(shapes))
        best, runner_up, third = -np.sort(-scores[0])[:3]
        lead = leads(scores, strangers)[0]
        if lead > bar and best > 0:
            return None, ""
        if leads(scores, strangers, 2)[0] > bar and best - runner_up < runner_up - max(third, 0):
            return TWO_ALIKE, (
                f"{first} and {second} both stand out from the rest. If they are one scribe, give "
                "them one name in the hand column; if not, cut more of the letters that part them."
            )
        if not self.bar.rules_out(lead, len(shapes), self.validation["shortfall"]):
            return UNPROVEN, (
                f"{first} is the nearest and may be the scribe, but scribes who are not in "
                "the reference sometimes come as near. More letters, or more hands of the same "
                "script to compare with, would settle it."
            )
        return NONE_OF_THESE, (
            f"{first} is the nearest, but no nearer than scribes who are not in the reference "
            "come. Add other candidate hands, or more of the query's letters."
        )

    def _cautions(self) -> tuple[str, ...]:
        found = self.validation
        cautions = {
            "The reference could only be tested on naming a document from its own letters, which "
            "is a stand-in for naming a scribe, and easier.": found["held_out"] == "letters",
            "The photographs' tone alone names these hands as well as the letters do. Tone is not "
            "used, but check the strokes: pen, support and camera also leave their mark.": (
                found["tone_first"] >= found["right_first"]
            ),
            f"The bar for a match rests on only {len(self.hands)} hands, and is itself rough.": (
                len(self.hands) < 20
            ),
        }
        return tuple(caution for caution, applies in cautions.items() if applies)

    def _evidence(self, query: Query, shapes: Shapes, first: int, second: int) -> Evidence:
        def worth(crops: Shapes) -> Floats:
            return self.models.scores(crops)[:, first]

        model, rival = (self.writers == np.array([[first], [second]])).astype(float)
        names = (str(self.hands[first]), str(self.hands[second]))
        return Evidence(query, shapes, self.reference, worth, 0.0, model, rival, *names)


def prepare_attribution(
    corpus: Corpus, withheld: Collection[str] = (), progress: Progress = silent
) -> Attributor:
    """Fit and validate on the hands of a corpus, as if the `withheld` documents were not in it."""
    named = corpus.column("hand")
    if not 2 <= len(set(named) - {""}) <= MAX_CLASSES:
        raise InputError(
            f"Attribution needs from 2 to {MAX_CLASSES:,} hands, and the reference has "
            f"{len(set(named) - {''}):,}. Give its table a hand or a document column."
        )
    progress(0.0, "Measuring the letters' strokes")
    reference = Reference.gather(corpus, named != "", withheld)
    hands, writers = np.unique(named[reference.shapes.rows], return_inverse=True)
    if len(hands) < 2:
        raise InputError("Besides the query, the reference has only one hand. Add another.")
    by_hand = replace(reference.shapes, owners=writers)
    folds = deal_folds(np.arange(len(hands)), np.arange(len(hands), dtype=float))
    bar = MatchBar.rehearse(reference, by_hand, folds, part(progress, 0.2, 0.7))
    validation = validate_hands(reference, by_hand, bar, part(progress, 0.7, 0.95))
    models = HandModels.fit(by_hand, reference.size, len(hands))
    familiarity = Familiarity.fit(reference.shapes, folds[writers], reference.size)
    return Attributor(reference, hands, writers, models, bar, familiarity, validation)


def attribute_documents(
    reference: Corpus, query: Corpus, leave_out: Collection[str] = (), progress: Progress = silent
) -> Iterator[HandAnswer]:
    """Rank the reference's hands for each document of the query."""
    return answer_queries(
        split_queries(reference, query, for_dating=False, progress=part(progress, 0, 0.1)),
        lambda withheld, share: prepare_attribution(reference, withheld, share),
        lambda attributor, document: attributor.attribute(document, leave_out),
        part(progress, 0.1, 1),
    )
