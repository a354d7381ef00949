"""The words that go with an answer's figures, on the page and in the report alike."""

from collections.abc import Sequence

from tdcore.analysis.paleography.attribution.calibration import FALSE_MATCHES
from tdcore.analysis.paleography.dating.answers import DateAnswer
from tdcore.analysis.paleography.dating.models import PERIODS
from tdcore.analysis.paleography.trust import Answer

_SHAPES = (
    "Each crop was reduced to ink on a blank ground, so that the photograph's tone plays no part, "
    "and described by its proportions and the directions of its strokes. Only like letters were "
    "compared, and each letter's evidence was added up, following the tangent models of Sona, "
    "Sperduti and Starita (A Constructive Learning Algorithm for Discriminant Tangent Models). "
)
_DATING = (
    f"For dating, every letter was modelled, by a centroid and damped tangents, in {PERIODS} "
    "overlapping periods. The periods' vote was blended with a vote of the most similar documents "
    "and a kernel regression over all of them, by weights chosen on held-out documents. The 80% "
    "interval is a conformal one, from the errors made on held-out documents with as many letters "
    "as the query, and is wider where those that resemble it were dated badly. No date is given to "
    "a query that lies much further from the reference's letters than its own documents do."
)
_ATTRIBUTION = (
    "For attribution, every hand was modelled by a centroid of each letter, "
    "drawn towards similar hands and its own general habit "
    "where examples are few, after damping the variation that is found within one hand. A match "
    "is named only if the best hand leads by a margin that hands absent from the reference "
    f"reached in {FALSE_MATCHES:.0%} of trials. Scores are not probabilities."
)


def signed(value: float, digits: int) -> str:
    """A number with its sign, and a true minus."""
    return f"{value:+.{digits}f}".replace("-", "−")


def methods(answers: Sequence[Answer]) -> str:
    """A paragraph on the methods behind these answers, fit to cite."""
    used = (_DATING if isinstance(answer, DateAnswer) else _ATTRIBUTION for answer in answers)
    return _SHAPES + " ".join(dict.fromkeys(used))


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
        "The grey letters are centroids: averages from the reference."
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
