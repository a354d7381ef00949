"""Saving a corpus into a project, new or existing, in the background."""

from collections.abc import Hashable
from functools import partial
from pathlib import Path

import streamlit as st

from pages.parts.letters import differences
from pages.parts.letters.editing import finish
from pages.parts.runtime import jobs, workspace
from pages.parts.widgets import corpora
from pages.parts.widgets.text import escape
from tdcore.corpus.letters import Corpus
from tdcore.errors import InputError
from tdcore.progress import Progress
from tdcore.project.file import Project, opened_or_new
from tdcore.project.importing import Added, add_corpus

_SAVING = "letters:saving"


def saving_form(corpus: Corpus, token: Hashable, name: str, verb: str) -> None:
    """Ask which project the letters go into. `save_if_asked` then does the work."""
    with st.form(f"letters:save:{name}", border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        typed = row.text_input("Into the project (new or existing)", name, width=280)
        confirmed = row.form_submit_button(f"{verb} {len(corpus):,} letters", type="primary")
    if confirmed:
        try:
            path = workspace.current().project_path(typed)
        except InputError as error:
            st.error(escape(error))
        else:
            st.session_state[_SAVING] = token, path  # a second click asks for the same work
            st.rerun()


def _save(corpus: Corpus, path: Path, progress: Progress) -> tuple[Project, Added]:
    with opened_or_new(path) as project:
        return project, add_corpus(project, corpus, progress)


def save_if_asked(corpus: Corpus, token: Hashable) -> None:
    """Save the letters in the background, if the form asked for that, and then show them."""
    asked = st.session_state.get(_SAVING)
    if not asked or asked[0] != token:
        return
    try:
        project, added = jobs.compute(asked, partial(_save, corpus, asked[1]), "Saving the letters")
    except InputError as error:
        jobs.forget(st.session_state.pop(_SAVING))
        st.error(escape(error))
    else:
        jobs.forget(st.session_state.pop(_SAVING))
        corpora.use_project(project.name)
        differences.remember(project, added.differences)
        finish(str(added), view="Add letters" if len(added.differences) else "Sheets")
