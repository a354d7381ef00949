"""A page's text beside its lines: typed, pasted, or the rough reading to correct."""

import pandas as pd
import streamlit as st

from pages.parts.folios import viewer
from pages.parts.runtime import jobs, state
from pages.parts.widgets import collecting, show
from pages.parts.widgets.text import escape
from tdcore.folios.layout import text_lines
from tdcore.folios.lines.pairing import Pair, describe_mismatch, match_lines
from tdcore.project.collecting import cut_again
from tdcore.project.file import Project
from tdcore.project.stored_pages import StoredPage
from tdcore.project.transcribing import set_text, text_of


def panel(project: Project, page: StoredPage) -> list[Pair]:
    """The page's text, where it parts from the lines, and the way to cut by it."""
    text = text_of(page)
    key = f"folios:text:{project.name}:{page.title}:{hash(text)}"
    st.text_area(
        "Transcription, line for line",
        text,
        key=key,
        height=260,
        placeholder="Paste the text here, then press Ctrl+Enter.",
        on_change=lambda: set_text(project, page.title, st.session_state[key]),
    )
    if text != page.text:
        st.caption("This is the program's rough reading. Correct any line, or paste over it.")
    texts, pixels = text_lines(text), viewer.photograph(page.photograph, project)
    pairs = jobs.compute(
        ("pairs", page), lambda _: match_lines(page.lines, texts, pixels), "Pairing the lines"
    )
    mismatch = describe_mismatch(pairs, texts) if page.text.strip() else ""
    paired = sum(None not in pair for pair in pairs)
    if mismatch:
        st.warning(f"{escape(mismatch)} Check the pairs below, and mend the lines or the text.")
    else:
        st.caption(f"Lines on the photograph: {len(page.lines)}. Lines of text: {len(texts)}.")
    words = f"Cut only the {paired} paired lines" if mismatch else "Cut the letters"
    kept = "Boxes that you drew, moved, relabelled, accepted or deleted stay as they are."
    if st.button(
        words,
        "folios:cut",
        type="secondary" if mismatch else "primary",
        help=kept,
        disabled=bool(mismatch and not paired),
    ):
        state.change(view="Boxes")
        collecting.start(project.name, lambda saved, progress: cut_again(saved, page, progress))
    return pairs


def pairs_table(page: StoredPage, pairs: list[Pair]) -> None:
    """Each line of the photograph beside its line of text."""
    if texts := text_lines(text_of(page)):
        rows = [
            {
                "Line on the photograph": "not found" if line is None else str(line + 1),
                "Line of the text": "none" if text is None else str(text + 1),
                "Text": "" if text is None else texts[text],
            }
            for line, text in pairs
        ]
        show.table(pd.DataFrame(rows), "pairs-of-lines")
