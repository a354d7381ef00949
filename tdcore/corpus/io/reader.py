"""From a folder, a zip or loose images to a corpus. One bad file never stops the rest."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import batched
from typing import IO

import numpy as np
lazy import pandas as pd

from tdcore.arrays import Bools, Pixels
from tdcore.corpus.io.describing import CREDIT_FILE, describe
from tdcore.corpus.io.files import Entry, Listing, Source, list_files
from tdcore.corpus.letters import Corpus, Skipped, make_table
from tdcore.errors import InputError
from tdcore.imaging.decode import decode_image
from tdcore.imaging.ink import BLANK, SIDE, normalise_unless_blank
from tdcore.imaging.polarity import THUMBNAIL, find_negatives, thumbnail, warmth
from tdcore.progress import Progress, part, silent

MEASURES = ("aspect", "ground_tone", "ink_tone")

_BATCH = 2048
_LONGEST_SIDE = 1024
_SMALL_FILE = 8 * 1024**2
_NAMES_IN_A_NOTE = 8
_ANSWERS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


def decode_crop(data: bytes | IO[bytes], negative: bool = False) -> Pixels:
    """A letter's file as dark ink on a light ground, reduced if it is needlessly large."""
    pixels = decode_image(data, _LONGEST_SIDE)
    return 255 - pixels if negative else pixels


def _decode_entry(entry: Entry, negative: bool = False) -> Pixels:
    if entry.size < _SMALL_FILE:
        return decode_crop(entry.read(), negative)
    with entry.open() as stream:
        return decode_crop(stream, negative)


@dataclass(frozen=True, eq=False)
class ListedCrops:
    """A corpus's `read_crop`, for files that stay where they are."""

    entries: Mapping[str, Entry]
    negatives: frozenset[str]

    def __call__(self, file: str) -> Pixels:
        return _decode_entry(self.entries[file], file in self.negatives)

    def original(self, file: str) -> bytes:
        """The file itself."""
        return self.entries[file].read()


