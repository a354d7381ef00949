"""When a document was written: a year, an 80% interval, and the letters that say so."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.controls import median_guesses, tone_guesses
from tdcore.analysis.paleography.dating.calibration import PERIOD_READINGS, Calibration, DateModels
from tdcore.analysis.paleography.dating.models import WIDTHS, memberships
from tdcore.analysis.paleography.evidence import OUT_OF_RANGE, TOO_FEW, Evidence, too_few_advice
from tdcore.analysis.paleography.features import Shapes
from tdcore.analysis.paleography.novelty import UNUSUAL, Familiarity
from tdcore.analysis.paleography.queries import (
    Query,
    answer_queries,
    document_names,
    split_queries,
)
from tdcore.analysis.paleography.reference import Reference
from tdcore.analysis.paleography.trials import LEAST_LETTERS, deal_folds, whole_query
from tdcore.analysis.paleography.years import span_text, whole_year, year_text
from tdcore.arrays import Bools, Floats, Ints
from tdcore.corpus.letters import Corpus
from tdcore.errors import InputError
from tdcore.progress import Progress, part, silent

LEAST_DOCUMENTS = 4
"""Fewer held-out errors than this cannot support an 80% interval."""


@dataclass(frozen=True, eq=False)
class DateAnswer:
    """A date for one document. Where `declined` gives a reason there is none, but `advice`.

    `nearest` lists the reference's documents, from the most like the query.
    """

    query: Query
    dater: "Dater"
    letters: int
    year: int | None = None
    low: int | None = None
    high: int | None = None
    declined: str | None = None
    advice: str = ""
    cautions: tuple[str, ...] = ()
    strangeness: float | None = None
    evidence: Evidence | None = None
    nearest: pd.DataFrame | None = None

    @property
    def reference(self) -> Reference:
        """What the query was compared with."""
        return self.dater.reference

    @property
    def headline(self) -> str:
        """The answer in a line."""
        if self.year is None or self.low is None or self.high is None:
            return f"No date: {self.declined}"
        return f"About {year_text(self.year)} (80% interval {span_text(self.low, self.high)})"

    def record(self) -> dict[str, Any]:
        """The answer as plain values. `start` plus the contributions is the unrounded year."""
        why = self.evidence
        return {
            "document": self.query.name,
            **{name: getattr(self, name) for name in ("year", "low", "high", "letters")},
            "declined": self.declined,
            "advice": self.advice,
            "notes": [*self.query.notes, *self.cautions],
            "start": why and why.start,
            "contributions": why.by_letter.to_dict("records") if why else [],
            "nearest": [] if self.nearest is None else self.nearest["document"][:5].tolist(),
            "validation": self.dater.errors,
        }


@dataclass(frozen=True, eq=False)
class Dater:
    """A reference prepared for dating. `folds` gives each document's fold."""

    reference: Reference
    folds: Ints
    models: DateModels
    calibration: Calibration
    familiarity: Familiarity

    @cached_property
    def held_out(self) -> pd.DataFrame:
        """Each reference document dated without itself, beside the two controls."""
        dates, (estimates, reaches) = self.reference.dates, self.calibration.held_out
        return pd.DataFrame(
            {
                "document": self.reference.documents,
                "from": dates[:, 0],
                "to": dates[:, 1],
                "year": estimates,
                "low": estimates - reaches,
                "high": estimates + reaches,
                "median guess": median_guesses(dates, self.folds),
                "tone alone": tone_guesses(self.reference, self.folds),
            }
        )

    @cached_property
    def errors(self) -> dict[str, float]:
        """Held-out errors in years, measured from the middle of each document's range."""
        table, middles = self.held_out, self.reference.dates.mean(axis=1)
        misses = table[["year", "median guess", "tone alone"]].sub(middles, axis=0).abs()
        _, reaches = self.calibration.held_out
        return {
            "documents": len(table),
            "groups": len(np.unique(self.reference.scribes)),
            "mean_error": float(misses["year"].mean()),
            "within_50": float((misses["year"] <= 50).mean()),
            "coverage": float((misses["year"] <= reaches).mean()),
            "median_width": float(2 * np.median(reaches)),
            "median_guess_error": float(misses["median guess"].mean()),
            "tone_error": float(misses["tone alone"].mean()),
        }

    def date(self, query: Query, leave_out: Collection[str] = ()) -> DateAnswer:
        """Date one document, without any of the letters in `leave_out`."""
        if query.withheld & set(self.reference.documents):
            raise ValueError("Prepare the reference without the query's own document.")
        shapes = query.shapes(self.reference.space, leave_out)
        count = len(shapes)
        if count < LEAST_LETTERS:
            advice = too_few_advice(query, count, self.reference)
            return DateAnswer(query, self, count, declined=TOO_FEW, advice=advice)
        strangeness = self.familiarity.strangeness(shapes, query.model_labelled)
        if strangeness > self.familiarity.limit:
            dates = self.reference.dates
            advice = (
                f"Its letters are unlike those of the reference, which runs from "
                f"{span_text(dates.min(), dates.max())}. Add dated documents in its kind of "
                "script, and check that its letters are cut and labelled as the reference's are."
            )
            return DateAnswer(
                query, self, count, declined=OUT_OF_RANGE, advice=advice, strangeness=strangeness
            )
        blend = self.calibration.blend(count)
        readings = self.models.read(shapes, whole_query(shapes))
        year, doubt = (float(values[0]) for values in readings.blended(blend))
        reach = self.calibration.reach(count, doubt, readings.kin[0])
        # Far beyond its own dates a reference says nothing, however wide its errors.
        first, last = self.reference.dates.min(), self.reference.dates.max()
        low = max(year - reach, min(first, year) - (last - first) / 4)
        high = min(year + reach, max(last, year) + (last - first) / 4)
        return DateAnswer(
            query,
            self,
            count,
            whole_year(year),
            whole_year(low),
            whole_year(high),
            cautions=self._cautions(year, count, strangeness),
            strangeness=strangeness,
            evidence=self._evidence(query, shapes, blend, year),
            nearest=self._nearest(shapes),
        )

    def _cautions(self, year: float, count: int, strangeness: float) -> tuple[str, ...]:
        errors, (early, late) = self.errors, self.models.periods.vote.years[[0, -1]]
        margin, telling = (late - early) / 12, 0.85 * errors["median_guess_error"]
        edge = "an earlier" if year < (early + late) / 2 else "a later"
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
            f"The date is at the edge of the reference, which cannot rule out {edge} one.": (
                not early + margin < year < late - margin
            ),
            "The letters are unusual for this reference, so the error may be larger than shown.": (
                strangeness > UNUSUAL
            ),
            f"There are only {count} letters. More would narrow the interval.": (
                count < min(20, self.calibration.sizes[-1])
            ),
        }
        return tuple(caution for caution, applies in cautions.items() if applies)

    def _evidence(self, query: Query, shapes: Shapes, blend: Floats, year: float) -> Evidence:
        periods, documents, trial = self.models.periods, self.models.documents, whole_query(shapes)
        of_periods = blend[:PERIOD_READINGS].reshape(len(WIDTHS), -1)
        of_documents = blend[PERIOD_READINGS:]
        slopes = periods.vote.slopes(self.models.support(shapes, trial)[0])
        period_slopes = np.einsum("ws,wsp->wp", of_periods, slopes)
        letter_slopes = np.tensordot(of_documents, documents.slopes(shapes, trial.weights), axes=1)

        def worth(crops: Shapes) -> Floats:
            departures = crops.vectors - documents.means[crops.letters]
            by_periods = np.einsum("nwp,wp->n", periods.support(crops), period_slopes)
            return by_periods + np.einsum("nd,nd->n", departures, letter_slopes[crops.letters])

        start = of_periods.sum() * periods.vote.years.mean() + of_documents @ documents.origins
        other = periods.vote.years[1 if year > start else -2]
        belongs = memberships(self.reference.dates, np.array([year, other]), WIDTHS[-1])
        model, rival = belongs[:, self.reference.shapes.owners]
        names = (f"about {year_text(year)}", f"about {year_text(other)}")
        return Evidence(query, shapes, self.reference, worth, float(start), model, rival, *names)

    def _nearest(self, shapes: Shapes) -> pd.DataFrame:
        likeness = self.models.documents.likeness(shapes, whole_query(shapes).weights)[0]
        best = np.argsort(-likeness)
        return pd.DataFrame(
            {
                "document": self.reference.documents[best],
                "from": self.reference.dates[best, 0],
                "to": self.reference.dates[best, 1],
                "likeness": likeness[best].astype(float),
            }
        )


