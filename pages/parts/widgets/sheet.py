"""Sheets of small pictures to look through and choose from, by mouse or keyboard."""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal
from urllib.parse import urlencode

import numpy as np
import streamlit as st
from numpy.typing import ArrayLike

from pages.parts.runtime.state import View
from pages.parts.widgets.components import component
from pages.parts.widgets.paging import paged
from tdcore.arrays import Pixels
from tdcore.corpus.letters import Corpus
from tdcore.figures.origins import Origin
from tdcore.figures.pictures import data_uri, fitted, ink_picture, mosaic

Select = Literal["none", "one", "many"]
Show = Literal["crop", "ink", "both"]


def image_sheet(
    pictures: Sequence[Pixels],
    captions: Sequence[str] | None,
    key: str,
    select: Select = "none",
    chosen: Iterable[int] = (),
    size: int = 64,
) -> list[int]:
    """Show pictures `size` pixels high, and return the places of those chosen.

    Captions are plain text, of one line or several. `chosen` is the choice to begin with; it
    comes back whenever the pictures change.
    """
    texts = [""] * len(pictures) if captions is None else list(map(str, captions))
    items = [
        {"id": place, "picture": data_uri(picture), "caption": text, "title": text or "Picture"}
        for place, (picture, text) in enumerate(zip(pictures, texts, strict=True))
    ]
    token = _digest([item["picture"] for item in items])
    return _sheet(items, range(len(items)), token, key, select, chosen, size)


def letter_sheet(
    corpus: Corpus,
    rows: ArrayLike,
    key: str,
    select: Select = "none",
    captions: Sequence[str] | None = None,
    show: Show = "crop",
    chosen: Iterable[int] = (),
    size: int = 64,
    per_page: int = 48,
    view: View[Any] | None = None,
) -> list[int]:
    """Show these rows of a corpus, a page at a time, and return the rows chosen on any page.

    There is one caption for each of `rows`; by default, the label. `chosen` is the rows to begin
    with; the choice goes back to it whenever the corpus or the rows change. A page's main sheet
    is given the `view`, whose field `page` then puts its place in the address.
    """
    listed: list[int] = np.asarray(rows, dtype=int).tolist()
    token = _digest([corpus.digest, listed])
    with st.container(gap="xsmall"):
        above = st.container()
        if view:
            view.settle("page", min(view.state.page, max(1, -(-len(listed) // per_page))))
            first = paged(view, len(listed), per_page).start
        else:
            first = per_page * (_page(len(listed), per_page, f"{key}:page:{corpus.name}") - 1)
        items = [
            _letter(corpus, row, None if captions is None else str(captions[place]), show, size)
            for place, row in enumerate(listed[first : first + per_page], first)
        ]
        with above:
            return _sheet(items, set(listed), token, key, select, chosen, size)


def _page(count: int, per_page: int, key: str) -> int:
    if count <= per_page:
        return 1
    pages = -(-count // per_page)
    if st.session_state.get(key, 1) > pages:
        st.session_state[key] = pages
    with st.container(horizontal=True, vertical_alignment="center"):
        page = st.pagination(pages, key=key, width=340)
        st.caption(f"{(page - 1) * per_page + 1:,} to {min(page * per_page, count):,} of {count:,}")
    return page


def _letter(corpus: Corpus, row: int, caption: str | None, show: Show, size: int) -> dict[str, Any]:
    label, origin = str(corpus.labels[row]), Origin.of(corpus, row)
    sharp = size * 3 // 2  # enough for a fine screen
    views = []
    if show == "crop" or (show == "both" and corpus.read_crop):
        views.append(fitted(corpus.crop(row), sharp))
    if show != "crop":
        views.append(ink_picture(corpus.images[row], sharp))
    return {
        "id": row,
        "picture": data_uri(mosaic(views)),
        "caption": label if caption is None else caption,
        "title": " · ".join(filter(None, (caption or label, str(origin)))),
        "link": folio_link(origin),
    }


def folio_link(origin: Origin) -> str:
    """The address at which a crop opens in its place on the folio, if it has one."""
    asked = {"corpus": origin.corpus, "letter": origin.file}
    return f"folios?{urlencode(asked)}" if origin.on_folio else ""


def _sheet(
    items: list[dict[str, Any]],
    ids: Collection[int],
    token: str,
    key: str,
    select: Select,
    chosen: Iterable[int],
    size: int,
) -> list[int]:
    """Mount the component. A choice counts only for the `token` under which it was made."""
    key = "sheet-" + key.replace("_", "_-")
    choice = st.session_state.get(key, {}).get("choice") or {}
    picked = choice["chosen"] if choice.get("token") == token else chosen
    valid = sorted({int(one) for one in picked if one in ids})
    shown = {"items": items, "token": token, "select": select, "size": size, "label": "Letters"}
    component("sheet")(
        data={**shown, "content": _digest(shown), "chosen": valid},
        key=key,
        on_choice_change=lambda: None,
    )
    return valid


def _digest(value: Any) -> str:
    return hashlib.sha1(json.dumps(value).encode()).hexdigest()[:16]
