"""Choosing a book, dividing it, and saving what is said of it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.parts.codex import adding
from pages.parts.codex.state import CodexView
from pages.parts.runtime import jobs, workspace
from pages.parts.runtime.state import View
from pages.parts.widgets import corpora
from tdcore.analysis.paleography.codex.book import Book
from tdcore.analysis.paleography.codex.division import Division, divide
from tdcore.analysis.paleography.codex.reading import read_book
from tdcore.analysis.paleography.codex.stored import known_hands, project_book, save_division
from tdcore.arrays import Labels
from tdcore.corpus.teaching.codex import CREDIT, codex_files
from tdcore.folios.io.discovery import discover_pages
from tdcore.folios.layout import Layer
from tdcore.progress import Progress, part
from tdcore.project.documents import list_documents
from tdcore.project.file import Project
from tdcore.project.hands import hand_ranges

_EXAMPLE = "teaching"
_LAYERS = {"main": "Main text", "gloss": "Glosses", "heading": "Rubrics"}
# A change of hands alone leaves the letters as they were measured, which takes seconds.
_measured_at: dict[str, str] = {}


@dataclass(frozen=True, eq=False)
class Opened:
    """A division, and its project unless it is the example's. `key` names the measured book."""

    project: Project | None
    key: Hashable
    count: int | None
    division: Division

    def compute[T](self, name: Hashable, work: Callable[[Progress], T], label: str) -> T:
        """Work on this division, done once."""
        key = name, _division_key(self.key, self.division.known, self.count)
        return jobs.compute(key, work, label, shared=self.project is None)

    def change_hands(self, change: Callable[[], object]) -> None:
        """Make a change to the project. If it is one of hands, the book is not measured again."""
        assert self.project
        name, before = self.division.book.name, _letters_revision(self.project)
        ranges = hand_ranges(self.project, name)
        change()
        if name in _books(self.project) and ranges != hand_ranges(self.project, name):
            _measured_at[self.project.revision] = before

    def save(self, known: Labels, count: int | None, words: str) -> None:
        """Divide the book again under what is now known, and store the result."""
        project, division = self.project, divide(self.division.book, known, count)
        assert project
        self.change_hands(lambda: save_division(project, division, words))
        jobs.begin(_division_key(self.key, known, count), lambda _: division, "Dividing")


def _letters_revision(project: Project) -> str:
    revision = project.revision
    return _measured_at.get(revision, revision)


def _division_key(book: Hashable, known: Labels, count: int | None) -> Hashable:
    starts = np.flatnonzero(np.append(True, known[1:] != known[:-1]))
    return "division", book, count, tuple(starts.tolist()), tuple(known[starts])


def _books(project: Project) -> list[str]:
    """The documents that have photographs, the longest first."""
    listed = list_documents(project).sort_values("pages", ascending=False, kind="stable")
    return list(listed["document"][listed["pages"] > 0])


def _example(reader: bool, progress: Progress) -> Book:
    pages = discover_pages(codex_files(part(progress, 0, 0.3))).pages
    book = read_book(pages, reader, progress=part(progress, 0.3, 1))
    return replace(book, sample=replace(book.sample, credit=CREDIT, simulated=True))


def _choose_project(view: View[CodexView]) -> Project | None:
    names = workspace.current().projects()
    if corpora.chosen_name() not in (*names, _EXAMPLE, None):  # a data set has no pages
        view.settle("corpus", _EXAMPLE)
    titles = {_EXAMPLE: "Simulated example"} | {name: name for name in names}
    view.choose(
        st.selectbox, "Project", "corpus", titles, format_func=titles.__getitem__, width=185
    )
    return corpora.current_project()


def open_book(view: View[CodexView], controls: DeltaGenerator) -> Opened:
    """Draw the controls that choose a book, and divide it. Until that is done the page stops."""
    with controls:
        project, name = _choose_project(view), ""
        if project and (books := _books(project)):
            name = view.choose(st.selectbox, "Book", "book", books, width=185)
            view.choose(
                st.selectbox, "Layer", "layer", _LAYERS, None, _LAYERS.__getitem__, width=120
            )
        counts = st.container(width=120)
        explanation = "Compare the book's own recurring shapes, as for a script that is not known."
        reader = not view.enter(st.toggle, "Reader off", "shapes", help=explanation)
        adding.offer()
    adding.pick()
    key: Hashable = "simulated codex", reader
    if not project:
        book = jobs.compute(
            key, lambda progress: _example(reader, progress), "Cutting", shared=True
        )
    elif not name:
        st.info("This project has no photographs of pages yet. Use **Add a book**.")
        st.stop()
    else:
        layer = next(each for each in get_args(Layer) if each == view.state.layer)
        key = "book", project.name, _letters_revision(project), name, layer, reader
        book = jobs.compute(
            key, lambda p: project_book(project, name, reader, layer, p), "Measuring"
        )
    known = known_hands(project, book) if project else np.full(len(book.lines), "", object)
    possible = range(max(len(set(known) - {""}), 1), max(book.hierarchy.groups) + 1)
    with counts:
        words = {0: "As found"} | {count: str(count) for count in possible}
        count = view.choose(st.selectbox, "Hands", "count", words, 0, words.__getitem__) or None
    division = jobs.compute(
        _division_key(key, known, count),
        lambda _: divide(book, known, count),
        "Dividing",
        shared=project is None,
    )
    return Opened(project, key, count, division)
