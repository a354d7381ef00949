"""How do these hands or periods differ, letter by letter?"""

import streamlit as st

from pages.parts.hands import views
from pages.parts.runtime import jobs
from pages.parts.widgets import corpora, show
from tdcore.analysis.paleography.grouping import group_letters, possible_groupings

VIEWS = {
    "Alphabet": views.alphabet,
    "Two compared": views.two_compared,
    "Timeline": views.timeline,
    "Map and tree": views.map_and_tree,
}
MOST_GROUPS = 12

show.heading("Hands", "How hands, documents, scripts or periods differ, letter by letter.")
first, second, third = st.columns([3, 2, 5])
with first:
    corpus = corpora.choose_corpus()
ways = jobs.compute(
    ("groupings", corpus.digest), lambda _: possible_groupings(corpus), "Sorting", corpus.built_in
)
if not ways:
    st.info(
        "There is nothing to compare yet: this page needs labelled letters from two hands, "
        "documents, scripts or dates. Add them on the Letters page, or choose another corpus."
    )
    st.stop()

view = st.segmented_control(
    "View",
    list(VIEWS),
    default="Alphabet",
    required=True,
    key="view",
    bind="query-params",
    label_visibility="collapsed",
)
by_period = view == "Timeline"
by = second.selectbox("Compare by", ways, key="by", bind="query-params", disabled=by_period)
grouping = jobs.compute(
    ("grouping", corpus.digest, by),
    lambda _: group_letters(corpus, by),
    "Grouping",
    corpus.built_in,
)
usual = grouping.spread(MOST_GROUPS if len(grouping.rows) <= MOST_GROUPS else 5)
groups = third.multiselect(
    f"{by.capitalize()}s",
    list(grouping.rows),
    key="groups",
    bind="query-params",
    max_selections=MOST_GROUPS,
    disabled=by_period,
    placeholder=f"{len(usual)} of {len(grouping.rows)} shown; or choose your own",
)
VIEWS[view](corpus, grouping, groups or usual)
