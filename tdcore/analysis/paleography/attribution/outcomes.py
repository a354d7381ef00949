"""What weighing a query against the hands can come to, whichever way it was weighed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from tdcore.analysis.paleography.features import Shapes
from tdcore.arrays import Floats, Ints

NONE_OF_THESE = "none of these hands"
UNPROVEN = "the nearest hand is not proven"
TWO_ALIKE = "two hands fit about equally"
TOO_FEW_HANDS = "too few hands to judge by"
ALREADY_KNOWN = "it is already in the reference"
SEVERAL_HANDS = "the hand changes within it"

VERY_LIKELY, PROBABLY, UNDECIDED, PROBABLY_NOT, VERY_UNLIKELY = (
    "very likely",
    "probably",
    "undecided",
    "probably not",
    "very unlikely",
)


class Likeness(NamedTuple):
    """The nearest hand's distance and its grade, among so many `trials` with the library.

    In `own_as_far` of them a page lay at least as far from another page of its own book, and in
    `other_as_near` at least as near to the most similar other book.
    """

    distance: float
    grade: str
    trials: int
    own_as_far: int
    other_as_near: int


@dataclass(frozen=True, eq=False)
class Judgement:
    """Each hand's score. The `first` is a match unless `declined` gives a reason.

    `needed` is the score that would make it one, and `rival` the hand that comes nearest besides.
    `worth` says what any crop adds to the first's score, before its weight in the query.
    """

    scores: Floats
    first: int
    rival: int
    declined: str | None
    needed: float | None
    worth: Callable[[Shapes], Floats]
    likeness: Likeness | None = None


class Judge(Protocol):
    """Weighs queries against hands. `counts` says how many crops each shape stands for."""

    def judge(self, query: Shapes, counts: Ints) -> Judgement:
        """Weigh one query."""

    def refitted(self, by_hand: Shapes, counts: Ints) -> Judge:
        """The same thresholds, with hands that are learnt from these crops alone."""
