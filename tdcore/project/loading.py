"""Reading a project's letters, as rows or as a corpus, and only those that are asked for."""

from __future__ import annotations  # or a dataclass would load the lazy imports that it names

# ruff: noqa: S608 (names and whole numbers in queries are written here; text is always bound)
import math
import sqlite3
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
lazy import pandas as pd

from tdcore.arrays import Floats, Frame, Pixels
from tdcore.corpus.io.reader import MEASURES
from tdcore.corpus.letters import LAYERS, NUMBER_COLUMNS, Corpus, Skipped, make_table
from tdcore.errors import InputError
from tdcore.imaging.decode import encode_png
from tdcore.imaging.ink import INK_VERSION, SIDE
from tdcore.progress import Progress
from tdcore.project.hands import hands_at, read_ranges
from tdcore.project.history import read_revision, touched_since
from tdcore.project.pictures import Originals, packed_form, quick_crop, unpack_form
from tdcore.project.rows import Row, listed, update
from tdcore.project.stored_pages import TITLES, read_source
lazy from tdcore.project.file import Project

_PLAIN = (
    *("file", "letter", "line", "position", "marks", "layer", "part", "x", "y", "width", "height"),
    *("turns", "confidence", "status", "labelled_by", "doubt", "reviewed", "negative", "crop"),
    *("untouched", "picture"),
)
_COLUMNS = {
    **{name: f"l.{name}" for name in ("id", *_PLAIN)},
    "document": "d.name",
    "hand": "ifnull(l.hand, d.hand)",
    **{name: f"ifnull(l.{name}, d.{name})" for name in ("script", "region", "date")},
    **{name: f"iif(l.date IS NULL, d.{name}, l.{name})" for name in ("date_from", "date_to")},
    "page": "ifnull(p.name, l.page_name)",
    "photograph": "ifnull(p.photograph, '')",
    # The document whose ranges may give the letter its hand.
    "ranged": "iif(l.hand IS NULL AND ifnull(p.document = l.document, 1), l.document, 0)",
}
_KINDS: dict[str, Any] = (
    dict.fromkeys(_COLUMNS, str)
    | {name: float for name in NUMBER_COLUMNS if name in _COLUMNS}
    | dict.fromkeys(("id", "turns", "picture", "ranged"), int)
    | dict.fromkeys(("reviewed", "negative"), bool)
)
_OF_SOURCE = {"folio": "folio", "rights": "rights", "credit": "credit", "source": "address"}
_BATCH = 20_000


@dataclass(frozen=True)
class Selection:
    """Which letters to read. None is no restriction. Pages go by title.

    With `layers`, only accepted letters are read. Past `most`, large documents are sampled.
    """

    documents: Collection[str] | None = None
    pages: Collection[str] | None = None
    layers: Collection[str] | None = None
    most: float = math.inf


def _steps(counts: Mapping[int, int], most: float) -> dict[int, int]:
    """For each document that has more than an equal share of `most`, take one letter in so many."""
    steps = {}
    for done, (document, count) in enumerate(sorted(counts.items(), key=lambda item: item[1])):
        share = max(most / (len(counts) - done), 1)
        if count > share:
            steps[document] = math.ceil(count / share)
        most -= count / steps.get(document, 1)
    return steps


def _condition(db: sqlite3.Connection, selection: Selection) -> tuple[str, bool]:
    """A selection as SQL over the letters `l`, and whether it is a sample."""
    terms = []
    if selection.documents is not None:
        ids = dict(db.execute("SELECT name, id FROM documents"))
        terms.append(f"l.document IN {listed(ids.get(name, -1) for name in selection.documents)}")
    if selection.pages is not None:
        ids = dict(db.execute(f"SELECT title, id FROM ({TITLES})"))
        terms.append(f"l.page IN {listed(ids.get(title, -1) for title in selection.pages)}")
    if selection.layers is not None:
        terms.append("l.status = 'accepted'")
    counted = f"SELECT document, sum(letters) FROM tallies l WHERE {' AND '.join(terms) or 1}"
    steps = _steps(dict(db.execute(f"{counted} GROUP BY document")), selection.most)
    if selection.layers is not None:
        terms.append(
            f"""l.layer IN ('{"', '".join(filter(selection.layers.__contains__, LAYERS))}')"""
        )
    if steps:
        cases = " ".join(f"WHEN {int(document)} THEN {step}" for document, step in steps.items())
        terms.append(f"l.id % (CASE l.document {cases} ELSE 1 END) = 0")
    return " AND ".join(terms) or "1", bool(steps)


