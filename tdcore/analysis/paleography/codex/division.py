"""A book divided among its hands, line by line, under whatever its reader knows of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count as counting
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.codex.book import Book
from tdcore.analysis.paleography.codex.decoding import decode
from tdcore.analysis.paleography.codex.passages import Passages
from tdcore.arrays import Floats, Ints, Labels
from tdcore.errors import InputError

SURE = 0.9
"""A line of lower confidence is shown as doubtful."""
FIRM_STEP = 1.5

_NO_HAND_BELOW = 1 / 3
_WORDS = "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve"

Firmness = Literal["given", "firm", "likely", "doubtful"]


class Stint(NamedTuple):
    """A run of lines by one hand, from the book's row `first` to its row `last`, both included."""

    hand: int
    first: int
    last: int


@dataclass(frozen=True)
class Boundary:
    """Where `after` begins. `step` is how far the two hands differ, as a multiple of the limit.

    The new hand's first line may be any from the row `earliest` to the row `latest`.
    """

    before: Stint
    after: Stint
    step: float
    firmness: Firmness
    earliest: int
    latest: int


@dataclass(frozen=True, eq=False)
class Division:
    """`hands` gives each line's place among the `names`, or -1. `known` is what was given: a name
    for each line, or "". `next_count` is the next most likely number of hands, if there is one.
    `unaided` says that nothing was given, not even the count.
    """

    book: Book
    names: tuple[str, ...]
    hands: Ints
    confidence: Floats
    known: Labels
    next_count: int | None
    unaided: bool

    @property
    def headline(self) -> str:
        """The answer in a few words."""
        return count_words(len(self.names))

    @cached_property
    def stints(self) -> list[Stint]:
        """The runs of lines by one hand, in order. Lines with no hand do not end a run."""
        rows = np.flatnonzero(self.hands >= 0)
        runs = np.split(rows, np.flatnonzero(np.diff(self.hands[rows])) + 1)
        return [Stint(int(self.hands[r[0]]), int(r[0]), int(r[-1])) for r in runs if len(r)]

    @cached_property
    def page_hands(self) -> Ints:
        """The hand that wrote most of each folio, or -1."""
        letters = np.zeros((len(self.book.folios), len(self.names) + 1))
        weights = (self.book.profiles.counts + 0.01) * (self.hands >= 0)
        np.add.at(letters, (self.book.profiles.pages, self.hands + 1), weights)
        return np.asarray(letters.argmax(axis=1) - 1)

    @cached_property
    def boundaries(self) -> list[Boundary]:
        """Each change of hand, in order."""
        passages = Passages.of(self.book.profiles, self.hands)
        written = passages.of_line >= 0
        hands = np.empty(len(passages), int)
        hands[passages.of_line[written]] = self.hands[written]
        scale, steps = self.book.hierarchy.scale, {}
        for pair in {frozenset((a.hand, b.hand)) for a, b in pairwise(self.stints)}:
            first, second = (hands == hand for hand in pair)
            measured = first.any() and second.any()
            steps[pair] = passages.separation(first, second, scale)[1] if measured else 0.0
        return [
            self._boundary(a, b, steps[frozenset((a.hand, b.hand))])
            for a, b in pairwise(self.stints)
        ]

    def _boundary(self, before: Stint, after: Stint, step: float) -> Boundary:
        sides = self.confidence[before.first : before.last + 1][::-1], self._confidence_in(after)
        doubted = [int(np.argmax(np.append(side[:-1] >= SURE, True))) for side in sides]
        weaker = min(float(np.median(side)) for side in sides)
        firmness: Firmness = "doubtful"
        if self.known[before.last] and self.known[after.first]:
            firmness = "given"
        elif step >= 1 and weaker >= SURE:
            firmness = "firm" if step >= FIRM_STEP else "likely"
        earliest = before.last + 1 - doubted[0] if doubted[0] else after.first
        return Boundary(before, after, step, firmness, earliest, after.first + doubted[1])

    def _confidence_in(self, stint: Stint) -> Floats:
        return self.confidence[stint.first : stint.last + 1]

    def name(self, hand: int) -> str | None:
        """A hand's name, and None for no hand."""
        return self.names[hand] if hand >= 0 else None

    def ranges(self) -> pd.DataFrame:
        """A row for each stint: its hand, its ends, its length and how firmly it begins."""
        book, rows = self.book, []
        for stint, start in zip(self.stints, [None, *self.boundaries], strict=False):
            ends = [
                cell
                for row in stint[1:]
                for cell in (
                    book.folios[book.profiles.pages[row]].label,
                    book.lines["line"].iat[row],
                )
            ]
            lines = int((self.hands[stint.first : stint.last + 1] >= 0).sum())
            opening = (start.firmness, round(start.step, 1)) if start else ("", np.nan)
            rows.append((self.names[stint.hand], *ends, lines, *opening))
        columns = ["hand", "from page", "from line", "to page", "to line", "lines"]
        return pd.DataFrame(rows, columns=[*columns, "boundary", "step"])

    def record(self) -> dict[str, Any]:
        """The division as `tdcore hands --json` prints it."""
        book = self.book
        y, line = book.lines["y"].round(1).tolist(), book.lines["line"].tolist()
        confidence = np.where(self.hands >= 0, self.confidence.round(2), np.nan).tolist()
        pages = [
            {
                "page": folio.name,
                "hand": self.name(self.page_hands[page]),
                "lines": [
                    {"y": y[row], "hand": self.name(self.hands[row]), "confidence": confidence[row]}
                    for row in book.rows_on(page)
                ],
            }
            for page, folio in enumerate(book.folios)
        ]
        changes = [
            {
                "page": book.folios[book.profiles.pages[each.after.first]].name,
                "line": line[each.after.first],
                "y": y[each.after.first],
                "from": self.names[each.before.hand],
                "to": self.names[each.after.hand],
                "firmness": each.firmness,
                "step": round(each.step, 2),
            }
            for each in self.boundaries
        ]
        extras = {"measured_by": book.kind, "next_count": self.next_count}
        return {"hands": list(self.names), "pages": pages, "changes": changes, **extras}


