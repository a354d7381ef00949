"""What stands beside the folio: the chosen letter, any fault, and the ways on."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from pages.parts.widgets.sheet import image_sheet
from pages.parts.widgets.text import escape
from tdcore.arrays import Pixels
from tdcore.figures.pictures import fitted
from tdcore.imaging.decode import decode_image
from tdcore.project.documents import first_undated
from tdcore.project.file import Project
from tdcore.project.pictures import Originals
from tdcore.project.stored_pages import StoredPage

KEYS = """
Click the folio or Tab to it first.

| Key | Does |
|---|---|
| Arrows | pan, or move what is chosen |
| Shift and arrows | resize what is chosen |
| + − Home | zoom in, out, and to the whole page |
| Page Down, Page Up | choose the next or the previous |
| Enter | start a box, line or column in the middle of the view |
| any letter, then Enter | label the chosen box |
| Ctrl+Enter | accept a doubtful box |
| Delete, Escape | delete what is chosen, or let go of it; a box with no letter is dropped |
| Ctrl+Z, Ctrl+Y | undo, redo |

Dragging with Shift or the right button pans with any tool.
"""


def letter(
    project: Project, letters: pd.DataFrame, pixels: Callable[[], Pixels], file: str | None
) -> None:
    """The chosen letter with and without its neighbours, or else a count of the page's letters."""
    chosen = letters[letters["file"] == file]
    if letters.empty:
        st.markdown(
            "No letters yet. Box two or three of one letter and use **Find more**, "
            "or paste the page's text under **Lines and text**."
        )
    elif chosen.empty:
        main = letters[letters["layer"] == "main"]
        counts = main["status"].value_counts()
        words = (
            f"**{counts.get('accepted', 0):,}** letters on this page are accepted (solid boxes)."
        )
        if (main["labelled_by"] == "model").any():
            words += " The program read them; correct any that is wrong."
        if aside := len(letters) - len(main):
            words += f" **{aside:,}** in glosses, headings or initials (violet) are kept apart."
        if doubtful := counts.get("doubtful", 0):
            words += (
                f" **{doubtful:,}** {'is' if doubtful == 1 else 'are'} doubtful (dashed). "
                "No model sees a doubtful letter until you accept it."
            )
        st.markdown(words)
    else:
        row = chosen.iloc[0]
        with project.reading() as db:
            originals = Originals(lambda _: pixels())
            stored = {"faded": originals.crop(db, row), "untouched": originals.untouched(db, row)}
        crops = {
            n: decode_image(c) if isinstance(c, bytes) else c
            for n, c in stored.items()
            if c is not None
        }
        pictures = [fitted(crop, 192) for crop in crops.values()]
        image_sheet(pictures, list(crops), "folios:crops", size=96)
        origin = "model-labelled, " if row["labelled_by"] == "model" else ""
        sure = (
            "checked by you" if row["reviewed"] else f"{origin}confidence {row['confidence']:.2f}"
        )
        st.markdown(f"“{escape(row['letter'])}”, {escape(row['status'])}, {sure}")


def faults(page: StoredPage, pages: pd.DataFrame) -> None:
    """Say why this page was not cut, or which others were not."""
    if page.fault:
        st.warning(f"This page was not cut. {escape(page.fault)}")
    elif uncut := pages.index[pages["fault"] != ""].tolist():
        st.warning(f"Pages that were not cut: {len(uncut)}. The first is {escape(uncut[0])}.")


def take_back(project: Project) -> None:
    """Offer the way back from an undo, or a removal, that has left a project with no page."""
    history = project.history()
    undone = next((change for change in history if change.undone), None)
    removed = history[-1] if history and not project.letter_count() else None
    word, change = ("Redo", undone) if undone else ("Undo", removed)
    if change and st.button(f"{word}: {escape(change.words)}"):
        (project.redo if undone else project.undo)(change.id)
        st.rerun()


def onward(project: Project, pages: pd.DataFrame) -> None:
    """The ways on from here, once there are letters."""

    def link(page: str, label: str, **settings: str) -> None:
        address = {"corpus": project.name, **settings}
        st.page_link(f"pages/{page}.py", label=label, icon=":material/east:", query_params=address)

    if pages["letters"].any():
        undated = first_undated(project)
        link("codex", "Find the scribes")
        link("hands", "Compare the hands")
        link("date", "Date and attribute", **({"document": undated} if undated else {}))
    if doubtful := pages["doubtful"].sum():
        link("letters", f"Review {doubtful:,} doubtful cuts", view="Review")
