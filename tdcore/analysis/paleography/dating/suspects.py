"""Dates that are probably slips of the keyboard: far from all others, on letters that are not."""

import numpy as np

from tdcore.analysis.paleography.dating.wider import WideCheck
from tdcore.analysis.paleography.novelty import Novelty
from tdcore.analysis.paleography.reference import Reference
from tdcore.analysis.paleography.trials import deal_folds
from tdcore.arrays import Floats, Ints

_LEAST_OTHERS, _MOST_APART = 5, 3
_LEAST_GAP = 100
_CHANCE = 0.03
_ANOTHER_SCRIPT = 3.0  # standard errors of strangeness


def isolated_dates(dates: Floats) -> Ints:
    """The few documents at either end that a gap parts from the rest, too wide to be chance.

    Were n dates spread evenly, the chance that one lies r times the others' span beyond them
    would be about 2 (1 + r)^(2 - n).
    """
    found: list[int] = []
    for ends in (dates[:, 0], -dates[:, 1]):
        order = np.argsort(ends, kind="stable")
        for count in range(min(_MOST_APART, len(dates) // 6 or 1), 0, -1):
            apart, rest = order[:count], order[count:]
            gap, span = ends[rest[0]] - ends[apart[-1]], np.ptp(dates[rest]) + 1
            unlikely = np.log1p(gap / span) * (len(rest) - 1) > np.log(2 / _CHANCE)
            if len(rest) >= _LEAST_OTHERS and gap > max(_LEAST_GAP, span / 2) and unlikely:
                found.extend(apart)
                break
    return np.unique(found).astype(int)


def suspect_documents(reference: Reference) -> Ints:
    """Those with an isolated date whose letters give no reason to believe it."""
    isolated = isolated_dates(reference.dates)
    isolated = isolated[~reference.from_library[isolated]]
    if len(isolated) == 0 or reference.is_library:
        return isolated
    shapes, middles = reference.shapes, reference.dates.mean(axis=1)
    rest = shapes.take(~np.isin(shapes.owners, isolated))
    novelty = Novelty.fit(rest, deal_folds(reference.scribes, middles)[rest.owners], reference.size)
    strangeness = [novelty.strangeness(shapes.take(shapes.owners == one)) for one in isolated]
    believed = np.array(strangeness) > _ANOTHER_SCRIPT
    if check := WideCheck.of(reference):
        others = np.delete(middles, isolated)
        seen = check.years[isolated]
        believed |= np.abs(seen - middles[isolated]) < np.abs(
            seen - seen.clip(others.min(), others.max())
        )
    return isolated[~believed]
