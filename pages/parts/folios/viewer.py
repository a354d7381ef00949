"""The folio viewer: a photograph to zoom and pan, with boxes or lines to edit on it.

The browser gets a reduced copy of the photograph once, and then only the part that is in view.
"""

import base64
import io
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from PIL import Image

from pages.parts.runtime import workspace
from pages.parts.widgets.text import escape
from tdcore.arrays import Pixels
from tdcore.errors import InputError
from tdcore.folios.layout import Box, Line, Points, text_lines
from tdcore.folios.lines.mending import foot
from tdcore.folios.lines.pairing import Pair
from tdcore.folios.lines.writing import rescale
from tdcore.imaging.decode import decode_image
from tdcore.paths import assets_folder
from tdcore.project import editing
from tdcore.project.file import Project
from tdcore.project.stored_pages import StoredPage, load_page
from tdcore.project.transcribing import text_of

Item = dict[str, Any]

_KEY = "folio-viewer"
_OVERVIEW_SIDE = 2000
_DETAIL_SIDE = 3000
_LINES_AT_FIRST = 5


@dataclass
class _Ledger:
    """The last edit done for each viewer. An interrupted run may overlap the next one."""

    done: dict[str, int] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


@cache
def _component() -> Callable[..., Any]:
    def read(*names: str) -> str:
        folder = assets_folder() / "components"
        return "\n".join((folder / f"folio_{name}").read_text(encoding="utf-8") for name in names)

    script = read("canvas.js", "editor.js", "viewer.js")
    return st.components.v2.component(
        "folio_viewer", html=read("viewer.html"), css=read("viewer.css"), js=script
    )


@st.cache_resource(max_entries=3, ttl=1800, show_spinner=False)
def photograph(digest: str, _project: Project) -> Pixels:
    """A project's photograph, decoded."""
    return decode_image(_project.content(digest))


def _layer(pixels: Pixels, box: Box, scale: float) -> Item:
    shown = pixels[box.y : box.y + box.height, box.x : box.x + box.width]
    file = io.BytesIO()
    Image.fromarray(rescale(shown, scale) if scale < 1 else shown).save(file, "JPEG", quality=88)
    source = "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode("ascii")
    return {"source": source, "box": box}


@st.cache_resource(max_entries=32, show_spinner=False)
def _overview(digest: str, _pixels: Callable[[], Pixels]) -> Item:
    pixels = _pixels()
    height, width = pixels.shape[:2]
    return _layer(pixels, Box(0, 0, width, height), _OVERVIEW_SIDE / max(height, width))


def _detail(pixels: Pixels, view: Sequence[float]) -> Item | None:
    x, y = (max(0, int(value)) for value in view[:2])
    box = Box(x, y, min(int(view[2]), pixels.shape[1] - x), min(int(view[3]), len(pixels) - y))
    if min(box[2:]) < 1:
        return None
    return _layer(pixels, box, min(view[4], _DETAIL_SIDE / max(box[2:])))


def _message() -> Mapping[str, Any]:
    return st.session_state.get(_KEY, {}).get("message") or {}


def _ledger() -> _Ledger:
    ledger: _Ledger = st.session_state.setdefault("folios:ledger", _Ledger())
    return ledger


def chosen_letter(page: StoredPage) -> str | None:
    """The file of the letter that is chosen in the viewer, if there is one on this page."""
    message = _message()
    return message.get("chosen") if message.get("page") == page.title else None


def _line_name(points: Points) -> str:
    """A line goes by where it lies, which holds while other lines come and go."""
    return ",".join(str(round(value)) for point in points for value in point)


def _apply(project: Project, edit: Mapping[str, Any]) -> str:
    """Do an edit, and give anything that should be said about it."""
    kind, name = edit["kind"], edit.get("name", "")
    if kind in ("undo", "redo"):
        change = project.undo() if kind == "undo" else project.redo()
        return f"{kind.capitalize()}: {change.words}" if change else f"Nothing to {kind}."
    if kind in ("label", "accept"):
        editing.confirm_letter(project, name, edit.get("letter"))
    elif kind == "delete":
        editing.delete_box(project, name)
    else:
        _apply_on_page(project, load_page(project, edit["page"]), edit)
    return ""


