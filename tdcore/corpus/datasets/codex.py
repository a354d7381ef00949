"""A real example of several hands: twelve pages of Leiden, VLO 41, with transcriptions in ALTO."""

from pathlib import Path

from tdcore.corpus.datasets.download import RemoteFile, fetch, listed_files
from tdcore.progress import Progress, silent

CODEX_NAME = "Leiden, VLO 41"
CODEX_CREDIT = (
    "Leiden, VLO 41 (Eutyches), from Malamatenia Vlachou-Efstathiou's edition, "
    "doi:10.5281/zenodo.15646103. Apache-2.0; the photographs belong to "
    "Leiden University Libraries."
)

_SITE = (
    "https://raw.githubusercontent.com/malamatenia/Eutyches/"
    "ec1b73812ceae6bd72db4fa69d5963447ddbe50d/"
)


def codex_downloads() -> tuple[RemoteFile, ...]:
    """The photographs and their transcriptions."""
    return listed_files("codex", _SITE)


def fetch_codex_pages(progress: Progress = silent) -> list[Path]:
    """The photographs and their transcriptions on this computer, only to be read."""
    folder = fetch(codex_downloads(), progress)
    return [folder / file.path for file in codex_downloads()]
