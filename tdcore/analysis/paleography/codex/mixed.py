"""Whether some letters that are to be dated or attributed are all by one hand."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.codex.book import MOST_PAGES, Measures
from tdcore.analysis.paleography.codex.calibration import calibration
from tdcore.analysis.paleography.codex.decoding import decode
from tdcore.analysis.paleography.codex.merging import book_scale, build_hierarchy
from tdcore.analysis.paleography.codex.passages import FEWEST_LETTERS
from tdcore.analysis.paleography.codex.profiles import line_profiles
from tdcore.analysis.paleography.features import fold_letters
from tdcore.arrays import Bools, Ints
from tdcore.corpus.folio_order import folio_key
from tdcore.corpus.io.tables import IMAGE_NAME
from tdcore.corpus.letters import Corpus

_STINTS_NAMED = 3


@dataclass(frozen=True, eq=False)
class Part:
    """The `rows` of a corpus that one hand wrote, and where they are, as in "22r line 5 to 23v"."""

    rows: Ints
    label: str


def split_hands(corpus: Corpus) -> list[Part]:
    """One document's letters, hand by hand in the book's order.

    There is a single part, with no label, for one hand and for letters that do not know their page
    and line. Among several parts, such letters and those with no label are in none.
    """
    whole, table = [Part(np.arange(len(corpus)), "")], corpus.table
    rows = np.flatnonzero((table["page"] != "") & table["line"].notna() & (corpus.labels != ""))
    names = sorted(set(table["page"].iloc[rows]), key=folio_key)
    if len(rows) < max(2 * FEWEST_LETTERS, len(corpus) / 2) or len(names) > MOST_PAGES:
        return whole
    places = np.column_stack([pd.Index(names).get_indexer(table["page"]), table["line"]])[rows]
    lines, of_row = np.unique(places.astype(int), axis=0, return_inverse=True)
    vectors = Measures.of(corpus, "letters").vectors[rows]
    profiles = line_profiles(vectors, fold_letters(corpus.labels[rows]), of_row, lines[:, 0])
    if not profiles.counts.any():
        return whole
    hierarchy = build_hierarchy(profiles, book_scale(profiles, names, calibration("letters")))
    start = hierarchy.line_groups(hierarchy.count)
    hands = decode(
        profiles, start, np.zeros(len(lines), bool), hierarchy.count, hierarchy.scale.page_distance
    )[0]
    if (hands == hands[0]).all():
        return whole
    folios = table.groupby("page")["folio"].first()
    labels = [folios[name] or IMAGE_NAME.sub("", name) for name in names]
    # Lines are cited by their place in the main text, among which glosses have numbers too.
    lines[:, 1] = np.arange(len(lines)) - np.searchsorted(lines[:, 0], lines[:, 0]) + 1
    return [
        Part(rows[hands[of_row] == hand], _extent(hands == hand, lines, labels))
        for hand in pd.unique(hands)
    ]


def _extent(own: Bools, lines: Ints, labels: list[str]) -> str:
    """The stints of a hand in words. A line is named only where the hand changes within a page."""

    def place(row: int, beyond: int) -> str:
        page, line = lines[row]
        within = 0 <= beyond < len(lines) and lines[beyond, 0] == page
        return labels[page] + f" line {line}" * bool(within)

    def stint(first: int, last: int) -> str:
        start, end = place(first, first - 1), place(last, last + 1)
        if start != end and lines[first, 0] == lines[last, 0]:
            return f"{labels[lines[first, 0]]} lines {lines[first, 1]} to {lines[last, 1]}"
        return start if start == end else f"{start} to {end}"

    edges = np.flatnonzero(np.diff(own, prepend=False, append=False)).reshape(-1, 2)
    stints = [stint(start, stop - 1) for start, stop in edges.tolist()]
    more = len(stints) - _STINTS_NAMED
    return ", ".join(stints[:_STINTS_NAMED]) + f" and {more} more" * (more > 0)