def dated_letters(corpus: Corpus) -> Bools:
    """Which letters have a date with both ends known."""
    return corpus.table[["date_from", "date_to"]].notna().all(axis=1).to_numpy()


def can_date(corpus: Corpus) -> bool:
    """Whether a corpus has enough dated documents with labels to serve as a reference."""
    usable = dated_letters(corpus) & (corpus.labels != "")
    return len(set(document_names(corpus)[usable])) >= LEAST_DOCUMENTS


def prepare_dating(
    corpus: Corpus, withheld: Collection[str] = (), progress: Progress = silent
) -> Dater:
    """Fit and validate on the dated documents of a corpus, as if the `withheld` were not in it."""
    dated = dated_letters(corpus)
    _check_count(len(set(document_names(corpus)[dated]) - set(withheld)), bool(withheld))
    progress(0.0, "Measuring the letters' strokes")
    reference = Reference.gather(corpus, dated, withheld)
    _check_count(len(np.unique(reference.twins)), bool(withheld))
    middles = reference.dates.mean(axis=1)
    if np.ptp(middles) == 0:
        raise InputError("All the reference's documents have the same date. Add some of others.")
    shapes, folds = reference.shapes, deal_folds(reference.scribes, middles)
    calibration = Calibration.rehearse(reference, folds[shapes.owners], part(progress, 0.2, 0.9))
    progress(0.9, "Fitting the whole reference")
    models = DateModels.fit(shapes, reference.dates, reference.size)
    familiarity = Familiarity.fit(shapes, folds[shapes.owners], reference.size)
    return Dater(reference, folds, models, calibration, familiarity)


def _check_count(documents: int, withheld: bool) -> None:
    if documents < LEAST_DOCUMENTS:
        raise InputError(
            f"Dating needs at least {LEAST_DOCUMENTS} dated documents with labelled letters, and "
            f"the reference has {documents}{' besides the query' if withheld else ''}. "
            "Give its table a document column and a date column, such as 1150-1175 or s. xii."
        )


def date_documents(
    reference: Corpus, query: Corpus, leave_out: Collection[str] = (), progress: Progress = silent
) -> Iterator[DateAnswer]:
    """Date each document of the query against the reference."""
    return answer_queries(
        split_queries(reference, query, for_dating=True, progress=part(progress, 0, 0.1)),
        lambda withheld, share: prepare_dating(reference, withheld, share),
        lambda dater, document: dater.date(document, leave_out),
        part(progress, 0.1, 1),
    )
