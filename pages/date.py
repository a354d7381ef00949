"""When, and by whom, was this written, and why do you say so?"""

from collections.abc import Hashable

import numpy as np
import streamlit as st

from pages.parts.date import views
from pages.parts.runtime import jobs
from pages.parts.widgets import corpora, show
from tdcore.analysis.paleography import queries
from tdcore.analysis.paleography.attribution.answers import prepare_attribution
from tdcore.analysis.paleography.attribution.calibration import KEPT_OUT
from tdcore.analysis.paleography.dating.answers import can_date, prepare_dating
from tdcore.analysis.paleography.dating.regions import regions_held_out
from tdcore.analysis.paleography.trust import Answer, both_answers
from tdcore.corpus.letters import Corpus
from tdcore.figures.paleography.report import report_html

WHEN, WHO = "When?", "By whom?"


def ask(
    question: str, reference: Corpus, query: Corpus, left: list[str]
) -> tuple[Answer, Hashable]:
    """The answer, and a key that changes whenever it does."""
    dating, shared = question == WHEN, reference.built_in and query.built_in
    asked = (question, reference.digest, query.digest, query.name)
    document = jobs.compute(
        ("query", asked),
        lambda progress: queries.split_queries(reference, query, dating, progress)[0],
        f"{question} Reading the query",
        shared,
    )
    key = (question, reference.digest, reference.name, document.withheld)
    label = f"{question} Preparing the reference"
    if dating:
        dater = jobs.compute(
            key,
            lambda progress: prepare_dating(reference, document.withheld, progress),
            label,
            shared,
        )
        return dater.date(document, left), (asked, tuple(left))
    attributor = jobs.compute(
        key,
        lambda progress: prepare_attribution(reference, document.withheld, progress),
        label,
        shared,
    )
    return attributor.attribute(document, left), (asked, tuple(left))


show.heading(
    "Date and attribute",
    "The letters of one document, the query, are compared with those of a reference.",
)
first, second, third = st.columns(3)
with first:
    reference_name = corpora.choose_name(label="Reference, of known dates or hands")
with second:
    query_name = corpora.choose_name("query", "Query, from", default=reference_name)
corpus, source = corpora.load_corpus(reference_name), corpora.load_corpus(query_name)
for credited in {reference_name: corpus, query_name: source}.values():
    corpora.show_credit(credited)
names = np.unique(queries.query_names(source)).tolist()
usual = names.index(queries.likely_query(source))
name = third.selectbox("Document", names, usual, key="document", bind="query-params")
reference, query = (
    corpus,
    jobs.compute(
        ("document", source.digest, source.name, name),
        lambda _: queries.only_documents(source, [name]),
        "Opening the document",
        source.built_in,
    ),
)

with st.container(horizontal=True, vertical_alignment="center"):
    question = st.segmented_control(
        "Question",
        [WHEN, WHO],
        default=WHEN if can_date(corpus) else WHO,
        required=True,
        key="question",
        bind="query-params",
        label_visibility="collapsed",
    )
    leave_out = st.multiselect(
        "Leave letters out",
        np.unique(corpus.labels[corpus.labels != ""]).tolist(),
        key="without",
        bind="query-params",
        placeholder="Leave letters out",
        label_visibility="collapsed",
        width=280,
    )
    sampled = (
        question == WHO
        and source is corpus
        and st.toggle(
            f"Ask with {KEPT_OUT} letters only",
            help="The document's other letters stay in the reference, as for a stray fragment.",
            key="sample",
            bind="query-params",
        )
    )
    st.space("stretch")
    report_place = st.container(width="content")
if sampled:
    reference, query = jobs.compute(
        ("kept out", corpus.digest, corpus.name, name),
        lambda _: queries.keep_out(corpus, name, KEPT_OUT),
        "Keeping letters out",
        corpus.built_in,
    )

built_in = corpus.built_in and source.built_in
answer, key = ask(question, reference, query, leave_out)
views.show_answer(answer, key, built_in)
views.show_reasons(answer, key, built_in)

st.subheader("How far to trust it", anchor=False)
by_region = None
if question == WHEN or can_date(corpus):
    by_region = jobs.compute(
        ("regions", corpus.digest),
        lambda progress: regions_held_out(corpus, progress),
        "Holding out whole regions",
        corpus.built_in,
    )
views.show_trust(
    answer, by_region, (question, answer.reference.withheld, reference.digest), built_in
)

report_place.download_button(
    "Download the report",
    lambda: report_html(both_answers(answer, leave_out), leave_out, by_region),
    "report.html",
    "text/html",
    help="One file to print or send: answers, evidence, validation, settings and methods.",
    on_click="ignore",
    type="primary",
    icon=":material/download:",
)
