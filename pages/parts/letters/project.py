"""The project file: downloading, exporting and opening one, and copying a data set into one."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
import streamlit as st

from pages.parts.letters.editing import Letters, edits, finish
from pages.parts.letters.saving import save_if_asked, saving_form
from pages.parts.runtime import workspace
from pages.parts.runtime.downloads import large_download
from pages.parts.widgets import corpora, show
from pages.parts.widgets.text import escape
from tdcore.errors import InputError
from tdcore.project.export import exported_files, write_zip
from tdcore.project.file import SUFFIX, Project
from tdcore.project.publishing.alto import alto_files
from tdcore.project.publishing.annotations import annotation_page
from tdcore.project.publishing.tei import tei_bytes
from tdcore.project.stored_pages import list_pages


def offer_copy(letters: Letters) -> None:
    """What can be done with a data set as a whole."""
    save_if_asked(letters.corpus, letters.version)
    st.markdown("Copy these letters into a project of your own, to correct them or add to them.")
    saving_form(letters.corpus, letters.version, f"{letters.corpus.name} copy", "Copy")
    _open_elsewhere()


def draw(project: Project) -> None:
    """What can be done with a project as a whole. None of its letters is read for this."""
    _downloads(project)
    _open_elsewhere()
    if history := project.history():
        st.subheader("Changes", anchor=False)
        rows = [(change.words, "undone" if change.undone else "") for change in reversed(history)]
        show.table(pd.DataFrame(rows, columns=["change", "state"]), "changes")
        _compact(project)


def _compact(project: Project) -> None:
    with st.popover("Forget the history", key=f"letters:compact:{edits()}"):
        st.markdown(
            f"The file takes {_size(project)}, and keeps removed crops, pages and models for Undo. "
            "Without the history it may be smaller, but **no change so far can then be undone**."
        )
        if st.button("Forget it for good"):
            project.compact()
            finish(f"The history is forgotten. The file now takes {_size(project)}.")


def _size(project: Project) -> str:
    return f"{project.path.stat().st_size / 1e6:,.1f} MB"


def _downloads(project: Project) -> None:
    where = "" if workspace.is_classroom() else f", in {escape(project.path)}"
    st.markdown(
        f"Each change is saved as you make it{where}. "
        "That one file holds the photographs and crops, descriptions, models and history."
    )

    def annotations(path: Path) -> None:
        with path.open("wb") as file:
            file.writelines(annotation_page(project))

    offered: list[tuple[str, str, Callable[[Path], object]]] = [
        ("Download the project", SUFFIX, project.copy_to),
        ("Export as crops and a table", ".zip", lambda p: write_zip(exported_files(project), p)),
        ("Annotations for IIIF", " annotations.json", annotations),
        ("Hands as TEI", " hands.xml", lambda path: path.write_bytes(tei_bytes(project))),
        ("Pages as ALTO", " ALTO.zip", lambda path: write_zip(alto_files(project), path)),
    ]
    with st.container(horizontal=True):
        for label, ending, write in offered[: 5 if len(list_pages(project)) else 2]:
            large_download(label, write, project.name + ending)


def _open_elsewhere() -> None:
    st.subheader("Open a project from another computer", anchor=False)
    here = workspace.current()
    upload = st.file_uploader("A project file", type=SUFFIX, key=f"letters:project:{edits()}")
    typed = ""
    if upload is None and not here.classroom:
        label = "Or its path on this computer, however large"
        typed = st.text_input(label, key=f"letters:project path:{edits()}").strip().strip("\"'")
    if upload is None and not typed:
        return
    with st.form("open project", border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        name = row.text_input("Open it as", Path(upload.name if upload else typed).stem, width=280)
        confirmed = row.form_submit_button("Open", type="primary")
    if confirmed:
        try:
            with st.spinner("Checking the project"):
                if upload:
                    here.check_room(upload.size)
                    Project.from_bytes(upload.getvalue(), here.project_path(name))
                else:
                    Project.from_file(Path(typed).expanduser(), here.project_path(name))
        except InputError as error:
            st.error(escape(error))
        else:
            corpora.use_project(name)
            finish(f"Opened {name}.", view="Sheets")
