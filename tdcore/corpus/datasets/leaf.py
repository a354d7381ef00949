"""One real leaf with no transcription, for trying Identify."""

from tdcore.corpus.datasets.download import RemoteFile, fetch
from tdcore.corpus.datasets.latin import latin_files
from tdcore.progress import Progress, silent

LEAF_NAME = "Leipzig, UB, Ms 758, 24v.jpg"


def leaf_file() -> RemoteFile:
    """Its photograph, which is among the example Latin pages."""
    return next(file for file in latin_files() if file.path.endswith("UBL_Ms758_024v.jpg"))


def fetch_leaf(progress: Progress = silent) -> bytes:
    """The photograph's file."""
    return (fetch([leaf_file()], progress) / leaf_file().path).read_bytes()
