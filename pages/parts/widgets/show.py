"""Headings, figures, tables and pictures, each with its downloads beneath it."""

import mimetypes
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st
lazy import pandas as pd
lazy from matplotlib.figure import Figure

from pages.parts.widgets.components import component
from pages.parts.widgets.text import escape
from tdcore.arrays import Pixels
from tdcore.figures.export import MEDIA_TYPES, figure_bytes, screen_png
from tdcore.figures.pictures import png_bytes
from tdcore.figures.style import plotly_template
lazy from tdcore.corpus.io.tables import csv_bytes
lazy from tdcore.figures.printing import chart_figure


def heading(title: str, lead: str = "") -> None:
    """The page's title, and a sentence of Markdown on what it is for."""
    st.title(title, anchor=False)
    if lead:
        st.markdown(lead)


def lasting_error(key: str) -> None:
    """Show the message kept under this key of the session, if any, until it is dismissed."""
    if message := st.session_state.get(key):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.error(escape(message))
            st.button("Dismiss", f"dismiss:{key}", on_click=st.session_state.pop, args=(key, None))


def figure(fig: Any, name: str, alt: str | None = None, **options: Any) -> Any:
    """Show a Plotly or Matplotlib figure. `name`, unique on the page, names its files.

    Options go to `st.plotly_chart`, whose selection is returned, or to `st.image`. A Matplotlib
    figure is slow to draw, and is drawn only once if it is the same object: get it from `compute`.
    """
    alt = alt or _in_words(name)
    with st.container(gap="xxsmall"):
        if hasattr(fig, "to_plotly_json"):
            return _chart(fig, name, alt, options)
        defaults = {"width": "stretch", "output_format": "PNG", "alt": alt}
        st.image(screen_png(fig), **{**defaults, **options})
        figure_downloads(name, lambda: fig)
    return None


def _chart(fig: Any, name: str, alt: str, options: dict[str, Any]) -> Any:
    if fig.layout.template.layout.font.family is None:
        fig.layout.template = plotly_template()
    defaults = {
        "key": f"chart:{name}",
        "theme": None,
        "config": {"displayModeBar": False},
        "alt": alt,
    }
    selection = st.plotly_chart(fig, **{**defaults, **options})
    with st.container(horizontal=True, vertical_alignment="center", key=f"downloads-{_key(name)}"):
        data = {"name": _file_stem(name)}
        component("chart_downloads")(data=data, key=f"save-{_key(name)}", width="content")
        _quiet_download(name, "pdf", partial(_chart_pdf, fig))
    return selection


def _chart_pdf(chart: Any) -> bytes:
    return figure_bytes(chart_figure(chart), "pdf")


def figure_downloads(name: str, draw: Callable[[], Figure]) -> None:
    """Offer a figure for print, which is drawn only when asked for."""

    def file(kind: str) -> bytes:
        return figure_bytes(draw(), kind)

    downloads(name, {kind: partial(file, kind) for kind in MEDIA_TYPES})


def table(df: pd.DataFrame, name: str, **options: Any) -> Any:
    """Show a table, with its CSV. Options go to `st.dataframe`, whose selection is returned."""
    named_rows = df.index.name is not None or df.index.dtype.kind not in "iu"
    defaults: dict[str, Any] = {
        "hide_index": not named_rows,
        "placeholder": "",
        "alt": _in_words(name),
    }
    defaults["column_config"] = {
        str(column): st.column_config.NumberColumn(format=f"%.{_decimals(values)}f")
        for column, values in df.select_dtypes("floating").items()
    }
    with st.container(gap="xxsmall"):
        selection = st.dataframe(df, **{**defaults, **options})
        downloads(name, {"csv": lambda: csv_bytes(df.reset_index() if named_rows else df)})
    return selection


def _decimals(values: pd.Series) -> int:
    """As many as the column needs, up to three, so that its figures stand in line."""
    known = values.dropna()
    return next((n for n in range(3) if ((known - known.round(n)).abs() < 1e-6).all()), 3)


def picture(
    pixels: Pixels, name: str | None = None, alt: str | None = None, **options: Any
) -> None:
    """Show a picture without loss, and offer it for download if it has a `name`.

    Options, such as `width` and `caption`, go to `st.image`.
    """
    png = png_bytes(pixels)
    with st.container(gap="xxsmall"):
        st.image(png, output_format="PNG", alt=alt or _in_words(name or "letters"), **options)
        if name:
            downloads(name, {"png": lambda: png})


def downloads(name: str, files: Mapping[str, Callable[[], bytes]]) -> None:
    """A quiet row of buttons, one for each file extension. A file is made only when asked for."""
    with st.container(horizontal=True, key=f"downloads-{_key(name)}"):
        for extension, make in files.items():
            _quiet_download(name, extension, make)


def download(
    label: str, data: bytes | Callable[[], bytes | str], file_name: str, **options: Any
) -> None:
    """A button that saves a file, and leaves the page as it is. Options go to Streamlit's."""
    media_type = mimetypes.guess_type(file_name)[0]
    st.download_button(
        label, data, file_name, media_type, on_click="ignore", icon=":material/download:", **options
    )


def _quiet_download(name: str, extension: str, make: Callable[[], bytes]) -> None:
    file_name, key = f"{_file_stem(name)}.{extension}", f"download:{name}:{extension}"
    download(extension.upper(), make, file_name, key=key, type="tertiary")


def _in_words(name: str) -> str:
    return re.sub(r"[-_]", " ", name)


def _file_stem(name: str) -> str:
    return re.sub(r'[\s<>:"/\\|?*]+', "-", name).strip("-.") or "figure"


def _key(name: str) -> str:
    """Safe as a component's key, which may not hold a double underscore."""
    return name.replace("_", "_-")
