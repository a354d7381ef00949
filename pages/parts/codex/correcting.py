"""The controls with which a reader overrules a division."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.parts.codex import adding
from pages.parts.codex.opened import Opened
from pages.parts.codex.state import CodexView
from pages.parts.runtime.state import View
from pages.parts.widgets import collecting
from pages.parts.widgets.text import escape
from tdcore.analysis.paleography.codex import corrections
from tdcore.analysis.paleography.codex.division import unused_names
from tdcore.analysis.paleography.codex.stored import is_saved, keep_shapes, name_shape
from tdcore.arrays import Labels
from tdcore.errors import InputError
from tdcore.figures.codex.captions import boundary_title
from tdcore.progress import Progress
from tdcore.project.collecting import Collected
from tdcore.project.file import Project


def _apply(
    view: View[CodexView], opened: Opened, correct: Callable[[], Labels], words: str, least: int = 1
) -> None:
    """Save a correction. A count that was fixed becomes that of the hands now known, or `least`."""
    try:
        known = correct()
        count = opened.count and max(len(set(known) - {""}), least)
        opened.save(known, count, words)
    except InputError as error:
        st.error(escape(error))
        return
    view.set(count=count or 0, boundary=None)
    st.rerun()


def _hand_box(label: str, names: list[str], index: int, key: str) -> str:
    """A list of hands into which a new name can be typed. It starts afresh when they change."""
    key = f"codex:{key}:{index}:{names}"
    return str(st.selectbox(label, names, index, key=key, accept_new_options=True, width=170) or "")


def _at_line(view: View[CodexView], opened: Opened, page: int, row: int) -> None:
    division, place = opened.division, opened.division.book.place(row)
    nearest = min(division.boundaries, key=lambda b: abs(b.after.first - row), default=None)
    if nearest and nearest.after.first != row:
        explanation = escape(f"Now at {boundary_title(division, nearest)}")
        if st.button("Move the nearest boundary here", help=explanation):
            move = partial(corrections.move_boundary, division, nearest, row)
            _apply(view, opened, move, f"Move a boundary to {place}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = [*division.names, next(unused_names(division.names))]
        name = _hand_box("Give to", names, len(names) - 1, "give")
        if st.button("From this line on", help="As far as the next boundary."):
            split = partial(corrections.split_stint, division, row, name)
            _apply(view, opened, split, f"Give {name} the lines from {place}")
        if st.button("This page", help="A known page: the pages like it follow."):
            give = partial(corrections.give_page, division, page, name)
            words = f"Give {name} {division.book.folios[page].label}"
            _apply(view, opened, give, words, len(division.names))


def _of_hand(view: View[CodexView], opened: Opened, hand: int) -> None:
    division, old = opened.division, opened.division.names[hand]
    with st.form(f"codex:name:{old}", border=False):  # noqa: SIM117
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input(f"Name for {escape(old)}", width=170)
            if st.form_submit_button("Name it"):
                rename = partial(corrections.rename_hand, division, hand, name)
                _apply(view, opened, rename, f"Call {old} {name}")
    if others := [name for name in division.names if name != old]:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            label, key = f"{escape(old)} is the same as", f"codex:merge:{others}"
            into = st.selectbox(label, others, key=key, width=170)
            if st.button("Merge"):
                merge = partial(corrections.merge_hands, division, hand, division.names.index(into))
                _apply(view, opened, merge, f"Merge {old} with {into}")


def history(view: View[CodexView], opened: Opened) -> None:
    """Save, Undo and Redo. Each of the last two acts only on the change that it names."""
    project, division = opened.project, opened.division
    if not project or division.book.layer != "main":
        return
    changes = project.history()
    last = next((change for change in reversed(changes) if not change.undone), None)
    following = next((change for change in changes if change.undone), None)
    saved, explanation = is_saved(project, division), "Hands and Date and attribute then use them."
    if st.button("Saved" if saved else "Save these hands", disabled=saved, help=explanation):
        known = corrections.anchor_hands(division) if opened.count else division.known
        _apply(view, opened, lambda: known, f"Save the hands of {division.book.name}")
    for word, change, reverse in (("Undo", last, project.undo), ("Redo", following, project.redo)):
        number, words = (change.id, escape(change.words)) if change else (None, None)
        key = f"codex:{word}:{number}"
        if st.button(word, key, words, disabled=not change, icon=f":material/{word.lower()}:"):
            opened.change_hands(partial(reverse, number))
            view.set(count=0, boundary=None)
            st.rerun()


def controls(view: View[CodexView], opened: Opened, page: int, row: int) -> None:
    """What can be said of one line, of its page and of its hand."""
    if not opened.project:
        if st.button("Copy this example, to correct it"):
            adding.start_simulated()
    elif opened.division.book.layer != "main":
        st.caption("This layer can be examined, but only the main text's hands are saved.")
    else:
        _at_line(view, opened, page, row)
        if (hand := int(opened.division.hands[row])) >= 0:
            _of_hand(view, opened, hand)


def _keep(document: str, project: Project, progress: Progress) -> Collected:
    keep_shapes(project, document, progress)
    return Collected()


def shape_names(view: View[CodexView], opened: Opened, shapes: list[str]) -> None:
    """Keep a book's shapes in its project, and then name them."""
    project, book = opened.project, opened.division.book
    if not project or book.kind != "shapes":
        return
    if not book.stored:
        explanation = "They replace the letters that the reader found. Undo brings those back."
        if st.button("Keep these shapes as the book's letters, to name them", help=explanation):
            view.set(shapes=False)
            collecting.start(project.name, partial(_keep, book.name))
        return
    with st.form("codex:shape", border=False, clear_on_submit=True):  # noqa: SIM117
        with st.container(horizontal=True, vertical_alignment="bottom"):
            shape = st.selectbox("Shape", shapes, width=150)
            name = st.text_input("Its name", width=150)
            if st.form_submit_button("Name it") and name.strip():
                name_shape(project, book.name, shape, name)
                st.rerun()
