"""Real example pages: eight Latin manuscripts with their transcriptions in ALTO."""

from pathlib import Path

from tdcore.corpus.datasets.download import RemoteFile, fetch, listed_files
from tdcore.progress import Progress, silent

LATIN_CREDIT = (
    "CREMMA Medii Aevi: Clérice, Chagué and Vlachou-Efstathiou, doi:10.5281/zenodo.7013436. "
    "CC BY 4.0; the photographs belong to the holding libraries."
)

_FOLDER = "latin-pages"
_SITE = (
    "https://raw.githubusercontent.com/HTR-United/CREMMA-Medieval-LAT/"
    "9439fe33a07eeb2814fa4b94b65c280f20aa6ec1/"
)


def latin_files() -> tuple[RemoteFile, ...]:
    """The photographs, their transcriptions and the makers' table of scripts and dates."""
    return listed_files(_FOLDER, _SITE)


def fetch_latin_pages(progress: Progress = silent) -> Path:
    """A folder, only to be read, with `data-registry.csv` and `data/<manuscript>/<pages>`."""
    return fetch(latin_files(), progress) / _FOLDER
