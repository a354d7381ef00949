"""Tables 1 and 2, and the comparison in section 5, of Dahmen, Keysers, Pitz and Ney."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from tdcore.analysis.comparison import run_trial
from tdcore.analysis.papers.peers import PEERS
from tdcore.analysis.papers.results import Claim, Experiment, Paper, Result, Row, rising
from tdcore.analysis.validation import default_split
from tdcore.corpus.letters import Corpus
from tdcore.imaging.ink import resize_images
from tdcore.models.base import DistanceClassifier
from tdcore.models.density.kernel import KernelDensityClassifier
from tdcore.models.density.mixture import MixtureDensityClassifier
from tdcore.models.local_tangent import LocalTangentClassifier
from tdcore.models.neighbors import TangentNeighborsClassifier
from tdcore.progress import Progress, part

_errors: WeakKeyDictionary[Corpus, dict[str, float]] = WeakKeyDictionary()
"""Tables 1 and 2 share their two slowest rows, so each error is measured once a corpus."""


@dataclass(frozen=True)
class _System:
    """A row: the paper's method as nearly as we can build it, and our default for the same job."""

    name: str
    published: float
    method: DistanceClassifier | str | None = None
    """A string names a peer from scikit-learn."""
    ours: DistanceClassifier | None = None
    side: int = 16
    slow: bool = False


def _kernel(name: str, published: float, covariance: str, side: int, **settings: float) -> _System:
    method = KernelDensityClassifier(covariance, pooling="class", sides=1, align=False)
    ours = None if settings else KernelDensityClassifier(covariance)
    return _System(f"{side} x {side}, {name}", published, method.set_params(**settings), ours, side)


_MIXTURE = _System(
    "Mixtures, tangents, virtual data",
    2.7,
    MixtureDensityClassifier("tangent", True, align=False),
    MixtureDensityClassifier("tangent", True),
    slow=True,
)
_BAGGED = _System(
    "Kernel densities, tangents, virtual data",
    2.2,
    KernelDensityClassifier("tangent", True, pooling="global", bags=10, align=False),
    KernelDensityClassifier("tangent", True),
    slow=True,
)
_TABLE_1 = (
    _kernel("diagonal", 5.7, "diagonal", 8),
    _kernel("band N1", 5.5, "n1", 8),
    _kernel("band N2", 5.1, "n2", 8),
    _kernel("full", 4.6, "full", 8),
    _kernel("tangent", 4.6, "tangent", 8),
    _MIXTURE,
    _BAGGED,
)
_SECTION_5 = (
    _kernel("tangent", 3.3, "tangent", 16),
    _kernel("full", 6.3, "full", 16),
    _kernel("full, with a floor of only 0.01", np.nan, "full", 16, floor=0.01),
)
_TABLE_2 = (
    _System("People", 2.5),
    _System("Decision tree", 16.2, "tree"),
    _System("Two-layer neural net", 5.9, "net"),
    _System("Five-layer neural net", 4.2),
    _System("Support vectors", 4.0, "support vectors"),
    _System("Invariant support vectors", 3.0, "virtual support vectors", slow=True),
    _System(
        "Tangent distance",
        2.6,
        TangentNeighborsClassifier(align=False),
        TangentNeighborsClassifier(),
    ),
    _MIXTURE,
    _BAGGED,
    _System("Local tangent (not in the paper)", np.nan, ours=LocalTangentClassifier()),
)


def _error(
    method: DistanceClassifier | str | None, corpus: Corpus, side: int, progress: Progress
) -> float:
    if method is None:
        return np.nan
    known, key = _errors.setdefault(corpus, {}), f"{side} {method!r}"
    if key not in known:
        split, images = default_split(corpus), resize_images(corpus.images, (side, side))
        if isinstance(method, str):
            progress(0.0, "")
            peer = PEERS[method](images[split.train], corpus.labels[split.train])
            tested = images[split.test].reshape(len(split.test), -1)
            known[key] = 100 * (1 - peer.score(tested, corpus.labels[split.test]))
        else:
            known[key] = run_trial(method, replace(corpus, images=images), split, progress).error
    return known[key]


def _measure(system: _System, corpus: Corpus, quick: bool, progress: Progress) -> Row:
    if quick and system.slow:
        return Row(system.name, system.published, excuse="whole run only")

    def named(fraction: float, message: str) -> None:
        progress(fraction, system.name)

    measured = _error(system.method, corpus, system.side, part(named, 0, 0.5))
    wanted = None if quick and system.method is not None else system.ours
    ours = _error(wanted, corpus, system.side, part(named, 0.5, 1))
    return Row(system.name, system.published, measured, len(default_split(corpus).test), ours)


