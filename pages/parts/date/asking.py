"""The question that the Date and attribute page puts: its state, its controls and its answers."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from pages.parts.runtime import jobs, workspace
from pages.parts.runtime.state import View, depends_on
from pages.parts.widgets import corpora
from tdcore.analysis.paleography import choosing, queries
from tdcore.analysis.paleography.attribution.answers import attribution_queries, prepare_attribution
from tdcore.analysis.paleography.attribution.parts import query_parts
from tdcore.analysis.paleography.attribution.validation import KEPT_OUT
from tdcore.analysis.paleography.dating import prepare_dating
from tdcore.analysis.paleography.queries import Query
from tdcore.analysis.paleography.trust import Answer
from tdcore.corpus.datasets import DATASETS
from tdcore.corpus.datasets.library import has_library
from tdcore.corpus.folio_order import folio_key
from tdcore.corpus.letters import Corpus
from tdcore.progress import Progress

WHEN, WHO = "When?", "By whom?"
_ALL_PAGES = "All pages"
_OFFERED = "date:reference offered"


@dataclass(frozen=True)
class DateView:
    """`corpus` holds the query, and nothing that is done to the reference changes it.

    An address with `query` is of the older kind, in which `corpus` was the reference.
    """

    corpus: str | None = None
    query: str | None = None
    document: str | None = depends_on("corpus")
    page: str | None = depends_on("corpus", "document")
    reference: str | None = None
    question: str | None = None
    library: bool | None = depends_on("reference")
    confirmed: tuple[str, ...] = depends_on("reference", default=())
    without: tuple[str, ...] = depends_on("corpus", default=())
    sample: bool = False
    other_pages: bool = False
    leaf: str | None = depends_on("corpus", "document", "page", "reference")
    part: str | None = None
    check: bool = False
    letter: str | None = None
    crops: str | None = depends_on("letter")
    manuscript: str | None = depends_on("corpus", "document", "reference")
    record: bool = False


@dataclass(frozen=True)
class Question:
    """All that decides an answer. `key` changes whenever any of it does."""

    dating: bool
    reference: Corpus
    query: Corpus
    without: tuple[str, ...]
    confirmed: tuple[str, ...]
    other_pages: bool

    @property
    def shared(self) -> bool:
        """Whether it is about built-in data alone, so that all visitors can share the work."""
        return self.reference.built_in and self.query.built_in

    @property
    def key(self) -> Hashable:
        """For work that depends on the whole question."""
        return self._asked, self.without, self.confirmed

    @property
    def _asked(self) -> Hashable:
        return self.dating, _key(self.reference), _key(self.query), self.other_pages

    def queries(self) -> list[Query]:
        """The document, or its pages one by one if each must be held out from the others."""

        def split(progress: Progress) -> list[Query]:
            if self.dating:
                return queries.split_queries(self.reference, self.query, True, progress)
            return attribution_queries(self.reference, self.query, self.other_pages, progress)

        return jobs.compute(("query", self._asked), split, "Reading the query", self.shared)

    def answers(self, query: Query) -> list[Answer]:
        """The answer for one of its queries; or for each part of it, if its hand changes."""
        parts = jobs.compute(
            ("parts", self._asked, query.name),
            lambda _: query_parts(query),
            "Looking for a change of hand",
            self.shared,
        )
        key = (self.dating, _key(self.reference), query.withheld)
        label, shared = "Preparing the reference", self.reference.built_in
        if self.dating:
            dater = jobs.compute(
                (key, self.confirmed),
                lambda progress: prepare_dating(
                    self.reference, query.withheld, progress, self.confirmed
                ),
                label,
                shared,
            )
            return [dater.date(one, self.without) for one in parts or [query]]
        attributor = jobs.compute(
            key,
            lambda progress: prepare_attribution(self.reference, query.withheld, progress),
            label,
            shared,
        )
        whole = attributor.attribute(query, self.without, parts)
        return [*whole.parts] or [whole]


def _key(corpus: Corpus) -> Hashable:
    return corpus.digest, corpus.name


def _derived[T](corpus: Corpus, label: str, key: Hashable, work: Callable[[], T]) -> T:
    return jobs.compute((label, _key(corpus), key), lambda _: work(), label, corpus.built_in)


def open_view() -> View[DateView]:
    """The page's view, with an address of the older kind put into today's terms."""
    view = View(DateView)
    if (older := view.state).query:
        view.settle("reference", older.reference or older.corpus)
        view.settle("corpus", older.query)
        view.settle("query", None)
    return view


def choose_query(view: View[DateView]) -> tuple[str, Corpus, Corpus]:
    """Draw the query's controls. Gives the name of its corpus, that corpus, and the query."""
    name = corpora.choose_name(label="Query, from", names=_corpus_names())
    source = corpora.load_corpus(name)
    documents, usual = _derived(
        source,
        "Listing the documents",
        (),
        lambda: (np.unique(queries.query_names(source)).tolist(), queries.likely_query(source)),
    )
    document = view.choose(st.selectbox, "Document", "document", documents, usual, width=300)
    query = _derived(
        source, "Opening the document", document, lambda: queries.only_documents(source, [document])
    )
    pages = sorted(set(query.table["page"]) - {""}, key=folio_key)
    if len(pages) < 2:
        view.among("page", [_ALL_PAGES, *pages])
        return name, source, query
    page = view.choose(st.selectbox, "Page", "page", [_ALL_PAGES, *pages], width=170)
    if page == _ALL_PAGES:
        return name, source, query
    on_page = query.column("page") == page
    return name, source, _derived(query, "Opening the page", page, lambda: query.take(on_page))


