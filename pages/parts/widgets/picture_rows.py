"""Rows of pictures under column headings: quick to draw on screen, and downloadable for print."""

from collections.abc import Sequence
from functools import partial
from html import escape

import streamlit as st

from pages.parts.widgets import show
from tdcore.figures.models import PictureRow, rows_figure
from tdcore.figures.pictures import data_uri


def picture_rows(
    rows: Sequence[PictureRow],
    headers: Sequence[str],
    name: str,
    size: int = 80,
    marked: Sequence[int] = (),
    note: str | None = "",
    most: int = 16,
) -> None:
    """Show pictures at most `size` pixels wide, with the `marked` columns outlined.

    `note` goes on the downloads; with None there are none, as for pictures still in the making.
    Of more than `most` columns, the screen shows the first ones and the last two.
    """
    count = len(headers)
    shown = [at for at in range(count) if at < most - 2 or at >= count - 2]

    def cell(column: int, content: str, kind: str = "") -> str:
        return f'<div class="{kind} {"marked" if column in marked else ""}">{content}</div>'

    cells = ["<div></div>", *(cell(at, escape(headers[at]), "heading") for at in shown)]
    for row in rows:
        cells.append(f'<div class="title">{escape(row.title)}</div>')
        for at in (at for at in shown if at < len(row.pictures)):
            alt = escape(": ".join(filter(None, (row.title, headers[at]))))
            image = f'<img src="{data_uri(row.pictures[at])}" alt="{alt}">'
            cells.append(cell(at, image + escape(row.captions[at])))
    # A column is never narrower than its heading: on a phone the rows scroll sideways.
    columns = (
        f"grid-template-columns: fit-content(9rem) repeat({len(shown)}, minmax(3.4rem, {size}px))"
    )
    with st.container(gap="xxsmall", key=f"rows-{name}"):
        st.html(f'<div class="picture-rows" tabindex="0" style="{columns}">{"".join(cells)}</div>')
        if note is not None:
            show.figure_downloads(name, partial(rows_figure, rows, headers, note))
