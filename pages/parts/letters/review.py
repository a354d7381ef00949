"""The review queue: likely wrong labels, bad crops, and letters that wait for a person."""

from typing import Any

import streamlit as st

from pages.parts.letters.editing import PER_PAGE, SIZE, Letters, edit_bar
from pages.parts.runtime import jobs, state
from pages.parts.widgets import show
from pages.parts.widgets.sheet import letter_sheet
from tdcore.corpus.io.tables import csv_bytes
lazy from tdcore.analysis.curation.review import opinion_key, review_queue, second_opinion

_KINDS = {
    "Labels": (
        "wrong label",
        (
            "A model that never saw these letters reads them otherwise. "
            "It may be wrong itself: **Accept** keeps a label and clears it from here."
        ),
    ),
    "Crops": (
        "bad crop",
        (
            "These crops are unlike any letter, oddly shaped or almost blank. "
            "**Exclude** keeps a crop from every model."
        ),
    ),
    "Waiting": (
        "waiting",
        (
            "Doubtful cuts, the likeliest first, and crops that a model declined to label. "
            "No model sees them until you accept or relabel them."
        ),
    ),
}


def draw(letters: Letters) -> None:
    """One kind of the queue as a sheet, with buttons to settle the chosen letters."""
    corpus = letters.corpus
    key = ("second opinion", corpus.name, opinion_key(corpus))
    opinion = jobs.compute(
        key,
        lambda progress: second_opinion(corpus, progress),
        "Reading each letter with a model that has not seen it",
        shared=letters.project is None,
    )
    queue = letters.compute(("queue", opinion), lambda _: review_queue(corpus, opinion), "Ranking")
    sizes = queue["kind"].value_counts()
    first = "Waiting" if sizes.get("waiting") else "Labels"
    captions = [f"{sizes.get(kind, 0):,} to review" for kind, _ in _KINDS.values()]
    with st.container(horizontal=True, vertical_alignment="center"):
        look: dict[str, Any] = {
            "captions": captions,
            "horizontal": True,
            "label_visibility": "collapsed",
        }
        kind, words = _KINDS[
            state.current().choose(st.radio, "Queue", "queue", _KINDS, first, **look)
        ]
        if letters.project:
            st.button("Check again", on_click=jobs.forget, args=(key,), icon=":material/refresh:")
    queue = queue[queue["kind"] == kind].set_index("row")
    if queue.empty:
        too_few = kind != "waiting" and len(opinion.files) == 0
        st.info(
            "There are too few labelled letters to check." if too_few else "Nothing waits here."
        )
        return
    st.markdown(words)
    queue = queue.join(corpus.table[["file", "letter", "document"]])
    bar = st.container()
    chosen = letter_sheet(
        corpus,
        queue.index,
        f"review:{kind}",
        "many" if letters.project else "none",
        (queue["letter"] + "\n" + queue["reason"]).tolist(),
        "both",
        size=SIZE,
        per_page=PER_PAGE,
        view=state.current(),
    )
    with bar:
        edit_bar(letters, chosen, queue.loc[chosen, "suggestion"].tolist())
    columns = ["file", "document", "letter", "reason", "suggestion"]
    show.downloads("review-queue", {"csv": lambda: csv_bytes(queue[columns])})
