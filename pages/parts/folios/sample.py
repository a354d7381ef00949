"""The simulated page that the Folios page shows before there is a project."""

import pandas as pd

from pages.parts.folios import viewer
from pages.parts.runtime import jobs
from tdcore.arrays import Pixels
from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import alto_bytes, write_page
from tdcore.folios.cutting.page import cut_page
from tdcore.folios.io.transcriptions import read_layout
from tdcore.progress import Progress
from tdcore.project.stored_pages import StoredPage

_TITLE = "A simulated page"


def _cut(progress: Progress) -> tuple[StoredPage, Pixels, list[viewer.Item]]:
    written = write_page(documents()[15])
    height, width = written.pixels.shape[:2]
    lines = read_layout(alto_bytes(written, _TITLE)).lines_on(width, height)
    letters = pd.DataFrame(
        {
            "file": f"{cut.line}.{cut.position}",
            "letter": cut.letter,
            "layer": cut.layer,
            "status": "doubtful" if cut.doubtful else "accepted",
            **cut.box._asdict(),
        }
        for cut in cut_page(written.pixels, lines)[0]
    )
    page = StoredPage(_TITLE, "", _TITLE, width, height, lines=lines)
    return page, written.pixels, viewer.letter_items(letters)


def show() -> None:
    """Cut the page from its transcription, as any other would be, and show it."""
    page, pixels, items = jobs.compute("sample folio", _cut, "Cutting a page", shared=True)
    viewer.show(page, lambda: pixels, items)
