"""A project as plain files: the original crops and one table, which import as the same corpus."""

import io
import posixpath
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from tdcore.arrays import Pixels
from tdcore.corpus.dates import parse_date
from tdcore.corpus.io.columns import DESCRIPTIVE_COLUMNS
from tdcore.corpus.io.describing import CREDIT_FILE, TABLE
from tdcore.corpus.io.files import safe_name
from tdcore.corpus.io.tables import IMAGE_NAME, csv_bytes
from tdcore.errors import InputError
from tdcore.imaging.decode import decode_image, encode_png
from tdcore.project.file import Project
from tdcore.project.letters import picture_reader, read_letters

_COLUMNS = (
    *DESCRIPTIVE_COLUMNS,
    *("region", "date_from", "date_to", "part", "x", "y", "width", "height", "confidence"),
    *("status", "labelled_by", "negative", "untouched"),
)


class _Namer:
    """Paths that any system can hold, and that stay apart where `a` and `A` are one name."""

    def __init__(self) -> None:
        self.folders: dict[str, str] = {"": ""}
        self.taken = {TABLE: 1}

    def _free(self, folder: str, name: str, suffix: str = "") -> str:
        stem = posixpath.join(folder, safe_name(name))
        path = stem + suffix
        key = path.upper().casefold()
        while path.upper().casefold() in self.taken:
            self.taken[key] += 1
            path = f"{stem}_{self.taken[key]}{suffix}"
        self.taken[path.upper().casefold()] = 1
        return path

    def _folder(self, given: str) -> str:
        if given not in self.folders:
            above, _, name = given.rpartition("/")
            self.folders[given] = self._free(self._folder(above), name)
        return self.folders[given]

    def __call__(self, file: str) -> str:
        above, _, name = "/".join(file.split("/")[-20:]).rpartition("/")
        found = IMAGE_NAME.search(name)
        return self._free(
            self._folder(above), IMAGE_NAME.sub("", name), found[0] if found else ".png"
        )


def _table(letters: pd.DataFrame) -> pd.DataFrame:
    """The letters' table, with years only where they were corrected, so `date` can be edited."""
    read = {text: parse_date(text) or (None, None) for text in set(letters["date"])}
    years = letters[["date_from", "date_to"]].astype("Int64")
    as_read = pd.DataFrame([read[text] for text in letters["date"]], columns=years.columns)
    corrected = (years.fillna(0) != as_read.astype("Int64").fillna(0)).any(axis=1)
    table = letters.assign(
        **years.where(corrected, axis=0),
        negative=letters["negative"].map({True: "yes", False: "no"}),
    )[list(_COLUMNS)].rename(columns={"part": "split"})
    used = (table.notna() & (table != "")).any()
    return table[[name for name in table if name in DESCRIPTIVE_COLUMNS or used[name]]]


def _as_file(picture: Pixels | bytes, file: str) -> bytes:
    """An original as it came. A letter that was cut here never had a file, and becomes a PNG."""
    if not isinstance(picture, bytes):
        return encode_png(picture)
    was_cut = picture.startswith(b"RIFF") and not IMAGE_NAME.search(file)
    return encode_png(decode_image(picture)) if was_cut else picture


def exported_files(project: Project) -> Iterator[tuple[str, bytes]]:
    """Each file's path and bytes. The table keeps doubtful and excluded letters, marked as such."""
    name = _Namer()
    with project.reading() as db:
        letters = read_letters(db)
        credit = db.execute("SELECT value FROM settings WHERE name = 'credit'").fetchone()
    files = [name(file) for file in letters["file"]]
    pairs = zip(files, letters["untouched"], strict=True)
    untouched = [name(f"untouched/{file}") if digest else "" for file, digest in pairs]
    yield TABLE, csv_bytes(_table(letters.assign(file=files, untouched=untouched)))
    if credit:
        yield CREDIT_FILE, f"{credit[0]}\n".encode()
    with project.reading() as db:
        read = picture_reader(db)
        for paths, stored in ((files, letters["crop"]), (untouched, letters["untouched"])):
            for file, path, picture in zip(letters["file"], paths, stored, strict=True):
                if picture:
                    yield path, _as_file(read(picture), file)


def export_folder(project: Project, folder: Path) -> None:
    """Write the export to a new or empty folder: whole, or not at all."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder. Choose another name.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as draft:
        for name, data in exported_files(project):
            Path(draft, name).parent.mkdir(parents=True, exist_ok=True)
            Path(draft, name).write_bytes(data)
        for path in list(Path(draft).iterdir()):
            path.rename(folder / path.name)


def export_zip(project: Project) -> bytes:
    """The exported folder as a zip."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for path, data in exported_files(project):
            archive.writestr(path, data)
    return stream.getvalue()


def template(letters: pd.DataFrame | None = None) -> pd.DataFrame:
    """A table to fill in: for these letters, or else with two rows as an example."""
    if letters is not None and len(letters):
        return letters[list(DESCRIPTIVE_COLUMNS)]
    rows: Sequence[Sequence[str]] = (
        ("crops/0001.png", "a", "MS 12", "Scribe A", "Caroline minuscule", "s. xii 2/4", "1r"),
        ("crops/0002.png", "ꝛ", "MS 40", "", "Textualis", "1250-75", "17v"),
    )
    return pd.DataFrame(rows, columns=DESCRIPTIVE_COLUMNS)
