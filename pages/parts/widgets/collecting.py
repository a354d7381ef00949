"""Putting pages into a project in the background. The page's view needs a field `job`."""

import uuid
from collections.abc import Callable

import pandas as pd
import streamlit as st

from pages.parts.runtime import jobs, state, workspace
from pages.parts.widgets import corpora, show
from tdcore.errors import InputError
from tdcore.folios.io.discovery import Discovery
from tdcore.folios.layout import Page
from tdcore.progress import Progress
from tdcore.project.collecting import Collected, add_pages
from tdcore.project.file import Project, opened_or_new

Work = Callable[[Project, Progress], Collected]


def start(name: str, work: Work) -> None:
    """Begin work on a project, made if need be. The address names the job, for a reload."""
    path = workspace.current().project_path(name)

    def run(progress: Progress) -> tuple[str, Collected]:
        with opened_or_new(path) as project:
            return path.stem, work(project, progress)

    st.session_state["collecting:work"] = run
    st.session_state.pop("collecting:fault", None)
    state.change(job=uuid.uuid4().hex[:12])
    st.rerun()


def start_adding(
    name: str, source: Discovery | list[Page] | dict[str, bytes], document: str = ""
) -> None:
    """Begin adding chosen pages or uploads. `document` takes those that lie in no folder."""
    start(name, lambda project, progress: add_pages(project, source, progress, document))


def follow(turn_to: Callable[[Collected], object]) -> None:
    """Stop the page while pages are being cut. Afterwards choose their project, and turn to them.

    Call this above the controls that start the work, so that a second click never reaches them.
    """
    view = state.current()
    key, work = ("collecting", view.state.job), st.session_state.pop("collecting:work", None)
    if work or jobs.is_known(key):
        collected = None
        try:
            name, collected = jobs.compute(key, work, "Cutting letters")
            corpora.use_project(name)
            st.session_state["collecting:skipped"] = name, collected.skipped
        except InputError as error:
            st.session_state["collecting:fault"] = str(error)
        jobs.forget(key)
        view.settle("job", None)
        if collected and collected.pages:
            turn_to(collected)
        st.rerun()  # the menu's links were drawn for the earlier project
    view.settle("job", None)
    show.lasting_error("collecting:fault")


def show_skipped() -> None:
    """Name what the last cutting left out of the chosen project."""
    name, skipped = st.session_state.get("collecting:skipped", (None, ()))
    if skipped and name == corpora.chosen_name():
        with st.expander(f"Left out of the last cutting: {len(skipped):,}"):
            show.table(pd.DataFrame(skipped), "left-out")
