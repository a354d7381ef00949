"""A reference prepared for dating, and how it answers one query."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.controls import median_guesses, tone_guesses
from tdcore.analysis.paleography.dating.estimator import DateEstimator
from tdcore.analysis.paleography.dating.reasons import date_evidence, nearest_documents
from tdcore.analysis.paleography.dating.result import DateAnswer, OpenSide
from tdcore.analysis.paleography.dating.wider import Opinion, WideCheck
from tdcore.analysis.paleography.evidence import OUT_OF_RANGE, TOO_FEW, too_few_advice
from tdcore.analysis.paleography.features import letter_centroids
from tdcore.analysis.paleography.novelty import UNUSUAL, Novelty
from tdcore.analysis.paleography.queries import Query
from tdcore.analysis.paleography.reference import Reference
from tdcore.analysis.paleography.trials import LEAST_LETTERS, deal_folds
from tdcore.corpus.years import span_text, whole_year, year_text

_SIDES: tuple[OpenSide | None, ...] = (None, "before", "after", "both")


@dataclass(frozen=True, eq=False)
class Dater:
    """A fitted reference. `suspects` has the document and date of each that was set aside."""

    reference: Reference
    estimator: DateEstimator
    suspects: pd.DataFrame

    @property
    def span(self) -> tuple[int, int]:
        """The first and last years of the reference."""
        dates = self.reference.dates
        return whole_year(float(dates.min())), whole_year(float(dates.max()))

    @cached_property
    def novelty(self) -> Novelty:
        """How strange the reference's own documents are, held out."""
        reference = self.reference
        if reference.library:
            return Novelty.of(reference.library)
        folds = deal_folds(reference.scribes, reference.dates.mean(axis=1))
        return Novelty.fit(reference.shapes, folds[reference.shapes.owners], reference.size)

    @cached_property
    def wide_check(self) -> WideCheck | None:
        """The built-in reference that this one's answers are checked against, if there is one."""
        return WideCheck.of(self.reference)

    @cached_property
    def held_out(self) -> pd.DataFrame:
        """Each reference document dated without itself, beside the two controls."""
        reference, estimator = self.reference, self.estimator
        found = estimator.calibration().intervals(estimator.likeness, estimator.together)
        table = pd.DataFrame(
            {
                "document": reference.documents,
                "from": reference.dates[:, 0],
                "to": reference.dates[:, 1],
                **dict(zip(("year", "low", "high"), found.clip(*self.span).T, strict=True)),
                "median guess": median_guesses(reference.dates, reference.scribes),
                "tone alone": tone_guesses(reference, reference.scribes),
            }
        )
        return table.sort_values("document", ignore_index=True)

    @cached_property
    def errors(self) -> dict[str, float]:
        """Held-out errors in years, measured from the middle of each document's range."""
        table = self.held_out
        middles = table[["from", "to"]].mean(axis=1)
        misses = table[["year", "median guess", "tone alone"]].sub(middles, axis=0).abs()
        return {
            "documents": len(table),
            "groups": len(np.unique(self.reference.scribes)),
            "mean_error": float(misses["year"].mean()),
            "within_50": float((misses["year"] <= 50).mean()),
            "coverage": float(covered(table).mean()),
            "median_width": float((table["high"] - table["low"]).median()),
            "median_guess_error": float(misses["median guess"].mean()),
            "tone_error": float(misses["tone alone"].mean()),
        }

    def date(self, query: Query, leave_out: Collection[str] = ()) -> DateAnswer:
        """Date one document, without any of the letters in `leave_out`."""
        reference, estimator = self.reference, self.estimator
        if query.withheld & set(reference.documents):
            raise ValueError("Prepare the reference without the query's own document.")
        shapes = query.shapes(reference.space, leave_out)
        centroids, counts = letter_centroids(shapes, query.corpus, reference.size)
        count = int(counts.sum())
        blank = DateAnswer(query, self, count, cautions=self._set_aside)
        if count < LEAST_LETTERS:
            return replace(blank, declined=TOO_FEW, advice=too_few_advice(query, count, reference))
        likeness, opinion = estimator.compare(centroids, counts), self._opinion(query, leave_out)
        # A library's measure of strangeness knows nothing of the documents that were added to it.
        added = reference.is_library and not reference.from_library[likeness.argmax()]
        # Its own labels are the reader's, so a query's may be too.
        guessed = query.unlabelled if reference.is_library else query.model_labelled
        strangeness = 0.0 if added else self.novelty.strangeness(shapes, guessed)
        before, after = (opinion.before, opinion.after) if opinion else (False, False)
        blank = replace(blank, strangeness=strangeness, wider=opinion.name if opinion else None)
        if strangeness > self.novelty.limit or (opinion and opinion.outside):
            side, advice = _SIDES[before + 2 * after], self._beyond_advice(opinion)
            return replace(blank, open=side, declined=OUT_OF_RANGE, advice=advice)
        calibration = estimator.calibration(count)
        year, low, high = calibration.intervals(likeness)[0]
        before, after = before or low < self._bounded[0] + 1, after or high > self._bounded[1] - 1
        shares = calibration.shares(likeness)[0]
        return replace(
            blank,
            year=whole_year(year),
            low=self.span[0] if before else whole_year(low),
            high=self.span[1] if after else whole_year(high),
            open=_SIDES[int(before) + 2 * int(after)],
            advice=self._beyond_advice(opinion) if opinion else "",
            cautions=(*self._set_aside, *self._cautions(count, strangeness)),
            evidence=date_evidence(estimator, query, shapes, calibration.blend, year),
            nearest=nearest_documents(reference, likeness[0]),
            curve=pd.DataFrame({"year": estimator.model.years, "share": shares}),
        )

    @property
    def _bounded(self) -> tuple[float, float]:
        """The years between which an interval is closed, as some document is likely beyond."""
        dates = self.reference.dates
        return (dates @ [0.75, 0.25]).min(), (dates @ [0.25, 0.75]).max()

    def _opinion(self, query: Query, leave_out: Collection[str]) -> Opinion | None:
        if self.wide_check is None:
            return None
        shapes = query.shapes(self.wide_check.wide.reference.space, leave_out)
        return self.wide_check.opinion(query.name, query.corpus, shapes)

    def _beyond_advice(self, opinion: Opinion | None) -> str:
        span = span_text(*self.span)
        if opinion:
            return (
                f"The built-in reference “{opinion.name}” puts it about {year_text(opinion.year)}, "
                f"so it may lie outside this one, which runs from {span}. "
                f"Date it against “{opinion.name}”, or add documents of that time."
            )
        return (
            f"Its letters are unlike those of the reference, which runs from {span}. Add dated "
            "documents in its kind of script, and check that its letters are cut and labelled as "
            "the reference's are."
        )

    @property
    def _set_aside(self) -> tuple[str, ...]:
        return tuple(
            f"{name} was set aside: its date, {date}, is far from all the others, and its letters "
            "do not bear that out. Correct the date, or confirm it."
            for name, date in self.suspects.to_numpy()
        )

    def _cautions(self, count: int, strangeness: float) -> tuple[str, ...]:
        errors = self.errors
        telling = 0.85 * errors["median_guess_error"]
        cautions = {
            "On this reference the letters date documents little better than guessing the median, "
            "or worse. More dated documents would help.": errors["mean_error"] > telling,
            "The photographs' tone alone dates this reference as well as the letters do, so what "
            "looks like period may be the photography. Mix the sources of each period.": (
                errors["tone_error"] <= min(errors["mean_error"], telling)
            ),
            f"The interval rests on only {errors['documents']} documents, and is itself rough.": (
                errors["documents"] < 20
            ),
            "The letters are unusual for this reference, so the error may be larger than shown.": (
                strangeness > UNUSUAL
            ),
            f"There are only {count} letters. More would narrow the interval.": (
                count < min(20, np.median(self.reference.counts.sum(axis=1)))
            ),
        }
        return tuple(caution for caution, applies in cautions.items() if applies)


def covered(table: pd.DataFrame) -> pd.Series:
    """The share of each row's range (from, to) that lies within its interval (low, high)."""
    first, last = table["from"] - 0.5, table["to"] + 0.5
    inside = last.clip(upper=table["high"] + 0.5) - first.clip(lower=table["low"] - 0.5)
    return inside.clip(lower=0) / (last - first)
