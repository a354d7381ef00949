"""What one pixel correlates with under each covariance structure. A click picks the pixel."""

from typing import Any

import streamlit as st

from pages.parts.runtime import state
from pages.parts.runtime.state import View
from pages.parts.widgets import show
from pages.parts.widgets.components import component
from tdcore.analysis.explanation.structures import ClassGaussians
from tdcore.figures.covariances import correlation_figure, correlation_pictures
from tdcore.figures.pictures import data_uri


def _pick() -> None:
    if pixel := st.session_state["pixel-picker"].get("pixel"):
        state.change(row=pixel[0] + 1, column=pixel[1] + 1)


@st.fragment
def pixel_picker(view: View[Any], gaussians: ClassGaussians) -> None:
    """The mean letter and a map for each structure, with the pixel's row and column beneath."""
    pictures = st.container(gap="xxsmall")
    words, numbers = st.columns([5, 2], vertical_alignment="center")
    words.markdown(
        "**Click a pixel.** Red pixels gain ink when it does, and blue ones lose it. Under a band, "
        "a pixel reaches distant ones only by way of its neighbours."
    )
    side = len(gaussians.mean)
    limits = {"min_value": 1, "max_value": side, "width": 125}
    with numbers.container(horizontal=True):
        row, column = (
            view.enter(st.number_input, name.title(), name, first + 1, **limits) - 1
            for name, first in zip(("row", "column"), gaussians.liveliest_pixel(), strict=True)
        )
    maps = {"Mean letter": gaussians.mean, **gaussians.correlations(row, column)}
    panels = [
        {
            "title": title,
            "alt": f"{title}, for row {row + 1}, column {column + 1}",
            "picture": data_uri(picture),
            "values": values.astype(float).round(2).tolist(),
        }
        for (title, values), picture in zip(maps.items(), correlation_pictures(maps), strict=True)
    ]
    with pictures:
        data = {"side": side, "panels": panels, "pixel": [row, column]}
        component("pixel_picker")(data=data, key="pixel-picker", on_pixel_change=_pick)
        show.figure_downloads(
            "what-a-pixel-correlates-with", lambda: correlation_figure(maps, row, column)
        )
