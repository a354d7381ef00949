"""Published error rates beside measured ones, and which of a paper's claims they bear out."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tdcore.analysis.evaluation import Outcome
from tdcore.corpus.letters import Corpus
from tdcore.progress import Progress

SYSTEM, PUBLISHED, MEASURED, STANDARD_ERROR = "System", "Published", "Measured", "Standard error"
OURS, VERDICT = "Ours", "Verdict"


def standard_error(percent: float, count: int) -> float:
    """The binomial standard error of a percentage of `count` test images."""
    return float(np.sqrt(percent * (100 - percent) / count))


@dataclass(frozen=True)
class Row:
    """One system's per cent wrong: as published, by the paper's method, and by ours."""

    system: str
    published: float = np.nan
    measured: float = np.nan
    tested: int = 0
    ours: float = np.nan
    excuse: str = ""
    """Why nothing was measured."""

    @property
    def standard_error(self) -> float:
        """That of the measured figure."""
        return standard_error(self.measured, self.tested) if self.tested else np.nan

    @property
    def verdict(self) -> str:
        """Whether the published figure lies within two standard errors of the measured one."""
        gap = self.measured - self.published
        if np.isnan(gap):
            return ""
        if abs(gap) <= 2 * self.standard_error:
            return "agrees"
        return "fewer errors" if gap < 0 else "more errors"

    def gap_caveat(self, other: Row) -> str:
        """A sentence, if the two are within chance and yet clearly closer than as published."""
        spread = np.hypot(self.standard_error, other.standard_error)
        published, measured = other.published - self.published, other.measured - self.measured
        if abs(measured) <= 2 * spread < published - measured:
            return f" That does rule out the paper's gap of {published:.1f} points."
        return ""

    def clearly_beats(self, other: Row) -> bool:
        """Whether this has fewer errors, by more than twice the standard error of the gap."""
        spread = np.hypot(self.standard_error, other.standard_error)
        return bool(other.measured - self.measured > 2 * spread)


def rising(*pairs: tuple[Row, Row]) -> bool | None:
    """Whether the second of each pair has more errors. None if a gap is within chance."""
    if any(second.clearly_beats(first) for first, second in pairs):
        return False
    return all(first.clearly_beats(second) for first, second in pairs) or None


@dataclass(frozen=True)
class Claim:
    """Something that a paper says, whether the measurements bear it out, and the figures."""

    statement: str
    holds: bool | None
    """None where the gap that would decide it is within chance."""
    evidence: str

    @property
    def verdict(self) -> str:
        """In words."""
        return {True: "Reproduces", False: "Does not reproduce", None: "Too close to tell"}[
            self.holds
        ]


@dataclass(frozen=True, eq=False)
class Result:
    """One table of a paper. `details` are further tables, and `outcomes` confusion matrices."""

    rows: list[Row]
    claims: list[Claim] = field(default_factory=list)
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    outcomes: dict[str, Outcome] = field(default_factory=dict)

    def table(self) -> pd.DataFrame:
        """The rows in per cent wrong, without any column that is empty."""
        columns = [SYSTEM, PUBLISHED, MEASURED, STANDARD_ERROR, VERDICT, OURS]
        cells = [
            (
                r.system,
                r.published,
                r.measured,
                r.standard_error,
                r.verdict or r.excuse or None,
                r.ours,
            )
            for r in self.rows
        ]
        table = pd.DataFrame(cells, columns=columns).round(2).dropna(axis=1, how="all")
        return table.fillna({VERDICT: ""})


@dataclass(frozen=True)
class Experiment:
    """One published table, and how to measure it: `run(corpus, quick, progress)`."""

    title: str
    note: str
    published: dict[str, float]
    run: Callable[[Corpus, bool, Progress], Result]

    def as_published(self) -> Result:
        """The table before anything is measured."""
        return Result([Row(system, error) for system, error in self.published.items()])


@dataclass(frozen=True)
class Paper:
    """A paper, the data set that its experiments run on, and how that differs from its own."""

    title: str
    citation: str
    dataset: str
    differences: str
    experiments: tuple[Experiment, ...]
    has_slow_rows: bool = False
    """Whether a quick run leaves anything out."""