def _figures(*rows: Row) -> str:
    return "; ".join(f"{row.system}: {row.measured:.2f}%" for row in rows) + "."


def _table_1_claims(rows: list[Row]) -> list[Claim]:
    diagonal, n1, n2, full, tangent, *large = rows
    claims = [
        Claim(
            "Band N2 makes fewer errors than the diagonal, and the full matrix makes the fewest.",
            rising((n2, diagonal), (full, n2), (full, n1), (full, diagonal)),
            "From diagonal to full: "
            + ", ".join(f"{row.measured:.2f}%" for row in (diagonal, n1, n2, full))
            + ". Gaps under one point are within chance on this test set.",
        ),
        Claim(
            "Band N1 lies between the diagonal and band N2.",
            rising((n1, diagonal), (n2, n1)),
            _figures(diagonal, n1, n2),
        ),
        Claim(
            "At 8 x 8 the tangent structure does as well as the full matrix.",
            not full.clearly_beats(tangent),
            _figures(tangent, full),
        ),
    ]
    return claims + [
        Claim(
            f"{row.system}: {row.published}% wrong.",
            row.verdict != "more errors",
            f"Measured: {row.measured:.2f}%, with a standard error of {row.standard_error:.2f}.",
        )
        for row in large
        if row.verdict
    ]


def _section_5_claims(rows: list[Row]) -> list[Claim]:
    tangent, full, bare = rows
    statement = "At 16 x 16 the tangent structure clearly beats the full matrix"
    return [
        Claim(
            f"{statement}.",
            rising((tangent, full)),
            _figures(tangent, full) + tangent.gap_caveat(full),
        ),
        Claim(
            f"{statement}, if that has almost no floor.",
            rising((tangent, bare)),
            _figures(tangent, bare),
        ),
    ]


def _table_2_claims(rows: list[Row]) -> list[Claim]:
    *others, _, bagged, _ = rows
    if not bagged.verdict:
        return []
    rival = min((row for row in others if row.verdict), key=lambda row: row.measured)
    return [
        Claim(
            "Kernel densities with tangents make the fewest errors of the published systems.",
            rising((bagged, rival)),
            _figures(bagged, rival),
        )
    ]


def _run(
    systems: tuple[_System, ...],
    judge: Callable[[list[Row]], list[Claim]],
    corpus: Corpus,
    quick: bool,
    progress: Progress,
) -> Result:
    shares = np.cumsum([0, *(10 if system.slow and not quick else 1 for system in systems)])
    shares = shares / shares[-1]
    rows = [
        _measure(system, corpus, quick, part(progress, shares[index], shares[index + 1]))
        for index, system in enumerate(systems)
    ]
    return Result(rows, judge(rows))


def _experiment(
    title: str, note: str, systems: tuple[_System, ...], judge: Callable[[list[Row]], list[Claim]]
) -> Experiment:
    published = {system.name: system.published for system in systems}
    return Experiment(title, note, published, partial(_run, systems, judge))


PAPER = Paper(
    "Structured covariances",
    "Dahmen, Keysers, Pitz and Ney, “Structured Covariance Matrices for Statistical Image Object "
    "Recognition”.",
    "usps",
    "The data are the paper's own. It does not give its variance floor, kernel width, smoothing "
    "or way of bagging: those are ours, chosen on the training images. “Ours” is each classifier "
    "with its defaults, which also align the digits by their moments. A quick run leaves out "
    "virtual data, and most of “Ours”.",
    (
        _experiment(
            "Table 1: covariance structures",
            "At 8 x 8, kernel densities with one covariance a class and one-sided tangents. The "
            "last two rows are at 16 x 16 and two-sided; the measured kernel density is bagged.",
            _TABLE_1,
            _table_1_claims,
        ),
        _experiment(
            "Section 5: tangent against full, at 16 x 16",
            "The floor is added to every variance, as a share of the mean variance. The paper "
            "mentions none, and without one a full matrix of this size is poorly estimated.",
            _SECTION_5,
            _section_5_claims,
        ),
        _experiment(
            "Table 2: other systems",
            "The tree (CART, not C4.5), the net and the support vectors are stand-ins from "
            "scikit-learn. People and the five-layer net are not run. The published tangent "
            "distance had 2,400 printed digits added to its training set.",
            _TABLE_2,
            _table_2_claims,
        ),
    ),
    has_slow_rows=True,
)
