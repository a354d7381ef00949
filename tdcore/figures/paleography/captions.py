"""The words that go with an answer's figures, on the page and in the report alike."""

from collections.abc import Sequence

from tdcore.analysis.paleography.attribution.answers import HandAnswer
from tdcore.analysis.paleography.attribution.background import COHORT
from tdcore.analysis.paleography.attribution.calibration import FALSE_MATCHES
from tdcore.analysis.paleography.dating import METHOD, DateAnswer
from tdcore.analysis.paleography.evidence import Evidence
from tdcore.analysis.paleography.trust import Answer
from tdcore.arrays import Bools, Ints
from tdcore.corpus.years import year_text

_SHAPES = (
    "Each crop was reduced to ink on a blank ground, so that the photograph's tone plays no part, "
    "and described by its proportions and the directions of its strokes. Only like letters were "
    "compared, and each letter's evidence was added up, following the tangent models of Sona, "
    "Sperduti and Starita (A Constructive Learning Algorithm for Discriminant Tangent Models). "
)
_ATTRIBUTION = (
    "For attribution, every hand was modelled by a centroid of each letter, "
    "drawn towards similar hands and its own general habit "
    "where examples are few, after damping the variation that is found within one hand. A match "
    "is named only if the best hand leads by a margin that hands absent from the reference "
    f"reached in {FALSE_MATCHES:.0%} of trials. Scores are not probabilities."
)
_AGAINST_LIBRARY = (
    "For attribution, the query's centroid of each letter was compared with each hand's, after "
    "damping the variation that is found within one hand and allowing for the number of examples. "
    "A match must lie about as near as two pages of one book do, and clearly nearer than any other "
    "hand, the Latin library's included. Both thresholds come from trials with that library's "
    "pages, which compare pages of one book. Scores are not probabilities."
)


def signed(value: float, digits: int) -> str:
    """A number with its sign, and a true minus."""
    return f"{value:+.{digits}f}".replace("-", "−")


def methods(answers: Sequence[Answer]) -> str:
    """A paragraph on the methods behind these answers, fit to cite."""
    return _SHAPES + " ".join(dict.fromkeys(map(_method, answers)))


def _method(answer: Answer) -> str:
    if isinstance(answer, DateAnswer):
        return METHOD
    return _AGAINST_LIBRARY if answer.attributor.uses_library else _ATTRIBUTION


def verdict(answer: Answer) -> str:
    """The answer in a few words, where its document is named already."""
    if isinstance(answer, HandAnswer):
        return answer.verdict
    if answer.year is None:
        return f"no date, {answer.declined}"
    return f"about {year_text(answer.year)} ({answer.interval_text})"


def score_axis(answer: HandAnswer) -> str:
    """What a score of 0 means."""
    if answer.attributor.uses_library:
        return f"Score; 0 is the mean of the library's nearest {COHORT}"
    return "Score; 0 is the fit of each letter's average form"


def _dissenters(evidence: Evidence, places: Ints) -> Bools:
    """Which of a letter's crops pull against the letter as a whole."""
    pulls = evidence.contributions[places]
    return pulls * pulls.sum() < 0


def crop_runs(evidence: Evidence, letter: str, length: int) -> dict[str, Ints]:
    """All a letter's crops, from the most agreeing, in runs that are named by what they hold."""
    places = evidence.places(letter)
    dissent, runs = _dissenters(evidence, places), {}
    for first in range(0, len(places), length):
        run, against = places[first : first + length], dissent[first : first + length].sum()
        name = f"{first + 1:,} to {first + len(run):,} of {len(places):,}"
        runs[f"{name}, {against} dissenting" if against else name] = run
    return runs


def crops_caption(answer: Answer, letter: str) -> str:
    """How all the query's crops of one letter divide."""
    evidence = answer.evidence
    assert evidence is not None
    pulls = evidence.contributions[evidence.places(letter)]
    up, down = int((pulls > 0).sum()), int((pulls < 0).sum())
    sides = (
        f"{up:,} pull the date later and {down:,} earlier"
        if isinstance(answer, DateAnswer)
        else f"{up:,} speak for {evidence.model_name} and {down:,} against"
    )
    return (
        f"Of the {len(pulls):,} crops of {letter}, {sides}. The dissenters come last. "
        f"The nearest examples, {evidence.model_name}, stand beside them."
    )


def strokes_caption(answer: Answer) -> str:
    """How to read the figure of deciding strokes."""
    red, blue = (
        ("pull the date later", "earlier")
        if isinstance(answer, DateAnswer)
        else ("speak for the first hand", "against it")
    )
    return (
        "The letters that did most for the answer, and last any that did most against it. Red "
        f"strokes {red}; blue ones, {blue}. "
        "The grey letters are centroids: averages from the reference"
        + (", or from one manuscript of the library." if answer.reference.is_library else ".")
    )


def catalogue_note(answer: Answer) -> str:
    """What the query's own table says, which played no part in the answer."""
    own = answer.query.corpus.table.iloc[answer.query.rows]
    dated = isinstance(answer, DateAnswer)
    given = own["date" if dated else "hand"].drop_duplicates()
    given = given[~given.isin([""] if dated else ["", answer.query.name])]
    if given.empty:
        return ""
    what = "date" if dated else "hand"
    return f"The query's own table gives its {what} as {', '.join(given[:3])}. That was not used."
