"""Real letters of a library manuscript, from one page that is downloaded on request."""

from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from tdcore.arrays import Pixels
from tdcore.corpus.datasets.download import RemoteFile, fetch, is_fetched
from tdcore.corpus.datasets.latin import latin_files
from tdcore.corpus.datasets.library import latin_library
from tdcore.corpus.letters import Corpus, make_table
from tdcore.errors import InputError
from tdcore.imaging.decode import decode_image
from tdcore.imaging.ink import normalise_crops
from tdcore.progress import Progress, silent

_BOX = ["x", "y", "width", "height"]


def _shown_page(name: str) -> int:
    found = np.flatnonzero(latin_library().pages["document"] == name)
    if len(found) == 0:
        raise InputError(f"The Latin library has no manuscript “{name}”.")
    return int(found[0])


def page_file(name: str) -> RemoteFile:
    """Where the manuscript's page is published. An example page is not downloaded twice."""
    page = latin_library().pages.iloc[_shown_page(name)]
    path = f"library/{page['sha256'][:16]}{PurePosixPath(page['page']).suffix}"
    own = RemoteFile(path, (page["address"],), int(page["bytes"]), page["sha256"])
    return next((file for file in latin_files() if file.digest == own.digest), own)


def page_megabytes(name: str) -> float:
    """The size of the download."""
    return round(page_file(name).size / 1e6, 1)


def is_downloaded(name: str) -> bool:
    """Whether `library_page` needs no network."""
    return is_fetched([page_file(name)])


def library_page(name: str, progress: Progress = silent) -> tuple[Pixels, Corpus]:
    """The photograph, and a few crops of each letter on it, from the most typical."""
    library, place, file = latin_library(), _shown_page(name), page_file(name)
    pixels = decode_image((fetch([file], progress) / file.path).read_bytes())
    boxes = library.boxes[library.boxes[:, 0] == place]
    crops = [pixels[y : y + height, x : x + width] for x, y, width, height in boxes[:, 2:]]
    forms, page = normalise_crops(crops), library.pages["page"].iat[place]
    book = library.manuscripts.set_index("document", drop=False).loc[name]
    table = pd.DataFrame(boxes[:, 2:], columns=_BOX).assign(
        **book.to_dict(),
        file=[f"{page}/{number + 1}" for number in range(len(boxes))],
        letter=library.alphabet[boxes[:, 1]],
        page=page,
        labelled_by="model",
        aspect=[form.aspect for form in forms],
    )
    images = np.stack([form.image for form in forms])
    read = dict(zip(table["file"], crops, strict=True)).__getitem__
    return pixels, Corpus(name, make_table(table), images, read, book["credit"], built_in=True)
