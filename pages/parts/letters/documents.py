"""Each document's hand, script and date, and a form to correct them."""

import pandas as pd
import streamlit as st

from pages.parts.letters.editing import Letters, read_only_note, save
from pages.parts.widgets import show
from pages.parts.widgets.sheet import letter_sheet
from pages.parts.widgets.text import escape
from tdcore.analysis.curation import census
from tdcore.corpus.dates import Years
from tdcore.project.corrections import edit_document
from tdcore.project.file import Project


def draw(letters: Letters) -> None:
    """One document's alphabet and description, above the table of them all."""
    corpus = letters.corpus
    documents = letters.compute("documents", lambda _: census.documents(corpus), "Counting")
    name = st.selectbox(
        "Document",
        documents["document"].tolist(),
        format_func=lambda name: name or "(no document)",
        key="document",
        bind="query-params",
        width=340,
    )
    table = corpus.table[corpus.table["document"] == name]
    alphabet = table.drop_duplicates("letter").sort_values("letter")
    letter_sheet(corpus, alphabet.index[:26], "alphabet", size=48)
    about = documents[documents["document"] == name].iloc[0]
    if letters.project:
        _form(letters.project, about, table, letters.version)
    else:
        read_only_note()
    show.table(documents, "documents")


def _form(project: Project, about: pd.Series, table: pd.DataFrame, version: str) -> None:
    ends = table[["date_from", "date_to"]].drop_duplicates()
    years = Years(*(None if len(ends) > 1 or pd.isna(end) else int(end) for end in ends.iloc[0]))
    shown = {
        name: about[name] if table[name].nunique() == 1 else ""
        for name in ("hand", "script", "date")
    }
    with st.form(f"document:{about['document']}:{version}"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            typed = {
                name: st.text_input(
                    name.capitalize(),
                    text,
                    placeholder="several" if about[name] != text else "",
                    width=170,
                )
                for name, text in shown.items()
            }
            first = st.number_input("First year", -4000, 2100, years.first, width=100)
            last = st.number_input("Last year", -4000, 2100, years.last, width=100)
            submitted = st.form_submit_button("Save", type="primary")
        read = f"The date is read as {about['years']}." if about["years"] else "It is undated."
        if len(ends) > 1:
            read = "Its letters have several dates; one typed here replaces them all."
        elif about["date"] and not about["years"]:
            read = f"The date “{about['date']}” was not understood, so it is undated."
        st.caption(
            f"{escape(read)} Type a date as a catalogue would (s. xii 2/4, 1150–75, II BC), "
            "or set the years yourself. Years before Christ are negative."
        )
    if submitted:
        # Only what was changed is saved, so a document of several hands keeps them.
        changed = {name: text for name, text in typed.items() if text != shown[name]}
        corrected = Years(first, last) if (first, last) != years else None
        if corrected is not None:
            changed["date"] = typed["date"]
        save(edit_document, project, about["document"], years=corrected, **changed)
