"""From a photograph to its date, and from a PDF or a link to pages, on small and large inputs."""

import io
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.measure import data_folder, print_table, timed, timed_command
from tdcore.analysis.paleography.identification import identify
from tdcore.folios.io.sources import find_pages
from tests.support.library import serve_library
from tests.support.serving import SCREEN, launch_browser, serve, settle

LEAVES = ("SBB_PK_Hdschr25_021v.jpg", "41r.jpg", "UBL_Ms758_024v.jpg")


def sift(path: Path) -> object:
    """The peer: only the first step of dating by SIFT with VLAD."""
    return cv2.SIFT.create().detectAndCompute(np.asarray(Image.open(path).convert("L")), None)


def leaf_rows(paths: list[Path], home: Path) -> Iterator[list[object]]:
    """Seconds through the library, the command line and the browser."""
    identify(find_pages(paths[:1]).pages)
    with serve(home) as app, sync_playwright() as playwright, launch_browser(playwright) as browser:
        page = browser.new_page(viewport=SCREEN)
        for path in paths:
            (found,), library = timed(partial(identify, find_pages([path]).pages))
            command = timed_command("identify", path).seconds
            app.open(page, "/identify")
            settle(page, calm=2)  # as long as choosing a file takes
            start = time.perf_counter()
            page.locator("input[type=file]").set_input_files(path)
            page.get_by_role("heading", name="judged within").wait_for()
            answer = time.perf_counter() - start
            page.get_by_role("heading", name="How far to trust it").wait_for()
            whole, peer = time.perf_counter() - start, timed(partial(sift, path))[1]
            yield [path.stem, len(found.letters), library, peer / library, command, answer, whole]


def book_rows(photograph: Path, folder: Path) -> Iterator[list[object]]:
    """Seconds to list a book's pages, and to get the last."""
    picture, small = Image.open(photograph), io.BytesIO()
    picture.save(small, "JPEG")
    with serve_library() as library:
        for count in (10, 600):
            pdf = folder / f"{count}.pdf"
            picture.save(pdf, save_all=True, append_images=[picture] * (count - 1))
            link = library.publish("MS", [(f"{n}r", small.getvalue()) for n in range(count)], b"")
            for kind, given in (("PDF", str(pdf)), ("IIIF, on loopback", link)):
                found, listing = timed(partial(find_pages, [given]))
                yield [kind, count, listing, timed(found.pages[-1].read_image)[1]]


def main() -> None:
    """Print both tables."""
    paths = [next((data_folder() / "latin-pages").rglob(name)) for name in LEAVES]
    with tempfile.TemporaryDirectory() as scratch:
        header = ["Leaf", "Letters", "Library", "Times as fast as SIFT", "Command"]
        rows = leaf_rows(paths, Path(scratch))
        print_table([*header, "Page: answer", "Page: all"], rows, "One leaf, in seconds")
        rows = book_rows(paths[0], Path(scratch))
        print_table(["Book", "Pages", "Listing", "One page"], rows, "A book, in seconds")


if __name__ == "__main__":
    main()
