"""The Latin library's letters through the centuries, for the screen and for print."""

from collections.abc import Sequence

from tdcore.analysis.paleography.comparison.centuries import Centuries, library_centuries
from tdcore.corpus.datasets.library import LIBRARY_CREDIT
from tdcore.figures.origins import Origin
from tdcore.figures.paleography.alphabets import even_shares
from tdcore.figures.paleography.plates import Cell, Plate, Tile, lay_out
from tdcore.figures.paleography.printing import plates_pdf
from tdcore.figures.pictures import ink_picture

TELLING_LETTERS = ("a", "d", "g", "s")
KEY = (
    "Each picture is one manuscript's average of the letter, chosen as typical of its century. "
    "A blurred one means that the scribe used more than one form."
)

_SIDE = 104
_SHEET_LETTERS = 5


def library_timeline(letters: Sequence[str] = TELLING_LETTERS) -> Plate:
    """Letters down and centuries across, with one manuscript in each cell."""
    return centuries_plate(library_centuries(letters), named=False)


def centuries_plate(centuries: Centuries, letters: Sequence[str] = (), named: bool = True) -> Plate:
    """These letters, by default all; if `named`, with each manuscript's shelfmark and date."""
    corpus, letters = centuries.corpus, letters or centuries.letters

    def tile(row: int) -> Tile:
        origin = Origin.of(corpus, row)
        caption = f"{origin.document}\n{corpus.table['date'].iat[row]}" if named else ""
        return Tile(ink_picture(corpus.images[row], _SIDE), origin, caption)

    cells = [
        [
            Cell([*map(tile, centuries.typical.get((letter, century), ()))], "", 150, across=1)
            for century in centuries.books
        ]
        for letter in letters
    ]
    columns = [
        f"{century}th century" + f" ({books}\u00a0{'MSS' if books > 1 else 'MS'})" * named
        for century, books in centuries.books.items()
    ]
    return lay_out(cells, columns, [(letter, "") for letter in letters], 70)


def centuries_pdf(centuries: Centuries) -> bytes:
    """The timeline on sheets of A4."""
    sheets = even_shares(centuries.letters, _SHEET_LETTERS)
    plates = [centuries_plate(centuries, letters) for letters in sheets]
    return plates_pdf(plates, "Letters of the Latin library, by century", [KEY, LIBRARY_CREDIT])
