"""What is in my corpus, and what does the model see of it?"""

from dataclasses import dataclass

import streamlit as st

from pages.parts.letters import allographs, documents, importing, model, review, sheets
from pages.parts.letters import project as letters_project
from pages.parts.letters.editing import choose_view, open_letters, undo_buttons
from pages.parts.runtime.state import View, depends_on
from pages.parts.widgets import corpora, show
from tdcore.project.documents import list_documents

VIEWS = {
    "Sheets": sheets.draw,
    "Documents": documents.draw,
    "Review": review.draw,
    "Allographs": allographs.draw,
    "Label by model": model.draw,
    "Project file": letters_project.offer_copy,
}


@dataclass(frozen=True)
class State:
    corpus: str | None = None
    view: str = "Sheets"
    part: str | None = depends_on("corpus")
    layer: str | None = depends_on("corpus", "part")
    by: str | None = None
    sheet: str | None = depends_on("corpus", "part", "layer", "by")
    status: str | None = depends_on("sheet")
    document: str | None = depends_on("corpus")
    queue: str | None = depends_on("corpus")
    split: str | None = depends_on("corpus", "part", "layer")
    page: int = depends_on("view", "part", "layer", "sheet", "status", "queue", default=1)


View(State)
with st.container(horizontal=True, vertical_alignment="bottom"):
    show.heading("Letters")
    name = corpora.choose_name()
    project = corpora.current_project()
    if project:
        undo_buttons(project)
view = choose_view([*VIEWS, "Add letters"])

if view == "Add letters":
    importing.draw(project)
elif project and view == "Project file":
    letters_project.draw(project)
elif project and view == "Documents" and len(list_documents(project)):
    documents.editor(project)
elif project and not project.letter_count():
    st.info("This project has no letters yet. Add some here, or cut them on the Folios page.")
    importing.draw(project)
else:
    letters = open_letters(name, project)
    corpora.show_credit(letters.corpus)
    VIEWS[view](letters)
