"""Dating with whole regions held out, since one scribe may lie behind several documents."""

import re

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.dating.answers import (
    LEAST_DOCUMENTS,
    dated_letters,
    prepare_dating,
)
from tdcore.analysis.paleography.queries import Query
from tdcore.analysis.paleography.reference import Reference
from tdcore.arrays import Labels
from tdcore.corpus.letters import Corpus
from tdcore.progress import Progress, part, silent

_MOST_FOLDS = 6


def region_folds(regions: Labels) -> list[list[int]]:
    """Places of the documents to hold out together: whole regions, in folds of similar size.

    "Arsinoite?" and "Arsinoite or Memphite" go with "Arsinoite". Unplaced documents are not tested.
    """
    names = np.array([re.split(r"\?| or ", region)[0].strip() for region in regions])
    present, counts = np.unique(names[names != ""], return_counts=True)
    folds: list[list[int]] = [[] for _ in range(min(len(present), _MOST_FOLDS))]
    for name in present[np.argsort(-counts, kind="stable")]:
        min(folds, key=len).extend(np.flatnonzero(names == name).tolist())
    return folds if len(folds) > 1 else []


def regions_held_out(corpus: Corpus, progress: Progress = silent) -> pd.DataFrame:
    """Each placed document, dated from other regions alone. Empty without two regions.

    A declined document gets the median guess, so that declining cannot flatter the error.
    """
    columns = ["document", "region", "year", "error", "median error"]
    if not region_folds(np.unique(corpus.column("region"))):
        return pd.DataFrame(columns=columns)
    reference, lines = Reference.gather(corpus, dated_letters(corpus)), []
    regions = reference.column("region")
    middles, folds = reference.dates.mean(axis=1), region_folds(regions)
    for number, fold in enumerate(folds):
        kept = ~np.isin(np.arange(len(regions)), fold)
        if kept.sum() < LEAST_DOCUMENTS or np.ptp(middles[kept]) == 0:
            continue
        share = part(progress, number / len(folds), (number + 1) / len(folds))
        others = prepare_dating(corpus, set(reference.documents[~kept]), share)
        guess = np.median(middles[kept])
        for place in fold:
            name = str(reference.documents[place])
            rows = reference.shapes.rows[reference.shapes.owners == place]
            year = others.date(Query(name, corpus, rows, corpus.labels[rows])).year
            miss = abs((guess if year is None else year) - middles[place])
            lines.append((name, regions[place], year, miss, abs(guess - middles[place])))
    return pd.DataFrame(lines, columns=columns)
