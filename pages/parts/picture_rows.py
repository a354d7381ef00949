"""Rows of pictures under column headings: quick to draw on screen, and downloadable for print."""

from collections.abc import Sequence
from functools import partial
from html import escape

import streamlit as st

from pages.parts import show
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
) -> None:
    """Show pictures at most `size` pixels wide, with the `marked` columns outlined."""

    def cell(column: int, content: str, kind: str = "") -> str:
        return f'<div class="{kind} {"marked" if column in marked else ""}">{content}</div>'

    cells = ["<div></div>", *(cell(at, escape(text), "heading") for at, text in enumerate(headers))]
    for row in rows:
        cells.append(f'<div class="title">{escape(row.title)}</div>')
        for at, (picture, caption) in enumerate(zip(row.pictures, row.captions, strict=True)):
            alt = escape(f"{row.title}: {headers[at]}")
            cells.append(cell(at, f'<img src="{data_uri(picture)}" alt="{alt}">{escape(caption)}'))
    columns = (
        f"grid-template-columns: fit-content(9rem) repeat({len(headers)}, minmax(0, {size}px))"
    )
    with st.container(gap="xxsmall", key=f"rows-{name}"):
        st.html(f'{_STYLE}<div class="picture-rows" style="{columns}">{"".join(cells)}</div>')

        def file(kind: str) -> bytes:
            return figure_bytes(rows_figure(rows, headers, note), kind)

        show.downloads(name, {kind: partial(file, kind) for kind in MEDIA_TYPES})
