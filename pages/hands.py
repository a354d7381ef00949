"""How do these hands or periods differ, letter by letter?"""

import streamlit as st

from pages.parts.hands import choosing, timeline, views
from pages.parts.runtime.state import View
from pages.parts.widgets import show
from tdcore.corpus.datasets.library import has_library

VIEWS = {
    "Alphabet": views.alphabet,
    "Two compared": views.two_compared,
    "Timeline": timeline.timeline,
    "Map and tree": views.map_and_tree,
}

view = View(choosing.HandsView)
show.heading("Hands", "How hands, documents, scripts or periods differ, letter by letter.")
controls = st.container(horizontal=True, wrap=False)
with controls:
    corpus = choosing.choose_letters(view)
ways = choosing.groupings(corpus)
if not ways:
    st.info(
        "There is nothing to compare yet: this page needs labelled letters from two hands, "
        "documents, scripts or dates. Add them on the Letters page, or choose another corpus."
    )
    st.stop()

usual = "Timeline" if has_library(corpus) else "Alphabet"
name = view.choose(st.segmented_control, "View", "view", VIEWS, usual, label_visibility="collapsed")
with controls:
    chosen = choosing.choose_groups(view, corpus, ways, disabled=name == "Timeline")
VIEWS[name](view, chosen)
