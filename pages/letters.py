"""What is in my corpus, and what does the model see of it?"""

import streamlit as st

from pages.parts import (
    corpora,
    letters_allographs,
    letters_documents,
    letters_import,
    letters_model,
    letters_project,
    letters_review,
    letters_sheets,
    show,
)
from pages.parts.letters_editing import choose_view, open_letters, undo_buttons

VIEWS = {
    "Sheets": letters_sheets.draw,
    "Documents": letters_documents.draw,
    "Review": letters_review.draw,
    "Allographs": letters_allographs.draw,
    "Label by model": letters_model.draw,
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
    letters_import.draw(project)
else:
    letters = open_letters(name, project)
    corpora.show_credit(letters.corpus)
    if len(letters.corpus) or view == "Project file":
        VIEWS[view](letters)
    else:
        st.info("This project has no letters yet. Add some here, or cut them on the Folios page.")
        letters_import.draw(project)
