"""Choosing a corpus: a data set, or one of this workspace's projects."""

import weakref
from collections.abc import Sequence
from functools import partial

import streamlit as st

from pages.parts.runtime import jobs, state, workspace
from pages.parts.widgets.text import escape
from tdcore.corpus.datasets import DATASETS, load_dataset
from tdcore.corpus.letters import MAIN_TEXT, Corpus
from tdcore.corpus.sources import accepted, require_letters
from tdcore.errors import InputError
from tdcore.limits import MAX_ROWS
from tdcore.project.file import Project

_DEFAULT = "teaching"


def choose_name(
    key: str = "corpus",
    label: str = "Corpus",
    default: str = _DEFAULT,
    names: Sequence[str] | None = None,
) -> str:
    """Draw the chooser among `names`, by default all, and return the name without opening it."""
    sets = [name for name, dataset in DATASETS.items() if not dataset.reference_only]
    offered = list(names or [*workspace.current().projects(), *sets])
    return state.current().choose(st.selectbox, label, key, offered, default, _title, width=340)


def chosen_name(key: str = "corpus") -> str | None:
    """The corpus that the address names or that the user last chose, on whatever page."""
    return state.carried(key)


def use_corpus(name: str, key: str = "corpus") -> None:
    """Choose a corpus for this page and those visited next, and allow its download."""
    st.session_state[f"corpus:wanted:{name}"] = True
    state.change(**{key: name})


def use_project(name: str) -> None:
    """Choose one of this workspace's projects."""
    use_corpus(workspace.current().project_path(name).stem)


def current_project(key: str = "corpus") -> Project | None:
    """The chosen corpus as a project that can be changed, unless it is a data set."""
    name, here = chosen_name(key), workspace.current()
    return Project(here.project_path(name)) if name and name in here.projects() else None


def load_corpus(
    name: str, documents: Sequence[str] | None = None, layers: Sequence[str] = MAIN_TEXT
) -> Corpus:
    """A data set, or a project's accepted letters in some documents and layers. It is kept."""
    if name in DATASETS:
        return _load_dataset(name)
    if not _exists(name):
        raise InputError(f"There is no corpus “{name}” here.")
    corpus, version = every_letter(Project(workspace.current().project_path(name)), documents)
    return jobs.compute(
        ("accepted letters", version, *layers),
        lambda _: require_letters(accepted(corpus, layers), name),
        f"Sorting {name}",
    )


def every_letter(
    project: Project,
    documents: Sequence[str] | None = None,
    pages: Sequence[str] | None = None,
    most: int = MAX_ROWS,
) -> tuple[Corpus, str]:
    """Letters of any status and layer, as `Project.corpus` chooses them, and their version.

    The version changes with any edit.
    """
    chosen = (
        f"{project.name} {hash((documents and tuple(documents), pages and tuple(pages), most))}"
    )
    version, remembered = f"{chosen} {project.revision}", f"corpus:last:{chosen}"
    last_version, last = st.session_state.get(remembered, (version, lambda: None))
    read = partial(
        project.corpus, True, earlier=last(), documents=documents, pages=pages, most=most
    )
    if last_version != version:
        jobs.forget(("all letters", last_version))
    label = f"Opening {', '.join((documents or [project.name])[:3])}"
    corpus = jobs.compute(("all letters", version), read, label)
    st.session_state[remembered] = version, weakref.ref(corpus)
    return corpus, version


def show_credit(corpus: Corpus) -> None:
    """Say in the sidebar whose letters these are."""
    if corpus.credit:
        st.sidebar.caption(escape(corpus.credit))


def _load_dataset(name: str) -> Corpus:
    dataset, key = DATASETS[name], ("data set", name)
    # A link alone never makes the app go to the network.
    wanted = f"corpus:wanted:{name}"
    if not (st.session_state.get(wanted) or jobs.is_known(key, shared=True) or dataset.is_ready()):
        st.markdown(f"{escape(dataset.summary)} They are downloaded once, and then kept.")
        if not st.button(f"Download {dataset.megabytes:g} MB", type="primary", key=f"get:{name}"):
            st.stop()
        st.session_state[wanted] = True
    try:
        return jobs.compute(key, partial(load_dataset, name), dataset.title, shared=True)
    except InputError as error:
        st.error(escape(error))
        st.button("Try again", on_click=jobs.forget, args=(key, True), key=f"again:{name}")
        st.stop()


def _exists(name: str) -> bool:
    return name in DATASETS or name in workspace.current().projects()


def _title(name: str) -> str:
    return DATASETS[name].title if name in DATASETS else f"{name} (project)"