def rows_where(db: sqlite3.Connection, condition: str, *values: object) -> pd.DataFrame:
    """The letters `l` that meet a condition, by id, each with all that is said of it."""
    found = db.execute(
        f"SELECT {', '.join(_COLUMNS.values())} FROM letters l CROSS JOIN documents d "
        f"ON d.id = l.document LEFT JOIN pages p ON p.id = l.page WHERE {condition}",
        values,
    )
    batches: list[pd.DataFrame] = []
    try:
        while (rows := found.fetchmany(_BATCH)) or not batches:
            cells = np.array(rows, object).reshape(-1, len(_COLUMNS)).T
            columns = zip(_COLUMNS, cells, strict=True)
            batches.append(pd.DataFrame({n: pd.Series(c, dtype=_KINDS[n]) for n, c in columns}))
    except (TypeError, ValueError) as error:
        raise sqlite3.DatabaseError("a letter's row is malformed") from error
    frame = pd.concat(batches).set_index("id").sort_index()
    ranged = frame.pop("ranged")
    for (document,) in db.execute("SELECT DISTINCT document FROM hands").fetchall():
        if len(own := frame.loc[ranged == document, ["page", "line"]]):
            hands = hands_at(read_ranges(db, document), own["page"], own["line"]).dropna()
            frame.loc[hands.index, "hand"] = hands.astype(str)
    codes, photographs = pd.factorize(frame["photograph"])
    query = "SELECT source FROM pages WHERE photograph = ?"
    sources = [read_source(*db.execute(query, (p,)).fetchone() or ["{}"]) for p in photographs]
    for column, name in _OF_SOURCE.items():
        frame[column] = pd.array([getattr(source, name) for source in sources], str).take(codes)
    return frame


def read_letters(db: sqlite3.Connection, selection: Selection) -> pd.DataFrame:
    """The rows of the chosen letters, in the order in which they were added."""
    return rows_where(db, _condition(db, selection)[0]).reset_index(drop=True)


@dataclass(frozen=True, eq=False)
class StoredCrops:
    """A corpus's `read_crop`, and the rows, by id, that met a condition at one revision."""

    project: Project
    rows: Frame
    condition: str
    revision: str
    originals: Originals = field(default_factory=Originals)

    @cached_property
    def _places(self) -> pd.Index:
        return pd.Index(self.rows["file"])

    def _letter(self, file: str) -> Row:
        return dict(self.rows.iloc[self._places.get_loc(file)])

    def __call__(self, file: str) -> Pixels:
        with self.project.reading() as db:
            return quick_crop(db, self._letter(file))

    def original(self, file: str) -> bytes:
        """The letter's file. One that was cut from a page is cut again, exactly, as a PNG."""
        with self.project.reading() as db:
            crop = self.originals.crop(db, self._letter(file))
        return crop if isinstance(crop, bytes) else encode_png(crop)


def _current_rows(
    db: sqlite3.Connection, condition: str, earlier: object
) -> tuple[pd.DataFrame, bool]:
    """The rows, and whether `earlier` was recent enough for its pictures to be the same ones."""
    if not isinstance(earlier, StoredCrops):
        return rows_where(db, condition), False
    touched = touched_since(db, earlier.revision)
    described = touched is None or {"documents", "pages", "hands"} & set(touched)
    if touched is None or described or condition != earlier.condition:
        return rows_where(db, condition), touched is not None
    ids = list(touched.get("letters", ()))
    changed = rows_where(db, f"l.id IN {listed(ids)} AND {condition}")
    return pd.concat([earlier.rows.drop(ids, errors="ignore"), changed]).sort_index(), True


