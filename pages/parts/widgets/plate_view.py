"""A plate on the page: its words are text, and each real crop says where it came from."""

from functools import partial
from html import escape
from weakref import WeakKeyDictionary

import streamlit as st

from pages.parts.widgets import show
from pages.parts.widgets.sheet import folio_link
from tdcore.figures.export import MEDIA_TYPES, figure_bytes
from tdcore.figures.paleography.plates import Plate
from tdcore.figures.pictures import jpeg_uri

_drawn: WeakKeyDictionary[Plate, str] = WeakKeyDictionary()


def show_plate(plate: Plate, name: str) -> None:
    """Show a plate, with its downloads. `name`, unique on the page, names its files."""

    def file(kind: str) -> bytes:
        return figure_bytes(plate.figure(), kind)

    if plate not in _drawn:
        _drawn[plate] = _html(plate, name)
    with st.container(gap="xxsmall"):
        st.html(_drawn[plate])
        show.downloads(name, {kind: partial(file, kind) for kind in MEDIA_TYPES})


def _html(plate: Plate, name: str) -> str:
    def measures(**pixels: float) -> str:
        share = 100 / plate.picture.shape[1]
        return ";".join(
            f"{key.replace('_', '-')}:{at * share:.2f}cqw" for key, at in pixels.items()
        )

    # Most of a plate is photographs, which take ten times as long to make into a PNG.
    address = jpeg_uri(plate.picture, 95)
    parts = [f'<img src="{address}" alt="{escape(name)}">']
    parts += [f'<i style="{measures(top=y)}"></i>' for y in plate.rules]
    for x, y, text, size, anchor, colour in plate.words:
        style = f"{measures(left=x, top=y, font_size=size)};color:{colour}"
        parts.append(f'<span class="{anchor}" style="{style}">{escape(text)}</span>')
    for (left, top, right, bottom), origin in plate.crops:
        style = measures(left=left, top=top, width=right - left, height=bottom - top)
        link = folio_link(origin)
        opens = link and f'href="{escape(link)}" target="_blank" tabindex="-1"'
        parts.append(f'<a {opens} title="{escape(str(origin))}" style="{style}"></a>')
    return f'<div class="plate">{"".join(parts)}</div>'
