"""A slider that moves a letter along one of its tangents."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from pages.parts.runtime.state import View
from pages.parts.widgets.picture_rows import picture_rows
from tdcore.analysis.explanation.naming import name_change
from tdcore.figures.models import PictureRow, matched_portraits
from tdcore.figures.pictures import ink_picture, signed_picture
from tdcore.models.base import DistanceClassifier

_SIZE = 150


@st.fragment
def tangent_slider(view: View[Any], models: Mapping[str, DistanceClassifier], first: str) -> None:
    """Show one class of each model, moved along the chosen tangent, and name the change."""
    count = min(len(model.portraits(first)[0]) - 1 for model in models.values())
    if count == 0:
        return
    st.subheader("Move a letter along a tangent")
    controls, pictures = st.columns([2, 3], gap="large")
    with controls:
        with st.container(horizontal=True):
            labels = next(iter(models.values())).classes_.tolist()
            label = view.choose(st.selectbox, "Letter", "moved", labels, first)
            number = view.choose(st.selectbox, "Tangent", "along", range(1, count + 1))
        amount = view.enter(
            st.slider,
            "How far",
            "amount",
            min_value=-3.0,
            max_value=3.0,
            step=0.25,
            help="In standard deviations: most real letters lie between -2 and 2.",
        )
    rows = []
    for title, (own, *_) in matched_portraits(models, label).items():
        centroid, tangent = own[0], own[number]
        change = name_change(centroid, amount * tangent if amount else tangent)
        words = " and ".join(change.in_words()) if amount else ""
        controls.markdown(f"**{title}:** {change}." + (f" Here it {words}." if words else ""))
        moved = ink_picture(centroid + amount * tangent, _SIZE)
        views = [ink_picture(centroid, _SIZE), signed_picture(tangent, _SIZE), moved]
        rows.append(PictureRow(title, views, [""] * 3))
    with pictures:
        headers = ["Centroid", f"Tangent {number}", f"Moved by {amount:+g}"]
        picture_rows(rows, headers, "moved-letter", _SIZE, marked=[2])
