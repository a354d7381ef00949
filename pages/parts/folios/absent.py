"""A letter that came with its page's name and its box, but without the photograph."""

import pandas as pd
import streamlit as st

from pages.parts.folios import viewer
from pages.parts.runtime import jobs, state
from pages.parts.widgets.sheet import image_sheet
from pages.parts.widgets.text import escape
from tdcore.figures.pictures import fitted
from tdcore.imaging.decode import decode_image
from tdcore.project.file import Project
from tdcore.project.stored_pages import StoredPage


def show(project: Project, letters: pd.DataFrame, file: str, widths: tuple[int, int]) -> None:
    """Ask for the photograph, and show the letter on it. `letters` are its document's."""
    row = letters[letters["file"] == file].iloc[0]
    left, right = st.columns(widths)
    with right:
        where = f"**{escape(row['page'])}**" + (
            f" of {escape(row['document'])}" if row["document"] else ""
        )
        st.markdown(f"This letter was cut from {where}, and imported without that photograph.")
        # An uploader that moves on the page drops the file that it is sending, so this one stays.
        upload = st.file_uploader(
            "Choose the photograph to see the letter in its place",
            key=f"folios:absent:{row['document']}:{row['page']}",
        )
        st.caption("It is only shown: the project is not changed.")
        if st.button("Go on to Folios"):
            state.change(letter=None)
            st.rerun()
    if upload is None:
        with left:
            crop = fitted(decode_image(project.content(row["crop"])), 320)
            image_sheet([crop], [row["letter"]], "folios:absent", size=320)
        return
    with left:
        pixels = jobs.compute(
            ("photograph", upload.file_id), lambda _: decode_image(upload.getvalue()), "Opening"
        )
        height, width = pixels.shape[:2]
        neighbours = letters[letters["page"] == row["page"]]
        right_edges, feet = (
            neighbours["x"] + neighbours["width"],
            neighbours["y"] + neighbours["height"],
        )
        if (right_edges > width).any() or (feet > height).any():
            st.error(
                "The letters' boxes fall outside this photograph. "
                "Choose the one that they were cut from, at its full size."
            )
            return
        page = StoredPage(row["page"], row["document"], upload.file_id, width, height)
        viewer.show(page, lambda: pixels, viewer.letter_items(neighbours), letter=file)
