"""How far to trust an answer: the reference's own held-out record, beside its controls."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.attribution.answers import HandAnswer, attribute_documents
from tdcore.analysis.paleography.attribution.calibration import KEPT_OUT
from tdcore.analysis.paleography.dating.answers import DateAnswer, date_documents
from tdcore.errors import InputError

Answer = DateAnswer | HandAnswer


@dataclass(frozen=True, eq=False)
class Trust:
    """A few sentences, and a table of each method with its one figure, the letters' first."""

    summary: str
    table: pd.DataFrame


def both_answers(answer: Answer, leave_out: Collection[str]) -> list[Answer]:
    """The date and then the hand of a query of one document, as far as the reference allows."""
    reference, query = answer.reference.corpus, answer.query.corpus
    with suppress(InputError):
        if isinstance(answer, DateAnswer):
            return [answer, *attribute_documents(reference, query, leave_out)]
        return [*date_documents(reference, query, leave_out), answer]
    return [answer]


def trust_in(answer: Answer, by_region: pd.DataFrame | None = None) -> Trust:
    """The record of the reference that gave this answer. `by_region` is `regions_held_out`."""
    return _dates(answer, by_region) if isinstance(answer, DateAnswer) else _hands(answer)


def _table(figures: dict[str, float], column: str) -> pd.DataFrame:
    return pd.DataFrame({"method": list(figures), column: [*figures.values()]}).dropna()


def _dates(answer: DateAnswer, by_region: pd.DataFrame | None) -> Trust:
    found = answer.dater.errors
    figures = {"Letter shapes": found["mean_error"]}
    how = "in turn" if found["groups"] == found["documents"] else "hand by hand"
    summary = (
        f"Held out {how}, the reference's {found['documents']} documents were dated with a mean "
        f"error of {found['mean_error']:.0f} years, and {found['coverage']:.0%} fell within their "
        f"interval. Always guessing the median errs by {found['median_guess_error']:.0f} years"
    )
    tone = found["tone_error"]
    summary += "." if np.isnan(tone) else f", and the photographs' tone alone by {tone:.0f}."
    if by_region is not None and len(by_region):
        figures["Letter shapes, whole regions held out"] = error = by_region["error"].mean()
        summary += f" With whole regions held out, the error is {error:.0f} years."
    figures |= {"Tone alone": tone, "The median guess": found["median_guess_error"]}
    return Trust(summary, _table(figures, "mean error, years"))


def _hands(answer: HandAnswer) -> Trust:
    found = answer.attributor.validation
    how = (
        "With whole documents held out"
        if found["held_out"] == "documents"
        else f"From {KEPT_OUT} letters kept out of a document (a stand-in for naming a scribe)"
    )
    summary = "The documents have too few letters to test how often the right hand comes first."
    if found["trials"]:
        summary = (
            f"{how}, the right hand of {found['hands']} came first in {found['right_first']:.0%} "
            f"of {found['trials']} trials, and was named as a match in {found['right_match']:.0%}."
        )
    if not np.isnan(found["tone_first"]):
        summary += f" The photographs' tone alone put it first in {found['tone_first']:.0%}."
    if answer.attributor.bar.is_set:
        summary += f" With the true hand absent, {found['false_match']:.0%} drew a false match."
    rates = {"Letter shapes": "right_first", "Tone alone": "tone_first", "Chance": "chance"}
    figures = {method: 100 * found[name] for method, name in rates.items()}
    return Trust(summary, _table(figures, "right hand first, %"))
