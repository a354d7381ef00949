"""The reference to offer first for a corpus, before the user has chosen one."""

from dataclasses import replace
from functools import lru_cache

from tdcore.analysis.paleography.dating.answers import can_date, dated_letters
from tdcore.analysis.paleography.dating.wider import wide_reference
from tdcore.analysis.paleography.queries import document_names
from tdcore.corpus.datasets.library import has_library, with_library
from tdcore.corpus.letters import Corpus

_ENOUGH_DATED = 20


def usual_reference(corpus: Corpus) -> str | None:
    """The built-in reference to begin with, or None where the corpus itself serves better."""
    wide = wide_reference(corpus)
    if wide == "latin" and not corpus.built_in:
        return None if serves_itself(corpus) else wide
    return wide if corpus.built_in or not can_date(corpus) else None


def serves_itself(corpus: Corpus) -> bool:
    """Whether a corpus has anything to compare one of its documents or pages with."""
    return any(corpus.table[column].nunique() > 1 for column in ("document", "hand"))


def asks_for_hands(reference: Corpus) -> bool:
    """Whether "by whom?" is the likelier question: the reference has no dates, but names hands."""
    table = reference.table
    names_hands = (table["hand"] != table["document"]).any()
    return not can_date(reference) and bool(names_hands or not can_add_library(reference))


def can_add_library(corpus: Corpus) -> bool:
    """Whether the Latin library could join this reference."""
    return not has_library(corpus) and wide_reference(corpus) == "latin"


def needs_library(corpus: Corpus) -> bool:
    """Whether it should, since the reference has few dated documents of its own."""
    dated = set(document_names(corpus)[dated_letters(corpus)])
    return can_add_library(corpus) and len(dated) < _ENOUGH_DATED


@lru_cache(maxsize=2)  # so that its letters are measured once, whichever is withheld
def beside_library(corpus: Corpus) -> Corpus:
    """These letters and the library's, under their own name, which links to their folios need."""
    return replace(with_library(corpus), name=corpus.name)