def _some(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_IN_A_NOTE
    return ", ".join(names[:_NAMES_IN_A_NOTE]) + (f" and {more:,} more" if more > 0 else "")


def _polarity_notes(table: pd.DataFrame, turned: Bools, doubted: Bools) -> list[str]:
    notes = []
    if turned.any():
        names = _some(table["file"][turned].tolist())
        notes.append(f"Read as light ink on a dark ground (negatives), and inverted: {names}.")
    if doubted.any():
        notes.append(
            "Read as dark ink, but may be light ink on a dark ground: "
            f"{_some(table['file'][doubted].tolist())}. If so, invert them on the Letters page, "
            "or write “yes” in a column headed “negative”."
        )
    return notes


def corpus_notes(corpus: Corpus) -> list[str]:
    """What limits the use of a corpus: crops given twice, and letters with one example."""
    notes = []
    files = pd.Series(corpus.table["file"].to_numpy(), index=corpus.fingerprints)
    repeated = files[files.index.duplicated(keep=False)]
    if len(repeated):
        sets = [" = ".join(names[:4]) for _, names in repeated.groupby(level=0, sort=False)]
        notes.append(
            f"Duplicates: the same crop is given more than once ({_some(sets)}). "
            "Copies are kept, and never fall on both sides of a split."
        )
    labels, counts = np.unique(corpus.labels[corpus.labels != ""], return_counts=True)
    if (counts == 1).any():
        notes.append(
            f"There is only one example of {_some(labels[counts == 1].tolist())}. Such a letter is "
            "kept, but no tangent can be learnt from it and none is left to test on."
        )
    return notes


class _Forms:
    """Normalised letters, filled in row by row with no second copy."""

    def __init__(self, count: int) -> None:
        self.images = np.empty((count, SIDE, SIDE), np.float32)
        self.measures = np.empty((count, len(MEASURES)))
        self.faults: dict[int, str] = {}

    def put(self, rows: Iterable[int], read: Callable[[int], Pixels], progress: Progress) -> None:
        """Normalise what `read` gives for these rows, or note why it cannot be."""
        count = len(self.images)

        def readable(batch: Iterable[int]) -> Iterator[Pixels]:
            for row in batch:
                progress(row / count, f"Reading image {row + 1:,} of {count:,}")
                self.faults.pop(row, None)
                try:
                    yield read(row)
                except InputError as error:
                    self.faults[row] = str(error)

        for batch in batched(rows, _BATCH, strict=False):
            forms = normalise_unless_blank(readable(batch))
            for row, form in zip([r for r in batch if r not in self.faults], forms, strict=True):
                if form:
                    self.images[row] = form.image
                    self.measures[row] = [getattr(form, name) for name in MEASURES]
                else:
                    self.faults[row] = BLANK

    def compact(self) -> Bools:
        """Close the gaps that faults left, and say which rows remain."""
        kept = np.ones(len(self.images), bool)
        kept[list(self.faults)] = False
        rows = np.flatnonzero(kept)
        for place in np.flatnonzero(rows != np.arange(len(rows))):
            self.images[place] = self.images[rows[place]]
        self.images, self.measures = self.images[: len(rows)], self.measures[kept]
        return kept


def _read_images(
    frame: pd.DataFrame, entries: Sequence[Entry], progress: Progress
) -> tuple[_Forms, Bools, list[str]]:
    """Normalise each crop, then once more the few that prove to be negatives."""
    stated = [_ANSWERS.get(cell.lower()) for cell in frame["negative"]]
    negative = np.array([bool(answer) for answer in stated], bool)
    judged = np.array([answer is None for answer in stated], bool)
    forms = _Forms(len(entries))
    thumbnails = np.zeros((len(entries), THUMBNAIL**2), np.uint8)
    warmths = np.zeros(len(entries))

    def read(row: int) -> Pixels:
        pixels = _decode_entry(entries[row], negative[row])
        thumbnails[row], warmths[row] = thumbnail(pixels), warmth(pixels)
        return pixels

    def invert(row: int) -> Pixels:
        return _decode_entry(entries[row], negative=True)

    forms.put(range(len(entries)), read, part(progress, 0, 0.9))
    judged &= np.ptp(thumbnails, axis=1) > 2
    turned, doubted = np.zeros((2, len(entries)), bool)
    documents = np.asarray(frame["document"].tolist(), dtype=str)
    turned[judged], doubted[judged] = find_negatives(
        thumbnails[judged], documents[judged], warmths[judged]
    )
    forms.put(np.flatnonzero(turned).tolist(), invert, part(progress, 0.9, 1))
    return forms, negative | turned, _polarity_notes(frame, turned, doubted)


def _credit(listing: Listing) -> str:
    if CREDIT_FILE not in listing.entries:
        return ""
    with listing.entries[CREDIT_FILE].open() as stream:
        return stream.read(4096).decode("utf-8-sig", "replace").strip()


def read_corpus(
    source: Source | Listing,
    progress: Progress = silent,
    columns: Mapping[str, Mapping[str, str]] | None = None,
    encoding: str | None = None,
) -> Corpus:
    """Read every letter of a source, whatever its `status`. The result may be empty.

    `columns` maps a table's columns by hand: {table's name: {our column: its header}}.
    """
    listing = source if isinstance(source, Listing) else list_files(source)
    progress(0.0, "Reading the table")
    described = describe(listing, columns, encoding)
    files = described.frame["file"].tolist()
    entries = [listing.entries[file] for file in files]
    forms, negative, notes = _read_images(described.frame, entries, part(progress, 0.02, 0.98))
    skipped = [*described.skipped, *(Skipped(files[r], why) for r, why in forms.faults.items())]
    kept = forms.compact()
    frame = described.frame.assign(negative=negative)[kept]
    table = make_table(frame.assign(**dict(zip(MEASURES, forms.measures.T, strict=True))))
    corpus = Corpus(
        listing.name or "letters",
        table,
        forms.images,
        ListedCrops(listing.entries, frozenset(table["file"][table["negative"]])),
        credit=_credit(listing),
        skipped=tuple(sorted(skipped, key=lambda each: each.file)),
    )
    notes = [*described.notes, *notes, *corpus_notes(corpus)]
    progress(1.0, f"{len(corpus):,} letters read")
    return replace(corpus, notes=tuple(notes))
