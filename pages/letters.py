"""What is in my corpus, and what does the model see of it?"""

import streamlit as st

from pages.parts.letters import allographs, documents, importing, model, review, sheets
from pages.parts.letters import project as letters_project
from pages.parts.letters.editing import choose_view, open_letters, undo_buttons
from pages.parts.widgets import corpora, show

VIEWS = {
    "Sheets": sheets.draw,
    "Documents": documents.draw,
    "Review": review.draw,
    "Allographs": allographs.draw,
    "Label by model": model.draw,
    "Project file": letters_project.draw,
}

with st.container(horizontal=True, vertical_alignment="bottom"):
    show.heading("Letters")
    name = corpora.choose_name()
    project = corpora.current_project()
    if project:
        undo_buttons(project)
view = choose_view([*VIEWS, "Add letters"])

if view == "Add letters":
    importing.draw(project)
else:
    letters = open_letters(name, project)
    corpora.show_credit(letters.corpus)
    if len(letters.corpus) or view == "Project file":
        VIEWS[view](letters)
    else:
        st.info("This project has no letters yet. Add some here, or cut them on the Folios page.")
        importing.draw(project)
