"""When, and by whom, was this written, and why do you say so?"""

import streamlit as st

from pages.parts.date import asking, views
from pages.parts.runtime import frame, jobs
from pages.parts.widgets import corpora, show
from tdcore.analysis.paleography.dating.regions import regions_held_out
from tdcore.figures.paleography.report import report_html

view = asking.open_view()
show.heading(
    "Date and attribute",
    "The letters of one document, the query, are compared with those of a reference.",
)
with st.container(horizontal=True, wrap=False):
    name, source, query = asking.choose_query(view)
    reference = asking.choose_reference(view, name, source)
for credited in {corpus.name: corpus for corpus in (reference, source)}.values():
    corpora.show_credit(credited)
with st.container(horizontal=True, vertical_alignment="center"):
    question = asking.choose_question(view, reference, source, query)
    st.space("stretch")
    report_place = st.container(width="content")

answers, answer = views.choose_part(view, question)
views.show_answer(view, question, answer)
with frame.panel():
    views.show_reasons(view, question, answer)

st.subheader("How far to trust it", anchor=False)
by_region = None
if question.dating:
    by_region = jobs.compute(
        ("regions", question.reference.digest),
        lambda progress: regions_held_out(question.reference, progress),
        "Holding out whole regions",
        question.reference.built_in,
    )
with frame.panel():
    views.show_trust(view, question, answer, by_region)

with report_place:
    show.download(
        "Download the report",
        lambda: report_html(answers, question.without, by_region),
        "report.html",
        help="This answer as one file to print or send, with its evidence, validation and methods.",
        type="primary",
    )
