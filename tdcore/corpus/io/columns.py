"""The columns that a table may have, and the headers that people give them."""

import re
import unicodedata
from collections.abc import Sequence

SYNONYMS = {
    "file": "file, file name, file path, image file, image name, image path, image, img, path, "
    "crop, cliplet, picture, photo, datei, dateiname, bild, fichier, nom de fichier",
    "letter": "letter, label, character, char, glyph, grapheme, sign, class, letter form, "
    "symbol, buchstabe, lettre, lettera, letra",
    "document": "document, doc, document id, shelfmark, shelf mark ID, manuscript, ms, "
    "manuscript id, ms id, classmark, call number, papyrus, tm, codex, charter, siglum, witness, "
    "signatur, handschrift, cote, manuscrit, segnatura",
    "hand": "hand, scribe, writer, copyist, hand id, scribe id, writer id, schreiber, main, "
    "copiste, mano",
    "script": "script, script type, schrift, écriture",
    "region": "region, origin, place, provenance",
    "date": "date, year, dating, dated, years, century, datum, datierung, jahr, année, datation",
    "date_from": "date from, year from, not before, post quem, year post quem, "
    "terminus post quem, tpq, earliest, start year, date start, from",
    "date_to": "date to, year to, not after, ante quem, year ante quem, terminus ante quem, taq, "
    "latest, end year, date end, to",
    "page": "page, folio, fol, leaf, seite, blatt",
    "folder": "folder, directory",
    "part": "split",
    "x": "x",
    "y": "y",
    "width": "width",
    "height": "height",
    "confidence": "confidence",
    "status": "status",
    "layer": "layer",
    "line": "line",
    "position": "position",
    "rights": "rights",
    "credit": "credit",
    "source": "source",
    "untouched": "untouched",
    "negative": "negative",
    "labelled_by": "labelled by",
}
"""For each column, its headers. Where a table has two of them, the earlier here is used."""

DESCRIPTIVE_COLUMNS = ("file", "letter", "document", "hand", "script", "date", "page")


def _plain(header: str) -> str:
    """Letters and digits only, so that "Shelf-mark", "shelf_mark" and "Année (AD)" are matched."""
    bare = re.sub(r"\([^()]*\)", "", unicodedata.normalize("NFD", header[:200]).lower())
    return "".join(filter(str.isalnum, bare))


_COLUMNS = {
    _plain(header): (rank, column)
    for column, headers in SYNONYMS.items()
    for rank, header in enumerate(headers.split(","))
}


def recognise_columns(headers: Sequence[str]) -> dict[str, int]:
    """The position of each column that the headers name."""
    known = [(_COLUMNS[key], at) for at, key in enumerate(map(_plain, headers)) if key in _COLUMNS]
    return {column: at for (_, column), at in sorted(known, reverse=True)}
