"""The state of the Hands page, and the choice of what it compares."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import streamlit as st

from pages.parts.runtime import jobs, workspace
from pages.parts.runtime.state import View, depends_on
from pages.parts.widgets import corpora
from tdcore.analysis.paleography.grouping import Grouping, group_letters, possible_groupings
from tdcore.corpus.datasets import DATASETS
from tdcore.corpus.letters import LAYERS, MAIN_TEXT, Corpus
from tdcore.progress import Progress

MOST_GROUPS = 12
_LAYER_NAMES = dict(zip(LAYERS, ("main text", "glosses", "headings", "initials"), strict=True))


@dataclass(frozen=True)
class HandsView:
    """`cell` and `of` are the letter and group whose crops are open. `letter` is the timeline's."""

    corpus: str | None = None
    layers: tuple[str, ...] = depends_on("corpus", default=MAIN_TEXT)
    view: str | None = depends_on("corpus")
    by: str | None = depends_on("corpus", "layers")
    groups: tuple[str, ...] = depends_on("by", default=())
    letters: tuple[str, ...] = depends_on("corpus", "layers", default=())
    sheet: int | None = depends_on("groups")
    first: str | None = depends_on("groups")
    second: str | None = depends_on("groups")
    ranks: int | None = depends_on("first", "second")
    cell: str | None = depends_on("letters")
    of: str | None = depends_on("groups")
    pair: str | None = depends_on("ranks")
    letter: str | None = depends_on("corpus", "layers")
    periods: int = 7
    manuscript: str | None = depends_on("corpus")


@dataclass(frozen=True)
class Chosen:
    """A corpus, its grouping, and the groups to show."""

    corpus: Corpus
    grouping: Grouping
    groups: list[str]


def compute[T](corpus: Corpus, label: str, key: Hashable, work: Callable[[Progress], T]) -> T:
    """Work on a corpus, kept under its label and key."""
    return jobs.compute((label, corpus.digest, corpus.name, key), work, label, corpus.built_in)


def choose_letters(view: View[HandsView]) -> Corpus:
    """Draw the choosers of the corpus and, for a project that has several, of its layers."""
    name = corpora.choose_name(names=[*workspace.current().projects(), *DATASETS])
    layers: tuple[str, ...] = MAIN_TEXT
    if project := corpora.current_project():
        present = set(corpora.every_letter(project)[0].table["layer"]) | set(MAIN_TEXT)
        if len(present) > 1:
            offered = [layer for layer in LAYERS if layer in present]
            words = _LAYER_NAMES.__getitem__
            layers = view.choose_many(st.multiselect, "Layers", "layers", offered, layers, words)
    corpus = corpora.load_corpus(name, layers=layers or MAIN_TEXT)
    corpora.show_credit(corpus)
    return corpus


def groupings(corpus: Corpus) -> list[str]:
    """The ways in which the corpus divides, with its layers among them if it has several."""
    ways = compute(corpus, "Sorting", (), lambda _: possible_groupings(corpus))
    return [*ways, *["layer"] * (corpus.table["layer"].nunique() > 1)]


def choose_groups(view: View[HandsView], corpus: Corpus, ways: list[str], disabled: bool) -> Chosen:
    """Draw the choosers of the grouping and of its groups."""
    by = view.choose(st.selectbox, "Compare by", "by", ways, disabled=disabled, width=170)
    grouping = compute(corpus, "Grouping", by, lambda _: group_letters(corpus, by))
    usual = grouping.spread(MOST_GROUPS if len(grouping.rows) <= MOST_GROUPS else 5)
    groups = view.choose_many(
        st.multiselect,
        f"{by.capitalize()}s",
        "groups",
        grouping.rows,
        max_selections=MOST_GROUPS,
        disabled=disabled,
        placeholder=f"{len(usual)} of {len(grouping.rows)} shown; or choose your own",
    )
    return Chosen(corpus, grouping, list(groups or usual))