def _read_forms(project: Project, pictures: list[int], progress: Progress) -> tuple[Floats, Floats]:
    """Images and measures. Those that are damaged, or from another normalisation, measure NaN."""
    images = np.zeros((len(pictures), SIDE**2), np.float32)
    measures = np.full((len(pictures), len(MEASURES)), np.nan)
    for start in range(0, len(pictures), _BATCH):
        progress(start / len(pictures), f"Reading letter {start + 1:,} of {len(pictures):,}")
        batch = pictures[start : start + _BATCH]
        # Pictures never change, so each batch may have a short transaction of its own.
        with project.reading() as db:
            stored = db.execute(
                f"SELECT id, form, {', '.join(f'{name} + 0.0' for name in MEASURES)} FROM pictures "
                f"WHERE id IN {listed(batch)} AND ink_version = {INK_VERSION}"
            )
            by_id = {row[0]: row for row in stored}
        for row, picture in enumerate(batch, start):
            if (found := by_id.get(picture)) and unpack_form(found[1], images[row]):
                measures[row] = found[2:]
    return images.reshape(-1, SIDE, SIDE), measures


def _remake_forms(
    crops: StoredCrops, images: Floats, measures: Floats, progress: Progress
) -> list[Skipped]:
    """Normalise the letters that have no usable form, and keep the result. Names any that fail."""
    missing = np.flatnonzero(np.isnan(measures).any(axis=1))
    if not len(missing):
        return []
    made, skipped = {}, []
    for count, letter in enumerate(crops.rows.iloc[missing].to_dict("records")):
        if count % 100 == 0:
            progress(count / len(missing), f"Preparing letter {count + 1:,} of {len(missing):,}")
        with crops.project.reading() as db:
            try:
                form = crops.originals.form(db, letter)
            except InputError as error:
                skipped.append(Skipped(letter["file"], str(error)))
                continue
        made[letter["picture"]] = packed = packed_form(form, compact=not letter["crop"])
        unpack_form(packed["form"], images[missing[count]].reshape(-1))
        measures[missing[count]] = [packed[name] for name in MEASURES]
    if made:
        # A project on a read-only disk still opens, only more slowly.
        with suppress(InputError), crops.project.writing() as db:
            for picture, packed in made.items():
                update(db, "pictures", packed, "id", [picture])
    return skipped


def load_corpus(
    project: Project, selection: Selection, progress: Progress, earlier: Corpus | None
) -> Corpus:
    """The chosen letters with their normalised images. See `Project.corpus`."""
    with project.reading() as db:
        condition, sampled = _condition(db, selection)
        rows, recent = _current_rows(db, condition, earlier.read_crop if earlier else None)
        crops = StoredCrops(project, rows, condition, read_revision(db))
    if earlier and recent and np.array_equal(earlier.table["picture"], rows["picture"]):
        images, measures, skipped = earlier.images, earlier.table[list(MEASURES)].to_numpy(), []
    else:
        images, measures = _read_forms(project, rows["picture"].tolist(), progress)
        skipped = _remake_forms(crops, images, measures, progress)
    settings = project.settings()
    note = (
        f"The project is too large to read at once, so {len(rows):,} letters are taken evenly "
        "through its documents. Choose documents to read more of them."
    )
    corpus = Corpus(
        project.name,
        make_table(rows.assign(**dict(zip(MEASURES, measures.T, strict=True)))),
        images,
        crops,
        credit=settings.get("credit", ""),
        simulated="simulated" in settings,
        skipped=tuple(skipped),
        notes=(note,) if sampled else (),
    )
    if earlier and images is earlier.images and "fingerprints" in vars(earlier):
        vars(corpus)["fingerprints"] = earlier.fingerprints  # fills the cached property
    return corpus.take(~np.isnan(measures[:, 0]))
