"""How far to trust an answer: the reference's own held-out record, beside its controls."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.attribution.answers import HandAnswer
from tdcore.analysis.paleography.attribution.background import library_record
from tdcore.analysis.paleography.attribution.validation import KEPT_OUT
from tdcore.analysis.paleography.dating import DateAnswer

Answer = DateAnswer | HandAnswer


@dataclass(frozen=True, eq=False)
class Trust:
    """A few sentences, and a table of each method with its one figure, the letters' first."""

    summary: str
    table: pd.DataFrame


def library_neighbours(answer: Answer, count: int = 8) -> list[str]:
    """The Latin library's manuscripts that are most like the query, if it was compared with any."""
    if not answer.reference.is_library:
        return []
    if isinstance(answer, DateAnswer):
        names = [] if answer.nearest is None else answer.nearest["document"].tolist()
    else:
        names = [*answer.ranking["hand"], *answer.background["hand"]]
    books = set(answer.reference.documents[answer.reference.from_library])
    return [name for name in names if name in books][:count]


def trust_in(answer: Answer, by_region: pd.DataFrame | None = None) -> Trust:
    """The record of the reference that gave this answer. `by_region` is `regions_held_out`."""
    return _dates(answer, by_region) if isinstance(answer, DateAnswer) else _hands(answer)


def _table(figures: dict[str, float], column: str) -> pd.DataFrame:
    return pd.DataFrame({"method": list(figures), column: [*figures.values()]}).dropna()


def _share(count: int, trials: int) -> str:
    """A rate with its count, such as "3 of 12 (25%)"."""
    return f"{count:,} of {trials:,} ({count / trials:.0%})"


def _dates(answer: DateAnswer, by_region: pd.DataFrame | None) -> Trust:
    found = answer.dater.errors
    figures = {"Letter shapes": found["mean_error"]}
    covered = _share(round(found["coverage"] * found["documents"]), int(found["documents"]))
    how = "in turn" if found["groups"] == found["documents"] else "hand by hand"
    summary = (
        f"Held out {how}, the reference's {found['documents']} documents were dated with a mean "
        f"error of {found['mean_error']:.0f} years, and {covered} fell within their "
        f"interval. Always guessing the median errs by {found['median_guess_error']:.0f} years"
    )
    tone = found["tone_error"]
    summary += "." if np.isnan(tone) else f", and the photographs' tone alone by {tone:.0f}."
    if by_region is not None and len(by_region):
        figures["Letter shapes, whole regions held out"] = error = by_region["error"].mean()
        summary += f" With whole regions held out, the error is {error:.0f} years."
    figures |= {"Tone alone": tone, "The median guess": found["median_guess_error"]}
    return Trust(summary, _table(figures, "mean error, years"))


_HELD_OUT = {
    "documents": "With whole documents held out",
    "pages": "With pages held out, as too few hands have a second document",
    "letters": f"From {KEPT_OUT} letters kept out of a document (a stand-in for naming a scribe)",
}


def _hands(answer: HandAnswer) -> Trust:
    found, sentences = answer.attributor.known.validation, []
    trials, figures = found.trials, dict[str, float]()
    if trials and found.hands == 1:
        matched = _share(found.right_match, trials)
        sentences.append(f"{_HELD_OUT[found.held_out]}, the hand matched in {matched} trials.")
    elif trials:
        sentences.append(
            f"{_HELD_OUT[found.held_out]}, the right hand of {found.hands} came first in "
            f"{_share(found.right_first, trials)} trials, and was named as a match in "
            f"{_share(found.right_match, trials)}."
        )
        figures = {"Letter shapes": 100 * found.right_first / trials}
        if found.tone_first is not None:
            toned = _share(found.tone_first, trials)
            sentences.append(f"The photographs' tone alone put it first in {toned}.")
            figures["Tone alone"] = 100 * found.tone_first / trials
        figures["Chance"] = 100 / found.hands
    if found.absent_trials:
        false = _share(found.false_match, found.absent_trials)
        sentences.append(f"With the true hand absent, {false} trials drew a false match.")
    if answer.attributor.uses_library:
        pages = library_record(found.hands)
        sentences.append(
            f"In the library, a page matched another page of its book in "
            f"{_share(pages['right_match'], pages['trials'])} trials, and with that book absent "
            f"it matched another in {_share(pages['false_match'], pages['trials'])}."
        )
    elif not trials:
        sentences.insert(0, "The documents have too few letters to test the ranking on.")
    return Trust(" ".join(sentences), _table(figures, "right hand first, %"))
