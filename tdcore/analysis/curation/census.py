"""Counting a corpus by letter, document, hand or period, to show where evidence is thin."""

import re

import numpy as np
import pandas as pd

from tdcore.arrays import Ints, Labels
from tdcore.corpus.dates import describe_years
from tdcore.corpus.letters import Corpus

GROUPINGS = ("letter", "document", "hand", "period")
THIN = 5
"""With fewer examples of a letter than this, a model of it says little."""

_UNKNOWN = {
    "letter": "(no label)",
    "document": "(no document)",
    "hand": "(no hand)",
    "period": "(undated)",
}
_MOST_PERIODS = 12
_SAMPLE = 200


def _periods(corpus: Corpus) -> tuple[Labels, Ints]:
    middles = corpus.table[["date_from", "date_to"]].to_numpy().mean(axis=1)
    dated = ~np.isnan(middles)
    span = np.ptp(middles[dated]) if dated.any() else 0
    length = next((years for years in (25, 50, 100) if span / years < _MOST_PERIODS), 500)
    # Periods run from year 1 of a century, and -1 is the year before that.
    starts, codes = np.unique((middles - (middles > 0)) // length * length, return_inverse=True)
    names = [
        ""
        if np.isnan(start)
        else describe_years(start + (start >= 0), start + length - (start < 0))
        for start in starts
    ]
    return np.array(
        [re.sub("( BC)? to ", "–", name.replace("AD ", "")) for name in names], dtype=str
    ), codes


def grouped(corpus: Corpus, by: str) -> pd.Categorical:
    """Each letter's group. Periods are in order of time, and the others in order of name."""
    if by == "period":
        names, codes = _periods(corpus)
    else:
        names, codes = np.unique(corpus.column(by), return_inverse=True)
    shown = [name or _UNKNOWN[by] for name in names.tolist()]
    return pd.Categorical(np.array(shown, dtype=object)[codes], list(dict.fromkeys(shown)))


def status(corpus: Corpus) -> Labels:
    """Whether each letter is accepted, doubtful or excluded."""
    return corpus.column("status") if "status" in corpus.table else np.full(len(corpus), "accepted")


def counts(corpus: Corpus, by: str) -> pd.DataFrame:
    """Accepted letters in each group (rows) with each label (columns).

    By letter, the rows are documents.
    """
    by = "document" if by == "letter" else by
    groups, labels = grouped(corpus, by), grouped(corpus, "letter")
    cells = np.zeros((len(groups.categories), len(labels.categories)), int)
    np.add.at(cells, (groups.codes, labels.codes), status(corpus) == "accepted")
    return pd.DataFrame(cells, pd.Index(groups.categories, name=by), labels.categories)


def overview(corpus: Corpus, by: str) -> pd.DataFrame:
    """A row a group: its accepted `letters`, whether they are `thin`, and a `typical` one's row.

    A letter is thin with few examples; any other group, if its median letter is.
    """
    groups, labels = grouped(corpus, by), grouped(corpus, "letter").codes
    accepted = status(corpus) == "accepted"
    found = []
    for name, rows in (
        pd.Series(np.arange(len(corpus))).groupby(groups, observed=True).indices.items()
    ):
        kept = rows[accepted[rows]]
        each = np.unique(labels[kept], return_counts=True)[1]
        shown = kept if len(kept) else rows
        shown = shown[labels[shown] == np.bincount(labels[shown]).argmax()]
        shown = shown[:: len(shown) // _SAMPLE + 1]
        images = corpus.images[shown].reshape(len(shown), -1)
        centred = images - images.mean(axis=1, keepdims=True)
        likeness = centred @ centred.mean(axis=0) / (np.linalg.norm(centred, axis=1) + 1e-9)
        thin = len(kept) == 0 or np.median(each) < THIN
        found.append((name, len(kept), bool(thin), shown[likeness.argmax()]))
    table = pd.DataFrame(found, columns=[by, "letters", "thin", "typical"]).set_index(by)
    return table.reindex(groups.categories)


def documents(corpus: Corpus) -> pd.DataFrame:
    """A row a document: its letters, and each hand, script and date that they are given."""
    table = corpus.table
    columns = ["document", "hand", "script", "date", "date_from", "date_to"]
    kinds = table[columns].drop_duplicates()
    kinds["years"] = list(map(describe_years, kinds["date_from"], kinds["date_to"], strict=True))
    found: dict[str, list[dict[str, None]]] = {}
    for document, *cells in kinds[["document", "hand", "script", "date", "years"]].to_numpy():
        for seen, cell in zip(found.setdefault(document, [{}, {}, {}, {}]), cells, strict=True):
            seen[cell] = None
    sizes = table["document"].value_counts()
    rows = [
        (name, sizes[name], *("; ".join(filter(None, seen)) for seen in found[name]))
        for name in sorted(found)
    ]
    return pd.DataFrame(rows, columns=["document", "letters", "hand", "script", "date", "years"])


def dates_as_read(corpus: Corpus) -> pd.DataFrame:
    """Each date as typed, the years read from it, and its letters. Those not read come first."""
    dated = corpus.table[corpus.table["date"] != ""]
    sizes = dated.groupby(["date", "date_from", "date_to"], dropna=False).size()
    table = sizes.rename("letters").reset_index()
    table = table.sort_values(["date_from", "date_to"], na_position="first")
    years = map(describe_years, table["date_from"], table["date_to"], strict=True)
    return table.assign(years=[text or "not understood" for text in years])[
        ["date", "years", "letters"]
    ]
