"""The answer to "when?": a year, an 80% interval, and the letters that say so."""

from __future__ import annotations  # or a dataclass would load the lazy imports that it names

from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from tdcore.analysis.paleography.evidence import Evidence
from tdcore.analysis.paleography.queries import Query
from tdcore.analysis.paleography.reference import Reference
from tdcore.corpus.years import span_text, year_text
lazy from tdcore.analysis.paleography.dating.dater import Dater

METHOD = (
    "For dating, each document was modelled by a centroid of each letter, after damping the "
    "tangents along which one scribe's letters vary. The query's likeness to each dated document "
    "was turned into a vote for each year, by a kernel regression and by the likest documents, "
    "blended by their errors on held-out documents. The date is the mean of that vote. The 80% "
    "interval is a conformal one, from held-out documents of each period with as many letters as "
    "the query. A side is left open where it reaches the end of the reference, or where the "
    "built-in reference for the alphabet puts the query beyond it."
)

OpenSide = Literal["before", "after", "both"]


@dataclass(frozen=True, eq=False)
class DateAnswer:
    """A date for one document. Where `declined` gives a reason there is none, but `advice`.

    `open` names a side that the reference cannot bound; `low` or `high` is then the end of its
    span. `wider` names the built-in reference, if that puts the query beyond the span. `nearest`
    lists the documents from the most like the query, and `curve` each year's share of the vote.
    `parts` has an answer for each hand, where the query was found to have several.
    """

    query: Query
    dater: Dater
    letters: int
    year: int | None = None
    low: int | None = None
    high: int | None = None
    open: OpenSide | None = None
    declined: str | None = None
    advice: str = ""
    cautions: tuple[str, ...] = ()
    strangeness: float | None = None
    wider: str | None = None
    evidence: Evidence | None = None
    nearest: pd.DataFrame | None = None
    curve: pd.DataFrame | None = None
    parts: tuple[DateAnswer, ...] = ()

    @property
    def reference(self) -> Reference:
        """What the query was compared with."""
        return self.dater.reference

    @property
    def span(self) -> tuple[int, int]:
        """The first and last years of the reference."""
        return self.dater.span

    @property
    def interval_text(self) -> str:
        """Such as "1210 to 1290" or "1450 or later". Empty where there is no date."""
        if self.low is None or self.high is None:
            return ""
        return {
            None: span_text(self.low, self.high),
            "before": f"{year_text(self.high)} or earlier",
            "after": f"{year_text(self.low)} or later",
            "both": "open at both ends",
        }[self.open]

    @property
    def headline(self) -> str:
        """The answer in a line, with the document and the span that it was judged within."""
        verdict = (
            f"no date, {self.declined}"
            if self.year is None
            else f"about {year_text(self.year)} (80% interval {self.interval_text})"
        )
        return f"{self.query.name}: {verdict}; judged within {span_text(*self.span)}"

    def record(self) -> dict[str, Any]:
        """The answer as plain values. `start` plus the contributions is the unrounded year."""
        why = self.evidence
        plain = ("year", "low", "high", "open", "span", "headline", "letters", "declined", "advice")
        return {
            "document": self.query.name,
            **{name: getattr(self, name) for name in plain},
            "notes": [*self.query.notes, *self.cautions, *(part.headline for part in self.parts)],
            "parts": [part.record() for part in self.parts],
            "withheld": sorted(self.query.withheld),
            "set_aside": self.dater.suspects["document"].tolist(),
            "start": why and why.start,
            "contributions": why.by_letter.to_dict("records") if why else [],
            "nearest": [] if self.nearest is None else self.nearest["document"][:5].tolist(),
            "validation": self.dater.errors,
        }
