"""Real example pages: eight Latin manuscripts with their transcriptions in ALTO."""

import json
from functools import cache
from pathlib import Path
from urllib.parse import quote

from tdcore.corpus.datasets.download import RemoteFile, fetch
from tdcore.paths import assets_folder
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


@cache
def latin_files() -> tuple[RemoteFile, ...]:
    """The photographs, their transcriptions and the makers' table of scripts and dates."""
    listing = json.loads((assets_folder() / "data" / "latin-pages.json").read_bytes())
    return tuple(
        RemoteFile(f"{_FOLDER}/{path}", (_SITE + quote(path),), size, digest)
        for path, size, digest in listing
    )


def fetch_latin_pages(progress: Progress = silent) -> Path:
    """A folder, only to be read, with `data-registry.csv` and `data/<manuscript>/<pages>`."""
    return fetch(latin_files(), progress) / _FOLDER
