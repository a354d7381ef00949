"""A query that is already in the reference: withholding only its pages, not its whole book."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from tdcore.analysis.paleography.features import per_corpus
from tdcore.analysis.paleography.queries import Query, document_names, find_copies
from tdcore.arrays import Bools, Ints, Labels
from tdcore.corpus.letters import Corpus


@per_corpus
def page_titles(corpus: Corpus) -> Labels:
    """Each letter's page as "document/page", or its document where the page is not known."""
    documents, pages = document_names(corpus), corpus.column("page")
    return np.where(pages == "", documents, np.char.add(np.char.add(documents, "/"), pages))


def withheld_letters(corpus: Corpus, withheld: Collection[str]) -> Bools:
    """Which letters lie in the documents or on the pages of these names."""
    if not withheld:
        return np.zeros(len(corpus), bool)
    names = list(withheld)
    return np.isin(document_names(corpus), names) | np.isin(page_titles(corpus), names)


def has_other_pages(reference: Corpus, query: Query) -> bool:
    """Whether a whole book of several pages is withheld from this query."""
    books = np.isin(document_names(reference), list(query.withheld))
    pages = set(reference.table["page"][books])
    return len(pages) > len(query.withheld) and "" not in pages


def withhold_pages(reference: Corpus, queries: Sequence[Query], always: bool) -> list[Query]:
    """The queries, each with only its own pages withheld, where its book has others.

    Unless `always`, that is done only for a book of several hands, or one that is the whole
    reference: without it there would be nobody to choose among. A query that covers its whole book
    is asked page by page.
    """

    def applies(query: Query) -> bool:
        if not query.withheld or not has_other_pages(reference, query):
            return False
        book = withheld_letters(reference, query.withheld)
        return always or bool(book.all()) or reference.table["hand"][book].nunique() > 1

    chosen = [query for query in queries if applies(query)]
    if not chosen:
        return list(queries)
    pairs, titles = find_copies(reference, chosen[0].corpus), page_titles(reference)
    return [
        one
        for query in queries
        for one in (_by_page(reference, titles, query, *pairs) if query in chosen else [query])
    ]


def _by_page(
    reference: Corpus, titles: Labels, query: Query, copied: Ints, copies: Ints
) -> Iterator[Query]:
    book = withheld_letters(reference, query.withheld)

    def narrowed(name: str, kept: Bools) -> Query:
        rows = query.rows[kept]
        pages = frozenset(titles[copies[np.isin(copied, rows) & book[copies]]].tolist())
        note = (
            f"The query is also in the reference, as {', '.join(sorted(pages))}. Only that was "
            "withheld: the book's other pages count as evidence."
        )
        # The first note of a query with anything withheld says what.
        notes = (note, *query.notes[1:]) if pages else query.notes[1:]
        return replace(
            query, name=name, rows=rows, labels=query.labels[kept], withheld=pages, notes=notes
        )

    whole = narrowed(query.name, np.ones(len(query.rows), bool))
    if not whole.withheld >= set(titles[book]):
        yield whole
        return
    pages = query.corpus.column("page")[query.rows]
    for page in dict.fromkeys(pages.tolist()):
        yield narrowed(f"{query.name}/{page}" if page else query.name, pages == page)