def _apply_on_page(project: Project, page: StoredPage, edit: Mapping[str, Any]) -> None:
    pixels = photograph(page.photograph, project)
    places = {_line_name(foot(line)): index for index, line in enumerate(page.lines)}
    line = places.get(edit.get("name", ""))
    if edit["kind"] == "box":
        editing.save_box(project, page.title, pixels, edit["name"], Box(*edit["box"]))
    elif edit["kind"] == "column":
        editing.save_column(project, page.title, pixels, Box(*edit["box"]))
    elif edit["kind"] == "line":
        editing.save_line(project, page.title, pixels, edit["points"], line)
    elif line is not None:
        editing.delete_line(project, page.title, line)


def apply_edits() -> None:
    """Save what was done in the viewer since the last run. Call it before reading the project."""
    message, ledger, here = _message(), _ledger(), workspace.current()
    news = []
    with ledger.lock:
        for edit in message.get("edits", ()):
            if edit["id"] > ledger.done.get(message["viewer"], 0):
                ledger.done[message["viewer"]] = edit["id"]
                try:
                    news.append(_apply(Project(here.project_path(edit["project"])), edit))
                except InputError as error:
                    news.append(f"Not saved. {error}")
    for words in filter(None, news):
        st.toast(escape(words))


def letter_items(letters: pd.DataFrame) -> list[Item]:
    """The boxes of a table of letters."""
    placed = letters.dropna(subset=list(Box._fields))
    boxes = placed[list(Box._fields)].to_numpy(int).tolist()
    columns = (placed[name].tolist() for name in ("file", "letter", "status", "layer"))
    return [
        {"name": file, "letter": letter, "status": status, "layer": layer, "box": box}
        for file, letter, status, layer, box in zip(*columns, boxes, strict=True)
    ]


def line_items(page: StoredPage, pairs: Sequence[Pair]) -> list[Item]:
    """A page's lines, each with the text that it is paired with."""
    texts = text_lines(text_of(page))
    return [
        {
            "name": _line_name(foot(page.lines[line])),
            "points": foot(page.lines[line]),
            "number": line + 1,
            "layer": page.lines[line].layer,
            "text": "" if text is None else texts[text],
            "status": "doubtful" if text is None and texts else "accepted",
        }
        for line, text in pairs
        if line is not None
    ]


def _around(lines: Sequence[Line], page: StoredPage) -> Sequence[float]:
    if not lines:
        return 0, 0, page.width, page.height
    points = np.concatenate([line.polygon or line.baseline for line in lines])
    margin = 0.06 * max(np.ptp(points, axis=0).max(), 100)
    return [
        *(points.min(axis=0) - margin).tolist(),
        *(np.ptp(points, axis=0) + 2 * margin).tolist(),
    ]


def show(
    page: StoredPage,
    pixels: Callable[[], Pixels],
    items: list[Item],
    mode: str = "letters",
    project: Project | None = None,
    letter: str | None = None,
) -> None:
    """Show a page with its "letters" or "lines", to be edited if it is a project's.

    `letter` is the file of a letter to open the page at.
    """
    message = _message()
    has_picture = message.get("picture") == page.photograph
    view = message.get("view") if has_picture else None
    viewer = message.get("viewer", "")
    data = {
        "project": project.name if project else "",
        "page": page.title,
        "picture": page.photograph,
        "size": (page.width, page.height),
        "start": _around(page.lines if mode == "lines" else page.lines[:_LINES_AT_FIRST], page),
        "overview": None if has_picture else _overview(page.photograph, pixels),
        "detail": _detail(pixels(), view) if view else None,
        "mode": mode,
        "items": items,
        "editable": project is not None,
        "open": letter,
        "done": (viewer, _ledger().done.get(viewer, 0)),
    }
    _component()(data=data, key=_KEY, on_message_change=lambda: None)
