"""Opening whatever a command is given as a corpus."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import pandas as pd

from tdcore.corpus.datasets import DATASETS, load_dataset
from tdcore.corpus.io.describing import is_table
from tdcore.corpus.io.reader import read_corpus
from tdcore.corpus.letters import MAIN_TEXT, Corpus
from tdcore.errors import InputError
from tdcore.progress import Progress, silent
from tdcore.project.file import Project, is_project

_UNTIL = {"doubtful": " until they are accepted", "excluded": ""}


def read_source(
    name_or_path: str | Path,
    progress: Progress = silent,
    documents: Collection[str] | None = None,
    encoding: str | None = None,
) -> Corpus:
    """Every letter of a data set, project, folder, zip or image, whatever its status or layer."""
    corpus = _read(name_or_path, progress, documents, encoding)
    if documents is None:
        return corpus
    if unknown := set(documents) - set(corpus.table["document"].unique()):
        raise InputError(f"“{name_or_path}” has no letters of a document “{min(unknown)}”.")
    return corpus.take(corpus.table["document"].isin(documents))


def _read(
    name_or_path: str | Path,
    progress: Progress,
    documents: Collection[str] | None,
    encoding: str | None,
) -> Corpus:
    if isinstance(name_or_path, str) and name_or_path in DATASETS:
        corpus = load_dataset(name_or_path, progress)
        if Path(name_or_path).exists():
            note = f"This is the built-in data set. For your own folder, write ./{name_or_path}"
            return replace(corpus, notes=(*corpus.notes, note))
        return corpus
    path = Path(name_or_path).expanduser()
    if not str(name_or_path) or not path.exists():
        raise InputError(
            f"There is no file, folder or data set called “{name_or_path}”. "
            f"The data sets are {', '.join(DATASETS)}."
        )
    if is_project(path):
        return Project(path).corpus(everything=True, progress=progress, documents=documents)
    if path.is_file() and is_table(path.name):
        raise InputError(f"{path.name} is a table. Give the folder that holds it and its images.")
    return read_corpus(path, progress, encoding=encoding)


def left_out(corpus: Corpus, layers: Collection[str] = MAIN_TEXT) -> pd.Series:
    """For each letter, the status or the layer that keeps it from the models, or nothing."""
    layer = corpus.table["layer"]
    status = corpus.table.get("status", pd.Series("accepted", layer.index))
    return status.where(status != "accepted", layer.mask(layer.isin(layers), ""))


def accepted(corpus: Corpus, layers: Collection[str] = MAIN_TEXT) -> Corpus:
    """The letters that models may see: in these layers, and neither doubtful nor excluded."""
    reasons = left_out(corpus, layers)
    notes = [
        f"{count:,} {name} letters are left out{_UNTIL.get(str(name), ' with their layer')}."
        for name, count in reasons[reasons != ""].value_counts().sort_index().items()
    ]
    return replace(corpus.take(reasons == ""), notes=(*corpus.notes, *notes)) if notes else corpus


def require_letters(corpus: Corpus, source: str | Path) -> Corpus:
    """The corpus, unless it is empty: then an error that says what became of its files."""
    if len(corpus):
        return corpus
    faults = [f"{each.file}: {each.reason}" for each in corpus.skipped[:5]]
    if len(corpus.skipped) > len(faults):
        faults.append(f"{len(corpus.skipped) - len(faults):,} more files were skipped.")
    raise InputError(
        " ".join([f"There is no usable letter in “{source}”.", *faults, *corpus.notes])
    )


def open_corpus(
    name_or_path: str | Path,
    progress: Progress = silent,
    layers: Collection[str] = MAIN_TEXT,
    documents: Collection[str] | None = None,
    encoding: str | None = None,
) -> Corpus:
    """The accepted letters of a data set, a project file, a folder, a zip or an image.

    By default they are the main text of every document, without glosses, headings and initials.
    """
    corpus = read_source(name_or_path, progress, documents, encoding)
    return require_letters(accepted(corpus, layers), name_or_path)
