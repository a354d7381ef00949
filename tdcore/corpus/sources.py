"""Opening whatever a command is given as a corpus."""

from dataclasses import replace
from pathlib import Path

from tdcore.corpus.datasets import DATASETS, load_dataset
from tdcore.corpus.io.describing import is_table
from tdcore.corpus.io.files import list_files
from tdcore.corpus.io.reader import read_corpus
from tdcore.corpus.letters import Corpus
from tdcore.errors import InputError
from tdcore.progress import Progress, silent
from tdcore.project.file import Project, is_project


def read_source(name_or_path: str | Path, progress: Progress = silent) -> Corpus:
    """Every letter of a data set, project, folder, zip, table or image, whatever its status."""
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
        return Project(path).corpus(everything=True, progress=progress)
    if path.is_file() and is_table(path.name):
        listing = list_files(path.parent)
        entries = {name: entry for name, entry in listing.entries.items() if not is_table(name)}
        listing.entries = entries | list_files(path).entries
        return read_corpus(listing, progress)
    return read_corpus(path, progress)


def accepted(corpus: Corpus) -> Corpus:
    """The letters that models may see: neither doubtful nor excluded."""
    if "status" not in corpus.table:
        return corpus
    status = corpus.column("status")
    notes = [
        f"{count:,} {words}."
        for name, words in (
            ("doubtful", "doubtful letters are left out until they are accepted"),
            ("excluded", "excluded letters are left out"),
        )
        if (count := int((status == name).sum()))
    ]
    if not notes:
        return corpus
    return replace(corpus.take(status == "accepted"), notes=(*corpus.notes, *notes))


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


def open_corpus(name_or_path: str | Path, progress: Progress = silent) -> Corpus:
    """The accepted letters of a data set, a project file, a folder, a zip or an image."""
    return require_letters(accepted(read_source(name_or_path, progress)), name_or_path)
