"""What a reader may say of a division. Each gives the known hand of every line, for `divide`."""

from pathlib import Path

import numpy as np

from tdcore.analysis.paleography.codex.book import Book
from tdcore.analysis.paleography.codex.division import Boundary, Division
from tdcore.arrays import Labels
from tdcore.corpus.io.matching import Mention, match_files
from tdcore.corpus.io.tables import clean_text, read_table
from tdcore.errors import InputError


def _checked(name: str) -> str:
    if not clean_text(name):
        raise InputError("Give the hand a name.")
    return clean_text(name)


def anchor_hands(division: Division) -> Labels:
    """What is known, and the surest page of each hand of which nothing is, so that it stays."""
    known, profiles = division.known.copy(), division.book.profiles
    for hand, name in enumerate(division.names):
        if name not in known:
            own = division.hands == hand
            page = np.bincount(profiles.pages, own * division.confidence * profiles.counts).argmax()
            known[own & (profiles.pages == page)] = name
    return known


def rename_hand(division: Division, hand: int, name: str) -> Labels:
    """Call a hand by this name. Another hand's name merges the two."""
    known, name = anchor_hands(division), _checked(name)
    if name in division.names:
        return merge_hands(division, hand, division.names.index(name))
    return np.where(known == division.names[hand], name, known)


def merge_hands(division: Division, hand: int, into: int) -> Labels:
    """Give all that one hand wrote to another."""
    return np.where(
        np.isin(division.hands, (hand, into)), division.names[into], anchor_hands(division)
    )


def move_boundary(division: Division, boundary: Boundary, row: int) -> Labels:
    """Let the later hand begin at this row."""
    before, after, known = boundary.before, boundary.after, anchor_hands(division)
    if not before.first < row <= after.last:
        raise InputError("That would leave one of the two hands nothing. Merge them instead.")
    known[before.first : row] = division.names[before.hand]
    known[row : after.last + 1] = division.names[after.hand]
    return known


def split_stint(division: Division, row: int, name: str) -> Labels:
    """Give this row, and the rest of its stint, to a new hand or to another."""
    known, name = anchor_hands(division), _checked(name)
    stint = next((each for each in division.stints if row <= each.last), None)
    if stint:
        known[stint.first : row] = division.names[stint.hand]
    known[row : max(row, stint.last if stint else row) + 1] = name
    return known


def give_page(division: Division, page: int, name: str) -> Labels:
    """Say who wrote a whole page. A new name spreads to the pages that are like it."""
    name, rows = _checked(name), division.book.rows_on(page)
    if not division.book.profiles.counts[rows].any():
        raise InputError("No writing was found on that page.")
    found = name in division.names and name not in division.known
    known = anchor_hands(division) if found else division.known.copy()
    known[rows] = name
    return known


def read_known_pages(path: Path, titles: list[str]) -> dict[int, str]:
    """The hand of some pages, by their places among `titles`, from the columns file and hand."""
    frame = read_table(path).frame
    if not {"file", "hand"} <= set(frame):
        raise InputError(f"{path.name} needs the columns file and hand.")
    frame = frame[(frame["file"] != "") & (frame["hand"] != "")]
    if frame.empty:
        raise InputError(f"{path.name} names the hand of no page.")
    hands: dict[int, str] = {}
    matches = match_files([Mention(file) for file in frame["file"]], titles)
    for row, found in zip(frame.to_dict("records"), matches, strict=True):
        if len(found) != 1:
            fault = "may be any of several pages" if found else "is not among the pages"
            raise InputError(f"{row['where']}: “{row['file']}” {fault}.")
        if hands.setdefault(titles.index(found[0]), row["hand"]) != row["hand"]:
            raise InputError(f"{row['where']}: “{row['file']}” is given to two hands.")
    return hands


def with_known_pages(book: Book, hands: dict[int, str], known: Labels | None = None) -> Labels:
    """What is known of each line, given the hands of some folios."""
    known = np.full(len(book.lines), "", object) if known is None else known.copy()
    for page, name in hands.items():
        known[book.rows_on(page)] = name
    if unseen := sorted(set(hands.values()) - set(known[book.profiles.counts > 0])):
        raise InputError(f"No writing was found on the pages that are given to “{unseen[0]}”.")
    return known
