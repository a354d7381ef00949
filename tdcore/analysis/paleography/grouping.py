"""Sorting a corpus's letters into hands, documents, scripts or periods."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.queries import document_names
from tdcore.arrays import Ints
from tdcore.corpus.letters import Corpus
from tdcore.corpus.years import span_text

PERIODS = 5


@dataclass(frozen=True, eq=False)
class Grouping:
    """The rows of labelled letters in each group, from the earliest group to the latest."""

    by: str
    rows: dict[str, Ints]

    def spread(self, count: int) -> list[str]:
        """Up to `count` groups, evenly spaced from first to last."""
        names = list(self.rows)
        places = np.linspace(0, len(names) - 1, min(count, len(names)))
        return [names[round(place)] for place in places]


def _middles(corpus: Corpus) -> pd.Series:
    return (corpus.table["date_from"] + corpus.table["date_to"]) / 2


def _period_names(corpus: Corpus, periods: int) -> pd.Series:
    """Periods with about as many documents each. Equal dates are never parted."""
    documents = pd.Series(document_names(corpus))
    middles = _middles(corpus).groupby(documents).median().dropna()
    if middles.empty:
        return pd.Series("", documents.index)
    period = documents.map((middles.rank() - 0.5) * periods // len(middles))
    ends = corpus.table.groupby(period).agg({"date_from": "min", "date_to": "max"})
    names = {number: span_text(first, last) for number, first, last in ends.itertuples()}
    return period.map(names).fillna("")


def group_letters(corpus: Corpus, by: str, periods: int = PERIODS) -> Grouping:
    """Group by "hand", "document", "script" or "period". Undated groups come last, by name."""
    names = _period_names(corpus, periods) if by == "period" else corpus.table[by]
    names = names.where(corpus.labels != "", "")
    order = _middles(corpus).groupby(names).mean().sort_values(kind="stable").index
    rows = names.groupby(names).indices
    return Grouping(by, {str(name): rows[name] for name in order if name})


def possible_groupings(corpus: Corpus) -> list[str]:
    """The ways in which this corpus falls into two groups or more, the most telling first."""
    kinds = ("hand", "document", "script", "period")
    counts = {by: len(group_letters(corpus, by).rows) for by in kinds}
    crowded = counts["hand"] == counts["document"] > 12
    return sorted(
        (by for by, count in counts.items() if count > 1),
        key=lambda by: not (crowded and by == "period"),
    )
