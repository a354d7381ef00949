"""Start: a trained alphabet, the offer of real letters, and the ways in."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.parts.runtime import jobs
from pages.parts.widgets import corpora, show
from pages.parts.widgets.text import escape
from tdcore.analysis.explanation.sketch import sketch_alphabet
from tdcore.corpus.datasets import DATASETS
from tdcore.figures.sketch import sketch_picture

SIMULATED, REAL = "teaching", "hell-char"

WAYS_IN = {
    "Study your manuscripts": (
        "Cut letters from your photographs, compare the hands, and date an undated one.",
        {"folios": "Start from photographs", "date": "See a manuscript dated"},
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
.st-key-alphabet::before { content: ""; height: calc(24.5cqw + 5.6rem); }
.st-key-alphabet::before, .st-key-alphabet > * { grid-area: 1 / 1; }
</style>"""


def show_alphabet(name: str, place: DeltaGenerator) -> None:
    corpus = corpora.load_corpus(name)
    kind = "simulated" if corpus.simulated else "real"
    picture = jobs.compute(
        ("sketch", name),
        lambda progress: sketch_picture(sketch_alphabet(corpus), f"A {kind} letter"),
        f"Learning the {kind} alphabet",
        shared=True,
    )
    with place.container(gap="xxsmall"):
        alt = f"Each letter of the {kind} alphabet, with its centroid and its tangent"
        show.picture(picture, f"{kind}-alphabet", alt, width="stretch")
        st.markdown(
            f"Learnt on this computer from {len(corpus):,} **{kind}** letters. A letter's "
            "**centroid** is its typical shape, and a **tangent** is one way in which scribes "
            "vary it: red adds ink and blue takes it away."
        )


show.heading(
    "Tangent Scriptorium",
    "Compare, date and attribute handwriting, and see the strokes behind every answer.",
)
st.html(_KEEP_ROOM)
alphabet = st.container(key="alphabet").empty()
offer = st.container(border=True, gap="xsmall")
for column, (title, (words, links)) in zip(st.columns(3), WAYS_IN.items(), strict=True):
    with column.container(gap="xxsmall"):
        st.header(title, anchor=False)
        st.markdown(words)
        for page, label in links.items():
            st.page_link(f"pages/{page}.py", label=label, icon=":material/arrow_forward:")

papyri, is_real = DATASETS[REAL], corpora.chosen_name() == REAL
with offer, st.container(horizontal=True, vertical_alignment="center", wrap=False):
    if is_real:
        st.button("Back to the simulated letters", on_click=corpora.use_corpus, args=(SIMULATED,))
    else:
        cost = "" if papyri.is_ready() else f" (downloads about {papyri.megabytes:.0f} MB)"
        label = f"Use real letters{cost}"
        st.button(label, type="primary", on_click=corpora.use_corpus, args=(REAL,))
    st.caption(f"**Greek: {escape(papyri.summary)}** {escape(papyri.credit)}", width="stretch")

# The simulated alphabet stays up while the real one is on its way.
if not (is_real and jobs.is_known(("sketch", REAL), shared=True)):
    show_alphabet(SIMULATED, alphabet)
if is_real:
    with offer:
        show_alphabet(REAL, alphabet)
