"""Rows of pictures under column headings: quick to draw on screen, and downloadable for print."""

from collections.abc import Sequence
from functools import partial
from html import escape

import streamlit as st

from pages.parts.widgets import show
from tdcore.figures.export import MEDIA_TYPES, figure_bytes
from tdcore.figures.models import PictureRow, rows_figure
from tdcore.figures.pictures import data_uri
from tdcore.figures.style import ACCENT, MUTED, RULE

_STYLE = f"""<style>
.picture-rows {{ display: grid; gap: 3px 5px; align-items: center; line-height: 1.1; }}
.picture-rows div {{ text-align: center; font-size: 0.85rem; color: {MUTED}; align-self: start; }}
.picture-rows .heading {{ align-self: end; }}
.picture-rows .title {{ grid-column: 1; align-self: center; text-align: right; color: inherit;
  font-size: 1.05rem; padding-right: 4px; overflow-wrap: anywhere; }}
.picture-rows img {{ display: block; width: 100%; border: 1px solid {RULE}; }}
.picture-rows .marked {{ color: {ACCENT}; }}
.picture-rows .marked img {{ border-color: {ACCENT}; outline: 1px solid {ACCENT}; }}
</style>"""


def picture_rows(
    rows: Sequence[PictureRow],
    headers: Sequence[str],
    name: str,
    size: int = 80,
    marked: Sequence[int] = (),
    note: str = "",
    most: int = 16,
) -> None:
    """Show pictures at most `size` pixels wide, with the `marked` columns outlined.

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
    columns = f"grid-template-columns: fit-content(9rem) repeat({len(shown)}, minmax(0, {size}px))"
    with st.container(gap="xxsmall", key=f"rows-{name}"):
        st.html(f'{_STYLE}<div class="picture-rows" style="{columns}">{"".join(cells)}</div>')
        row_downloads(rows, headers, name, note)


def row_downloads(
    rows: Sequence[PictureRow], headers: Sequence[str], name: str, note: str = ""
) -> None:
    """Offer the rows as a figure for print."""

    def file(kind: str) -> bytes:
        return figure_bytes(rows_figure(rows, headers, note), kind)

    show.downloads(name, {kind: partial(file, kind) for kind in MEDIA_TYPES})
