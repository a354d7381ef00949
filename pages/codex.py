"""How many scribes wrote this book, and where does each begin?"""

import streamlit as st

from pages.parts.codex import adding, views
from pages.parts.codex.opened import open_book
from pages.parts.codex.state import CodexView
from pages.parts.runtime.state import View
from pages.parts.widgets import collecting, corpora, show
from pages.parts.widgets.text import escape
from tdcore.figures.codex.captions import summary

VIEWS = {
    "Folio": views.folio,
    "Boundaries": views.boundaries,
    "Alphabet": views.alphabet,
    "Ranges and report": views.ranges,
}

view = View(CodexView)
show.heading("Codex")
adding.follow(view)
opened = open_book(view, st.container(horizontal=True, vertical_alignment="bottom"))
division = opened.division
corpora.show_credit(division.book.sample)

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader(division.headline, anchor=False, width="content")
    st.markdown(escape(summary(division)), width="content")
    if division.next_count:
        st.button("Show that", on_click=view.set, kwargs={"count": division.next_count})
page = views.strip(view, division)

chosen = view.choose(st.segmented_control, "View", "view", VIEWS, label_visibility="collapsed")
VIEWS[chosen](view, opened, page)
collecting.show_skipped()
