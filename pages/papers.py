"""Do the published results reproduce?"""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from pages.parts.runtime.jobs import compute
from pages.parts.runtime.state import View
from pages.parts.widgets import show
from pages.parts.widgets.corpora import load_corpus, show_credit
from tdcore.analysis.papers.reproduction import PAPERS
from tdcore.analysis.papers.results import Experiment, Result
from tdcore.figures.confusion import confusion_chart
from tdcore.figures.papers import reproduction_chart


@dataclass(frozen=True)
class Papers:
    paper: str = "td-neuron"
    run: str = "Quick"


def show_result(experiment: Experiment, result: Result, name: str) -> None:
    picture, words = st.columns([3, 2], gap="medium")
    with picture:
        show.figure(reproduction_chart(result), f"{name}-chart", alt=experiment.title)
    with words:
        for claim in result.claims:
            verdict = (
                f":red[**{claim.verdict}:**]" if claim.holds is False else f"**{claim.verdict}:**"
            )
            st.markdown(f"{verdict} *{claim.statement}* {claim.evidence}")
        st.caption(f"{experiment.note} Bars span two standard errors each way.")
    show.table(result.table(), name, height="content")
    for title, table in result.details.items():
        with st.expander(title):
            show.table(table, f"{name}-rates")
    if result.outcomes:
        for column, (title, outcome) in zip(st.columns(2), result.outcomes.items(), strict=True):
            with column:
                st.markdown(f"**{title}**")
                show.figure(confusion_chart(outcome), f"{name}-{title.lower()}-confusion")


view = View(Papers)
show.heading("The papers", "Do the published results reproduce? Each table is run again here.")
with st.container(horizontal=True, gap="large"):
    short_name = view.choose(
        st.radio, "Paper", "paper", PAPERS, None, lambda name: PAPERS[name].title, horizontal=True
    )
    paper = PAPERS[short_name]
    quick = paper.has_slow_rows and (
        view.choose(st.radio, "Run", "run", ("Quick", "Whole"), horizontal=True) == "Quick"
    )
st.caption(f"{paper.citation} {paper.differences}")
status = st.container()

# The published figures stand alone until the measured ones arrive.
measured = st.session_state.setdefault("papers:measured", set())
tables = []
for number, experiment in enumerate(paper.experiments, 1):
    st.subheader(experiment.title, anchor=False)
    name, place = f"{short_name}-{number}", st.empty()
    tables.append((experiment, name, place))
    if (name, quick) not in measured:
        with place.container():
            show_result(experiment, experiment.as_published(), f"{name}-published")

with status:
    corpus = load_corpus(paper.dataset)
show_credit(corpus)
for experiment, name, place in tables:
    with status:
        label = experiment.title.partition(":")[0]
        result = compute(
            ("papers", name, quick, corpus.digest),
            partial(experiment.run, corpus, quick),
            label,
            shared=True,
            keep=True,
        )
    measured.add((name, quick))
    with place.container():
        show_result(experiment, result, name)