def choose_reference(view: View[DateView], name: str, source: Corpus) -> Corpus:
    """Draw the reference's chooser. A query is its own corpus's only if that holds others too."""
    usual = _derived(source, "Choosing a reference", (), lambda: choosing.usual_reference(source))
    if usual is None and not source.built_in and not choosing.serves_itself(source):
        others = [one for one in workspace.current().projects() if one != name]
        usual = "teaching" if source.simulated else next(iter(others), None)
    # The reference that was offered gives way with the query. One that the user chose stays.
    last_name, last_usual = st.session_state.get(_OFFERED, (name, None))
    if last_name != name and view.state.reference == last_usual:
        view.settle("reference", None)
    st.session_state[_OFFERED] = name, usual or name
    label = "Reference, of known dates or hands"
    chosen = corpora.choose_name("reference", label, usual or name, _corpus_names())
    return source if chosen == name else corpora.load_corpus(chosen)


def _corpus_names() -> list[str]:
    return [*workspace.current().projects(), *DATASETS]


def choose_question(
    view: View[DateView], reference: Corpus, source: Corpus, query: Corpus
) -> Question:
    """Draw the controls that say what is asked, and with which letters."""
    tests = choosing.can_add_library, choosing.needs_library, choosing.asks_for_hands
    can_add, should_add, for_hands = _derived(
        reference, "Looking at the reference", (), lambda: [test(reference) for test in tests]
    )
    usual = WHO if for_hands else WHEN
    hidden: dict[str, Any] = {"label_visibility": "collapsed"}
    asked = view.choose(st.segmented_control, "Question", "question", [WHEN, WHO], usual, **hidden)
    letters = {*reference.table["letter"].unique(), *query.table["letter"].unique()} - {""}
    label = "Leave letters out"
    without = view.choose_many(
        st.multiselect, label, "without", sorted(letters), placeholder=label, width=240, **hidden
    )
    if (
        asked == WHEN
        and can_add
        and view.enter(st.toggle, "With the Latin library", "library", should_add)
    ):
        own = reference
        reference = _derived(own, "Adding the library", (), lambda: choosing.beside_library(own))
    whole_of_crops = view.state.page == _ALL_PAGES and not has_library(source)
    if asked == WHO and reference is source and whole_of_crops:
        hint = "The document's other letters stay in the reference, as for a stray fragment."
        if view.enter(st.toggle, f"Ask with {KEPT_OUT} letters only", "sample", help=hint):
            name = str(view.state.document)
            reference, query = _derived(
                source,
                "Keeping letters out",
                name,
                lambda: queries.keep_out(source, name, KEPT_OUT),
            )
    state = view.state
    return Question(asked == WHEN, reference, query, without, state.confirmed, state.other_pages)
