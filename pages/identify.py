"""I have one photograph: when was it written, and what is it like?"""

from functools import partial

import streamlit as st

from pages.parts.identify import asking, views
from pages.parts.identify.library import show_timeline
from pages.parts.runtime import frame, jobs
from pages.parts.runtime.state import View
from pages.parts.widgets import collecting, show
from pages.parts.widgets.text import escape
from tdcore.analysis.paleography.identification import identify
from tdcore.corpus.datasets.library import LIBRARY_CREDIT
from tdcore.errors import InputError
from tdcore.figures.paleography.identification import identification_report

view = View(asking.IdentifyView)
bar = st.container(horizontal=True, vertical_alignment="center")
with bar:
    show.heading("Identify")
st.sidebar.caption(escape(LIBRARY_CREDIT))
collecting.follow(views.open_kept)
asking.pick()

leaf, given = view.state.leaf, None
try:
    given = asking.held(leaf) if leaf else None
    if leaf and given is None:
        st.info("That photograph is no longer here: only a project keeps one. Drop it again.")
except InputError as error:
    st.error(escape(error))

if given is None:
    st.markdown("One photograph of Latin-script writing gives a date and its nearest manuscripts.")
    left, right = st.columns((7, 4))
    with right:
        asking.offer("A photograph or a PDF")
    with left:
        show_timeline()
    st.stop()

row = st.container(horizontal=True, vertical_alignment="bottom")
if sum(not page.document for page in given) > 1:
    view.enter(row.toggle, "These photographs are of one manuscript", "together")
pages = asking.as_documents(given, view.state.together)
names = list(dict.fromkeys(page.document for page in pages))
if len(names) > 1:
    name = view.choose(row.selectbox, "Document", "document", names, width=340)
else:
    name = view.among("document", names)
own = [page for page in pages if page.document == name]
bar.button("Another photograph", on_click=view.set, kwargs={"leaf": None})
with bar:
    views.keep_form(own)

key = "identify", leaf, view.state.together, name
(found,) = jobs.compute(key, partial(identify, own), "Reading the letters")
with bar:
    report = partial(identification_report, [found])
    show.download("Download the report", report, "report.html", type="primary")
views.answer(view, found)
with frame.panel():
    views.reasons(view, found)
