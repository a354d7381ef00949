"""The Latin library at a glance, for Start and for Identify before it has a photograph."""

import streamlit as st

from pages.parts.runtime import jobs
from pages.parts.widgets.plate_view import show_plate
from tdcore.corpus.datasets.library import latin_library
from tdcore.figures.paleography.centuries import library_timeline


def show_timeline() -> None:
    """Four letters through the centuries."""
    plate = jobs.compute("library timeline", lambda _: library_timeline(), "Opening", shared=True)
    show_plate(plate, "letters through the centuries")
    st.markdown(
        f"From the built-in library of {len(latin_library().manuscripts)} **real** manuscripts. "
        "Each picture is a **centroid**: one book's average of a letter, typical of its century."
    )