def count_words(count: int) -> str:
    """A number of hands in words, as in "Two hands"."""
    words = _WORDS.split()
    return f"{words[count - 1] if count <= len(words) else count} hand{'s' * (count != 1)}"


def unused_names(taken: tuple[str, ...] | list[str]) -> Iterator[str]:
    """The names "Hand 1", "Hand 2" and so on, less those that are taken."""
    return (name for number in counting(1) if (name := f"Hand {number}") not in taken)


def _starting_labels(book: Book, groups: Ints, given: Ints, named: int) -> tuple[Ints, int]:
    """Labels for the lines, from the groups found unaided, and how many labels there are.

    A known hand claims the group that holds most of any of its pages, unless that group is the main
    one of another known hand. A group that several claim is left to be shared out, and one that
    none claims is a further hand.
    """
    size, rows = int(groups.max()) + 1, np.flatnonzero((given >= 0) & (groups >= 0))
    letters = np.zeros((named, len(book.folios), size))
    places = given[rows], book.profiles.pages[rows], groups[rows]
    np.add.at(letters, places, book.profiles.counts[rows])
    claims, main = (
        (each > 0) & (each == each.max(axis=-1, keepdims=True))
        for each in (letters, letters.sum(axis=1))
    )
    claims = np.where(main.any(axis=0), main, claims.any(axis=1))
    claimants = claims.sum(axis=0)
    labels = np.where(claimants == 1, np.arange(named) @ claims, -1)
    free = claimants == 0
    labels[free] = named + np.arange(free.sum())
    return np.where(given >= 0, given, np.append(labels, -1)[groups]), named + int(free.sum())


def _start(book: Book, given: Ints, named: int, count: int | None) -> tuple[Ints, int]:
    hierarchy = book.hierarchy
    if count is None:
        return _starting_labels(book, hierarchy.line_groups(hierarchy.count), given, named)
    if count < max(named, 1):
        least = f"{named} hands are known, so there" if named else "There"
        raise InputError(f"{least} cannot be {count}.")
    for rung in sorted(hierarchy.groups, key=lambda rung: abs(rung - count)):
        labels, size = _starting_labels(book, hierarchy.line_groups(rung), given, named)
        if size == count:
            return labels, size
    most = count_words(max(hierarchy.groups)).lower()
    raise InputError(f"These pages show too little to be divided among more than {most}.")


def divide(book: Book, known: Labels | None = None, count: int | None = None) -> Division:
    """Divide a book. `known` names the hand of some lines, and `count` fixes how many there are."""
    known = np.full(len(book.lines), "", object) if known is None else known
    given, names = pd.factorize(pd.Series(known, dtype=object).where(known != ""))
    start, size = _start(book, given, len(names), count)
    fixed, written = given >= 0, book.profiles.counts > 0
    labels, confidence = decode(
        book.profiles, start, fixed, size, book.hierarchy.scale.page_distance
    )
    if count and (lost := ~np.isin(start, labels[written]) & (start >= 0)).any():
        # A hand that was asked for stays, with the doubt that made the decoder give it up.
        labels, confidence = np.where(lost, start, labels), np.where(lost, 0.5, confidence)
    labels = np.where((written | fixed) & (confidence >= _NO_HAND_BELOW), labels, -1)
    hands, order = pd.factorize(np.where(labels >= 0, labels, np.nan))
    further = unused_names(list(names))
    named = tuple(str(names[int(at)]) if at < len(names) else next(further) for at in order)
    unaided = count is None and not len(names)
    following = _next_count(book, len(named), len(names), unaided)
    return Division(book, named, hands, confidence, known, following, unaided)


def _next_count(book: Book, count: int, named: int, unaided: bool) -> int | None:
    """The hierarchy's own choice where it was overruled, and otherwise its runner-up."""
    hierarchy = book.hierarchy
    options = None if unaided else hierarchy.count, hierarchy.runner_up(), count - 1, count + 1
    possible = (n for n in options if n and n != count and named <= n <= max(hierarchy.groups))
    return next(possible, None)
