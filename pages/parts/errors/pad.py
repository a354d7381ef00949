"""A pad on which to write a letter, and what the model makes of it."""

import streamlit as st

from pages.parts.errors.cell import RESIDUAL_KEY, Errors
from pages.parts.runtime import state
from pages.parts.runtime.state import View
from pages.parts.widgets.components import component
from pages.parts.widgets.picture_rows import picture_rows
from pages.parts.widgets.text import escape
from tdcore.analysis.explanation import handwriting
from tdcore.analysis.rejection import AMBIGUOUS, UNLIKE, RejectRule
from tdcore.errors import InputError
from tdcore.figures.models import LIKENESS_HEADERS, likeness_row
from tdcore.models.base import DistanceClassifier

_VERDICTS = {
    "": "**Read as {0}.** The runner-up is {1}.",
    AMBIGUOUS: "**Rejected as ambiguous:** {0} and {1} are too close to call.",
    UNLIKE: "**Rejected as unlike any class:** even the closest, {0}, is too far.",
}


def _take_drawing() -> None:
    if sent := st.session_state["pad"].get("drawing"):
        state.change(drawing=sent["text"] or None)


@st.fragment
def drawing_pad(
    view: View[Errors], classifier: DistanceClassifier, rule: RejectRule, pen: handwriting.Pen
) -> None:
    """The pad, and beside it the letter's nearest point on each of the closest models."""
    pad, answer = st.columns([2, 3], gap="large")
    text = view.state.drawing or ""
    try:
        strokes = handwriting.parse_strokes(text)
    except InputError as error:
        answer.warning(escape(error))
        text, strokes = "", []
    with pad:
        limits = {"signs": handwriting.SIGNS, "most": handwriting.MOST_SIGNS}
        component("pad")(data={"text": text, **limits}, key="pad", on_drawing_change=_take_drawing)
    with answer:
        if not strokes:
            st.markdown(
                "Write one letter with the mouse or a finger. It is brought to the size and pen of "
                "the corpus, and read under the thresholds above. Then try a scribble."
            )
            return
        image = handwriting.render(strokes, pen)
        reason, found = handwriting.read_letter(classifier, rule, image)
        st.markdown(_VERDICTS[reason].format(*(escape(one.label) for one in found)))
        roles = ("Closest", "Second", "Third")
        rows = [likeness_row(role, image, one) for role, one in zip(roles, found, strict=False)]
        picture_rows(rows, LIKENESS_HEADERS, "your-letter", 84)
        st.caption(RESIDUAL_KEY)
