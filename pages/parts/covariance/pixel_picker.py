"""What one pixel correlates with under each covariance structure. A click picks the pixel."""

import streamlit as st

from pages.parts.widgets.components import component
from pages.parts.widgets.picture_rows import row_downloads
from tdcore.analysis.explanation.structures import ClassGaussians
from tdcore.figures.covariances import correlation_row
from tdcore.figures.pictures import data_uri


def _pick() -> None:
    if pixel := st.session_state["pixel-picker"].get("pixel"):
        st.session_state.update(row=pixel[0] + 1, column=pixel[1] + 1)


@st.fragment
def pixel_picker(gaussians: ClassGaussians) -> None:
    """The mean letter and a map for each structure, with the pixel's row and column beneath."""
    pictures = st.container(gap="xxsmall")
    words, numbers = st.columns([5, 2], vertical_alignment="center")
    words.markdown(
        "**Click a pixel.** Red pixels gain ink when it does, and blue ones lose it. Under a band, "
        "a pixel reaches distant ones only by way of its neighbours."
    )
    side = len(gaussians.mean)
    with numbers.container(horizontal=True):
        row, column = (
            st.number_input(
                name.title(), 1, side, first + 1, key=name, bind="query-params", width=125
            )
            - 1
            for name, first in zip(("row", "column"), gaussians.liveliest_pixel(), strict=True)
        )
    maps = {"Mean letter": gaussians.mean, **gaussians.correlations(row, column)}
    drawn = correlation_row(gaussians, row, column)
    panels = [
        {
            "title": title,
            "alt": f"{title}, for row {row + 1}, column {column + 1}",
            "picture": data_uri(picture),
            "values": values.astype(float).round(2).tolist(),
        }
        for (title, values), picture in zip(maps.items(), drawn.pictures, strict=True)
    ]
    with pictures:
        component("pixel_picker")(
            data={"side": side, "panels": panels}, key="pixel-picker", on_pixel_change=_pick
        )
        row_downloads([drawn], list(maps), "what-a-pixel-correlates-with")
