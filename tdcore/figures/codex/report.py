"""The printable report on a book's hands."""

from collections.abc import Iterator

from tdcore.analysis.paleography.codex.division import Boundary, Division, count_words, divide
from tdcore.analysis.paleography.codex.evidence import boundary_contrast, hands_alphabet
from tdcore.figures.codex import captions
from tdcore.figures.codex.strip import strip_figure
from tdcore.figures.origins import manuscript_sources
from tdcore.figures.paleography import report_frame as frame
from tdcore.figures.paleography.alphabets import contrast_plate, even_shares
from tdcore.figures.paleography.plates import Plate
from tdcore.figures.paleography.printing import sheet_plate
from tdcore.progress import Progress, part, silent

_LETTERS = 4
_MOST_PAIRS = 12


def boundary_plate(
    division: Division, boundary: Boundary, progress: Progress = silent
) -> Plate | None:
    """The letters that differ most across a boundary, if the two sides share enough letters."""
    contrast = boundary_contrast(division, boundary, progress)
    return contrast_plate(contrast, contrast.letters[:_LETTERS]) if contrast.letters else None


def _boundaries(division: Division, progress: Progress) -> Iterator[frame.Block]:
    """Each pair of hands where they first meet. Their later meetings would show the same."""
    firsts: dict[frozenset[int], Boundary] = {}
    for boundary in division.boundaries:
        firsts.setdefault(frozenset((boundary.before.hand, boundary.after.hand)), boundary)
    shown = list(firsts.values())[:_MOST_PAIRS]
    for number, boundary in enumerate(shown):
        progress(number / len(shown), "Comparing hands")
        plate, caption = boundary_plate(division, boundary), captions.CONTRAST * (number == 0)
        yield frame.together(
            frame.heading(captions.boundary_title(division, boundary)),
            frame.paragraph(captions.boundary_words(division, boundary)),
            frame.figure(plate.figure() if plate else None, f"boundary {number + 1}", caption),
        )


def _runner_up(division: Division) -> frame.Block | None:
    if not division.next_count:
        return None
    other = divide(division.book, division.known, division.next_count)
    return frame.together(
        frame.heading(f"For comparison: {count_words(len(other.names)).lower()}"),
        frame.figure(strip_figure(other), "next division"),
    )


def codex_report(division: Division, progress: Progress = silent) -> str:
    """The strip, the ranges, the evidence for each change and the comparative alphabet, as HTML."""
    book = division.book
    blocks = [
        frame.paragraph(captions.summary(division)),
        frame.figure(strip_figure(division), "hands", captions.STRIP),
        frame.table(division.ranges().astype({"step": object}), "ranges", captions.RANGES),
        _runner_up(division),
        *_boundaries(division, part(progress, 0, 0.6)),
    ]
    alphabet = hands_alphabet(division, part(progress, 0.6, 0.9))
    sheets = [
        frame.figure(sheet_plate(alphabet, alphabet.letters, hands).figure(), f"alphabet {number}")
        for number, hands in enumerate(even_shares(alphabet.groups), 1)
    ]
    key = "Each cell: the centroid of n letters, then the most typical of them."
    layer = "" if book.layer == "main" else f" ({book.layer} layer)"
    sections = [
        frame.Section(f"Hands of {book.name}{layer}", division.headline, blocks),
        frame.Section(
            "Comparative alphabet",
            "",
            [frame.paragraph(key), *sheets, frame.sources(manuscript_sources(book.sample))],
        ),
    ]
    return frame.render_report(book.name, sections, captions.METHODS, [book.sample])
