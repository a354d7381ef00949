"""What the views of the Letters page share: the open corpus, undo, and edits to chosen letters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from pages.parts.runtime import jobs, state, workspace
from pages.parts.widgets import corpora
from pages.parts.widgets.text import escape
from tdcore.corpus.letters import LAYERS, Corpus
from tdcore.errors import InputError
from tdcore.limits import MAX_ROWS
from tdcore.project import corrections
from tdcore.project.documents import portions
from tdcore.project.file import Project

SIZE, PER_PAGE = 52, 32
"""Four rows of crops, each beside its ink, on a screen 1280 pixels wide."""

_AT_ONCE = 50_000  # letters; a larger project is shown in parts, so that a correction stays quick
_SAMPLE = "A sample of the whole project"


@dataclass(frozen=True)
class Letters:
    """Every letter of the chosen corpus, whatever its status, and its project if it has one."""

    corpus: Corpus
    project: Project | None
    version: str
    """Changes with any edit. Key work on it."""

    def files(self, rows: Sequence[int]) -> list[str]:
        """The names of these rows."""
        return list(self.corpus.table["file"].iloc[list(rows)])

    def compute(self, name: Any, work: Callable[..., Any], label: str) -> Any:
        """`jobs.compute`, for work on this version of the letters."""
        return jobs.compute((name, self.version), work, label, shared=self.project is None)


def open_letters(name: str, project: Project | None) -> Letters:
    """Open the chosen corpus. The page stops here until that is done."""
    if project is None:
        corpus = corpora.load_corpus(name)
        return Letters(corpus, None, corpus.digest)
    row, view = st.container(horizontal=True), state.current()
    documents = pages = None
    most = _AT_ONCE
    if project.letter_count() > _AT_ONCE:
        parts = portions(project, _AT_ONCE)
        part = view.choose(
            row.selectbox, "Part", "part", [_SAMPLE, *filter(None, parts)], width=340
        )
        if part != _SAMPLE:
            documents, pages, most = None if parts[part] else [part], parts[part] or None, MAX_ROWS
    corpus, version = corpora.every_letter(project, documents, pages, most)
    present = set(corpus.table["layer"].unique())
    if len(present) < 2:
        return Letters(corpus, project, version)
    offered = [layer for layer in LAYERS if layer in present]
    layer = view.choose(row.segmented_control, "Layer", "layer", offered)
    version = f"{version} {layer}"
    chosen = jobs.compute(version, lambda _: corpus.take(corpus.table["layer"] == layer), "Sorting")
    return Letters(chosen, project, version)


def choose_view(views: Sequence[str]) -> str:
    """Draw the row of views, and beside it what the last change did."""
    words = st.session_state.get("letters:said", "")
    with st.container(horizontal=True, vertical_alignment="center"):
        view = state.current().choose(
            st.segmented_control, "View", "view", views, label_visibility="collapsed"
        )
        if words:
            st.markdown(f":material/check: {escape(words)}", width="content")
    st.session_state.pop("letters:said", None)
    return view


def finish(words: str = "", **view: Any) -> None:
    """Draw the page afresh after a change, with these fields of its view changed."""
    st.session_state["letters:said"] = words
    state.change(**view)
    st.session_state["letters:edits"] = edits() + 1
    st.rerun()


def edits() -> int:
    """How many changes this tab has made. In a widget's key, it clears the widget after each."""
    return int(st.session_state.get("letters:edits", 0))


def save(
    change: Callable[..., object],
    project: Project,
    *args: Any,
    then: Mapping[str, Any] | None = None,
    **options: Any,
) -> None:
    """Make a change and redraw, or say why it cannot be made. `then` changes the view after it."""
    try:
        workspace.current().check_room()
        before = project.revision
        change(project, *args, **options)
    except InputError as error:
        st.error(escape(error))
    else:
        finish(
            "Saved." if project.revision != before else "Nothing needed changing.", **(then or {})
        )


def undo_buttons(project: Project) -> None:
    """Undo and Redo. Each acts only on the change that it named when it was drawn."""
    history = project.history()
    last = next((change for change in reversed(history) if not change.undone), None)
    following = next((change for change in history if change.undone), None)
    for word, change, reverse in (("Undo", last, project.undo), ("Redo", following, project.redo)):
        if st.button(
            word,
            icon=f":material/{word.lower()}:",
            disabled=change is None,
            help=escape(change.words) if change else None,
            key=f"letters:{word}:{change.id if change else 0}",
        ):
            assert change is not None
            reverse(change.id)
            finish(f"{word}ne: {change.words}")


def read_only_note() -> None:
    """Say how a data set can be edited."""
    st.caption("A data set cannot be changed. To correct it, make a copy under **Project file**.")


def edit_bar(letters: Letters, rows: Sequence[int], suggestions: Sequence[str] = ()) -> None:
    """Buttons that act on the chosen rows. `suggestions` has a label, or nothing, for each."""
    project, files, idle = letters.project, letters.files(rows), not rows
    if project is None:
        read_only_note()
        return
    suggested = {file: label for file, label in zip(files, suggestions, strict=False) if label}
    asked: tuple[Any, ...] = ()
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.form("relabel", border=False, width="content"), st.container(horizontal=True):
            label = st.text_input(
                "New label", placeholder="New label", label_visibility="collapsed", width=130
            )
            if st.form_submit_button("Relabel", type="primary", disabled=idle):
                asked = corrections.relabel, dict.fromkeys(files, label)
        if suggested and st.button("Relabel as read"):
            asked = corrections.relabel, suggested
        if st.button("Accept", disabled=idle):
            asked = corrections.accept, files
        if st.button("Exclude", disabled=idle):
            asked = corrections.exclude, files
        with st.popover("More", disabled=idle, key=f"letters:more:{edits()}"):
            if st.button("Invert: the ink is light on a dark ground"):
                asked = corrections.invert, files
            with st.form("assign", border=False):
                names = st.text_input("Move to the document"), st.text_input("Give to the hand")
                if st.form_submit_button("Move"):
                    asked = corrections.assign, files, *names
        if idle:
            st.caption("Choose letters on the sheet to change them.")
    if asked and files:
        save(asked[0], project, *asked[1:])
