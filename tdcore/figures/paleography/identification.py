"""What Identify shows: the photograph, its alphabet, the nearest manuscripts, and its report."""

from collections.abc import Sequence

import numpy as np

from tdcore.analysis.paleography.comparison.alphabet import commonest_letters, letter_form
from tdcore.analysis.paleography.dating import DateAnswer
from tdcore.analysis.paleography.features import fold_letters
from tdcore.analysis.paleography.identification import Identification
from tdcore.analysis.paleography.trust import library_neighbours
from tdcore.corpus.letters import Corpus
from tdcore.figures.origins import Origin
from tdcore.figures.paleography import captions
from tdcore.figures.paleography import report_frame as frame
from tdcore.figures.paleography.boxes import boxed_page
from tdcore.figures.paleography.plates import Cell, Plate, Tile, crop_tile, lay_out
from tdcore.figures.paleography.report import answer_section
from tdcore.figures.pictures import ink_picture
from tdcore.folios.layout import Page
from tdcore.imaging.decode import decode_image

NEAREST_KEY = (
    "Each picture is one manuscript's centroid: the average of all its examples of the letter. "
    "A near manuscript is written alike; it need not be by the same scribe."
)

_SIDE = 72
_ALPHABET, _ALPHABET_ACROSS = 27, 9
_NEAREST, _COMPARED = 4, 14


def fullest_page(found: Identification) -> Page:
    """The page that gave most letters."""
    counts = found.letters.table["page"].value_counts()
    return max(found.pages, key=lambda page: counts.get(page.name, 0))


def photograph_plate(found: Identification, page: Page) -> Plate:
    """A page with its accepted letters boxed."""
    on_page = found.letters.take(found.letters.column("page") == page.name)
    return boxed_page(decode_image(page.read_image()), on_page, line_width=1)


def alphabet_plate(letters: Corpus) -> Plate:
    """The most typical example of each of the commonest letters, with its count."""
    cells = []
    for letter in commonest_letters(letters, _ALPHABET):
        form = letter_form(letters, np.flatnonzero(letters.labels == letter))
        tile = crop_tile(letters, form.typical[0], _SIDE - 16)
        cells.append(_cell([tile._replace(caption=f"{letter} × {form.count:,}")]))
    cells += [Cell([Tile(np.full((1, 1, 3), 255, np.uint8))], "", 1, height=1)] * (
        -len(cells) % _ALPHABET_ACROSS
    )
    rows = [cells[at : at + _ALPHABET_ACROSS] for at in range(0, len(cells), _ALPHABET_ACROSS)]
    return lay_out(rows, [""] * _ALPHABET_ACROSS, [("", "")] * len(rows), 4, least_width=700)


def nearest_plate(answer: DateAnswer) -> Plate | None:
    """The query's centroids above those of the library's manuscripts that are most like it."""
    names = library_neighbours(answer, _NEAREST)
    if not names or answer.evidence is None:
        return None
    query, library = answer.query.corpus, answer.reference.corpus
    letters = sorted(answer.evidence.by_letter.nlargest(_COMPARED, "crops")["letter"])
    folded = fold_letters(query.labels)
    forms = (letter_form(query, np.flatnonzero(folded == letter)) for letter in letters)
    cells = [[_cell([Tile(ink_picture(form.centroid, _SIDE))]) for form in forms]]
    headings = [("", answer.query.name)]
    for name in names:
        own = library.column("document") == name
        rows = (np.flatnonzero(own & (library.labels == letter)) for letter in letters)
        cells.append([_cell([_centroid(library, row) for row in found.tolist()]) for found in rows])
        headings.append(("", f"{name} ({library.column('date')[own][0]})"))
    return lay_out(cells, letters, headings, margin=400)


def _cell(tiles: Sequence[Tile]) -> Cell:
    return Cell(tiles, width=_SIDE, height=_SIDE)


def _centroid(library: Corpus, row: int) -> Tile:
    return Tile(ink_picture(library.images[row], _SIDE), Origin.of(library, row))


def _plate(plate: Plate | None, name: str, caption: str) -> frame.Block | None:
    return frame.figure(plate.figure() if plate else None, name, caption)


def _section(found: Identification, validated_under: str) -> frame.Section:
    answer, page = found.answer, fullest_page(found) if found.pages else None
    photograph = photograph_plate(found, page) if page else None
    alphabet = alphabet_plate(found.letters) if len(found.letters) else None
    shown = [
        frame.pair(
            _plate(photograph, "photograph", f"{page.name}, as it was cut." if page else ""),
            _plate(alphabet, "alphabet", "The most typical example of each letter, and its count."),
        ),
        _plate(nearest_plate(answer), "nearest manuscripts", NEAREST_KEY),
    ]
    return answer_section(answer, validated_under=validated_under, shown=shown)


def identification_report(documents: Sequence[Identification]) -> str:
    """Each document's answer with its photograph and evidence; then methods and credits."""
    answers = [found.answer for found in documents]
    first = answers[0]
    sections = [
        _section(found, first.query.name if n and found.answer.dater is first.dater else "")
        for n, found in enumerate(documents)
    ]
    title = ", ".join(answer.query.name for answer in answers[:3])
    corpora = [first.reference.corpus, *(found.letters for found in documents)]
    return frame.render_report(title, sections, captions.methods(answers), corpora)
