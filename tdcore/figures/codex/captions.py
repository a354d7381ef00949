"""A division and its boundaries in plain words, for the page, the report and the command line."""

from tdcore.analysis.paleography.codex.division import Boundary, Division, count_words

STRIP = (
    "Each bar is a folio, read from top to bottom. Pale lines are doubtful, and blank ones have no "
    "hand."
)
CONTRAST = (
    "The letters that differ most: real examples from either side, their centroids, and in red the "
    "ink that the later hand adds and in blue what it drops."
)
RANGES = (
    "The step is how far the two hands differ, where 1 is the most that one scribe is expected to."
)
METHODS = (
    "Each letter was described by the directions of its strokes, on axes chosen from open "
    "manuscripts to tell hands apart and to ignore pages, pens and photography. Each line was "
    "summed up by how its letters depart from the book's own. Passages were merged until every two "
    "groups differed, by a step and not by a drift, more than this book's pages by one scribe are "
    "expected to. A hidden Markov model then gave each line its hand."
)


def summary(division: Division) -> str:
    """What the count rests on, and the next most likely one."""
    book, pages = division.book, int((division.page_hands >= 0).sum())
    what = "letters" if book.kind == "letters" else "of the book's own recurring shapes"
    text = f"From {book.profiles.counts.sum():,.0f} {what} on {pages:,} page{'s' * (pages != 1)}."
    unaided = book.hierarchy.count
    if not division.unaided and unaided != len(division.names):
        return f"{text} With nothing given, the evidence supports {count_words(unaided).lower()}."
    if division.next_count:
        return f"{text} Next most likely: {count_words(division.next_count).lower()}."
    return text


def boundary_title(division: Division, boundary: Boundary) -> str:
    """Where a boundary lies, and between whom."""
    before, after = (division.names[stint.hand] for stint in (boundary.before, boundary.after))
    return f"{division.book.place(boundary.after.first)}: {before} to {after}"


def boundary_words(division: Division, boundary: Boundary) -> str:
    """How firm a boundary is, and how exactly it is placed."""
    opening = "Set by you" if boundary.firmness == "given" else boundary.firmness.capitalize()
    text = f"{opening}. The hands differ {boundary.step:.1f} times as much as one scribe might."
    if boundary.earliest == boundary.latest:
        return text
    earliest, latest = map(division.book.place, (boundary.earliest, boundary.latest))
    return f"{text} The change may lie anywhere from {earliest} to {latest}."
