"""A project as plain files: the original crops and one table, which import as the same corpus."""

import posixpath
import shutil
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO

import pandas as pd

from tdcore.arrays import Pixels
from tdcore.corpus.dates import parse_date
from tdcore.corpus.io.columns import DESCRIPTIVE_COLUMNS
from tdcore.corpus.io.describing import CREDIT_FILE, TABLE
from tdcore.corpus.io.files import safe_name
from tdcore.corpus.io.tables import IMAGE_NAME, csv_bytes
from tdcore.errors import InputError
from tdcore.imaging.decode import decode_image, encode_png
from tdcore.progress import Progress, silent
from tdcore.project.file import Project
from tdcore.project.pictures import Originals

_COLUMNS = (
    *DESCRIPTIVE_COLUMNS,
    *("region", "date_from", "date_to", "part", "x", "y", "width", "height", "confidence"),
    *("status", "labelled_by", "negative", "untouched"),
    *("line", "position", "marks", "layer", "rights", "credit", "source"),
)
_BATCH = 500
_DRAFT, _REVISION = ".unfinished export", ".revision"


class PortablePaths:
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

    def __call__(self, file: str, suffix: str = "") -> str:
        """A free path for a file. It keeps an image's extension, unless another is given."""
        above, _, name = "/".join(file.split("/")[-20:]).rpartition("/")
        found = IMAGE_NAME.search(name)
        return self._free(
            self._folder(above), IMAGE_NAME.sub("", name), suffix or (found[0] if found else ".png")
        )


def _table(letters: pd.DataFrame) -> pd.DataFrame:
    """The letters' table, with years only where they were corrected, so `date` can be edited."""
    read = {text: parse_date(text) or (None, None) for text in set(letters["date"])}
    years = letters[["date_from", "date_to"]].astype("Int64")
    as_read = pd.DataFrame([read[text] for text in letters["date"]], columns=years.columns)
    corrected = (years.fillna(0) != as_read.astype("Int64").fillna(0)).any(axis=1)
    table = letters.assign(
        **years.where(corrected, axis=0),
        **letters[["line", "position"]].astype("Int64"),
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


def exported_names(letters: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The paths of the letters' crops in an export, and of any untouched crops."""
    name = PortablePaths()
    files = [name(file) for file in letters["file"]]
    pairs = zip(files, letters["untouched"] + letters["photograph"], strict=True)
    return files, [name(f"untouched/{file}") if known else "" for file, known in pairs]


def exported_files(
    project: Project, progress: Progress = silent, skip: Callable[[str], bool] = lambda path: False
) -> Iterator[tuple[str, bytes]]:
    """Each file's path and bytes. The table keeps doubtful and excluded letters, marked as such."""
    letters, credit, originals = project.letters(), project.settings().get("credit"), Originals()
    files, untouched = exported_names(letters)
    if not skip(TABLE):
        yield TABLE, csv_bytes(_table(letters.assign(file=files, untouched=untouched)))
    if credit and not skip(CREDIT_FILE):
        yield CREDIT_FILE, f"{credit}\n".encode()
    # Page by page, so that each photograph is decoded once.
    letters = letters.assign(path=files, whole=untouched).sort_values("photograph", kind="stable")
    for start in range(0, len(letters), _BATCH):
        progress(start / len(letters), f"Writing letter {start + 1:,} of {len(letters):,}")
        with project.reading() as db:
            batch = [
                (letter[column], _as_file(picture, letter["file"]))
                for letter in letters.iloc[start : start + _BATCH].to_dict("records")
                for column, read in (("path", originals.crop), ("whole", originals.untouched))
                if letter[column]
                and not skip(letter[column])
                and (picture := read(db, letter)) is not None
            ]
        yield from batch


def export_folder(project: Project, folder: Path, progress: Progress = silent) -> None:
    """Write the crops and their table with `write_folder`."""
    write_folder(project, folder, partial(exported_files, project, progress))


def write_folder(
    project: Project,
    folder: Path,
    files: Callable[[Callable[[str], bool]], Iterable[tuple[str, bytes]]],
) -> None:
    """Write an export to a new or empty folder. After a break, the same call goes on with it.

    `files` gives paths and bytes, and is told how to ask whether a path is written already.
    The files gather in a hidden folder, so an unfinished export is never taken for a corpus.
    """
    draft, revision = folder / _DRAFT, project.revision.encode()
    resumed = (draft / _REVISION).is_file() and (draft / _REVISION).read_bytes() == revision
    if not resumed:
        if folder.exists() and (not folder.is_dir() or set(folder.iterdir()) - {draft}):
            raise InputError(f"{folder} exists and is not an empty folder. Choose another name.")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        (draft / _REVISION).write_bytes(revision)

    def is_written(name: str) -> bool:
        return resumed and ((draft / name).exists() or (folder / name).exists())

    for name, data in files(is_written):
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / ".part").write_bytes(data)
        (draft / ".part").replace(draft / name)
    # The table goes first: without it, the names of folders would be read as letters.
    for path in sorted(draft.glob("[!.]*"), key=lambda path: path.name != TABLE):
        path.rename(folder / path.name)
    shutil.rmtree(draft)


def write_zip(files: Iterable[tuple[str, bytes]], target: Path | IO[bytes]) -> None:
    """Write an export's paths and bytes as a zip."""
    with zipfile.ZipFile(target, "w") as archive:
        for path, data in files:
            archive.writestr(path, data)


def template(letters: pd.DataFrame | None = None) -> pd.DataFrame:
    """A table to fill in: for these letters, or else with two rows as an example."""
    if letters is not None and len(letters):
        return letters[list(DESCRIPTIVE_COLUMNS)]
    rows: Sequence[Sequence[str]] = (
        ("crops/0001.png", "a", "MS 12", "Scribe A", "Caroline minuscule", "s. xii 2/4", "1r"),
        ("crops/0002.png", "ꝛ", "MS 40", "", "Textualis", "1250-75", "17v"),
    )
    return pd.DataFrame(rows, columns=DESCRIPTIVE_COLUMNS)
