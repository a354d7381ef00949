"""Start: real letters through the centuries, a place to drop a photograph, and the ways in."""

from dataclasses import dataclass

import streamlit as st

from pages.parts.identify.asking import drop_zone
from pages.parts.identify.library import show_timeline
from pages.parts.runtime import jobs
from pages.parts.runtime.state import View
from pages.parts.widgets import corpora, show
from pages.parts.widgets.text import escape
from tdcore.analysis.explanation.sketch import sketch_alphabet
from tdcore.corpus.datasets import DATASETS
from tdcore.corpus.datasets.library import LIBRARY_CREDIT
from tdcore.figures.sketch import sketch_picture

SIMULATED, GREEK = "teaching", "hell-char"

WAYS_IN = {
    "Study your manuscripts": (
        "Find the scribes of a whole book, or compare and date a collection of your own.",
        {"codex": "Find the hands in a codex", "folios": "Start a project"},
    ),
    "Teach a class": (
        "Watch a model learn, one tangent at a time, and then see where it goes wrong.",
        {"train": "Watch it learn", "errors": "Open its mistakes"},
    ),
    "Test the methods": (
        "Set the classifiers side by side. Each is also a scikit-learn estimator in `tdcore`.",
        {"compare": "Compare two models", "papers": "Reproduce the papers"},
    ),
}

# Without its room kept, the alphabet would push the links from under the pointer as it arrives.
_KEEP_ROOM = """<style>
.st-key-alphabet { display: grid; container-type: inline-size; }
.st-key-alphabet::before { content: ""; height: calc(38cqw + 6.2rem); }
.st-key-alphabet::before, .st-key-alphabet > * { grid-area: 1 / 1; }
</style>"""


@dataclass(frozen=True)
class State:
    corpus: str | None = None


def show_greek() -> None:
    corpus = corpora.load_corpus(GREEK)
    picture = jobs.compute(
        ("sketch", GREEK),
        lambda progress: sketch_picture(sketch_alphabet(corpus), "A real letter"),
        "Learning the Greek alphabet",
        shared=True,
    )
    alt = "Each letter of the Greek alphabet, with its centroid and its tangent"
    show.picture(picture, "greek-alphabet", alt, width="stretch")
    st.markdown(
        f"Learnt on this computer from {len(corpus):,} real letters. A **tangent** is one way in "
        "which scribes vary a letter: red adds ink and blue takes it away."
    )


View(State)
show.heading(
    "Tangent Scriptorium",
    "Date a manuscript, find its scribes, and see the strokes behind every answer.",
)
st.html(_KEEP_ROOM)
st.sidebar.caption(escape(LIBRARY_CREDIT))
left, right = st.columns((7, 3))
timeline = left.container(key="alphabet")
with right:
    st.header("Date a photograph", anchor=False)
    leaf = drop_zone("A leaf in Latin script. It needs no transcription.")
    if leaf is not None:
        st.switch_page("pages/identify.py", query_params={"leaf": leaf} if leaf else {})
    st.page_link("pages/identify.py", label="Or try an example", icon=":material/arrow_forward:")
for column, (title, (words, links)) in zip(st.columns(3), WAYS_IN.items(), strict=True):
    with column.container(gap="xxsmall"):
        st.header(title, anchor=False)
        st.markdown(words)
        for page, label in links.items():
            st.page_link(f"pages/{page}.py", label=label, icon=":material/arrow_forward:")
with timeline, st.container(gap="xxsmall"):
    show_timeline()

papyri, is_greek = DATASETS[GREEK], corpora.chosen_name() == GREEK
with st.container(border=True, gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="center"):
        if is_greek:
            st.button(
                "Teach with simulated letters", on_click=corpora.use_corpus, args=(SIMULATED,)
            )
        else:
            cost = "" if papyri.is_ready() else f" (downloads about {papyri.megabytes:.0f} MB)"
            st.button(f"Use real letters{cost}", on_click=corpora.use_corpus, args=(GREEK,))
        words = (
            f"**For the teaching pages, Greek: {escape(papyri.summary)}** {escape(papyri.credit)}"
        )
        st.caption(words, width="stretch")
    if is_greek:
        show_greek()
