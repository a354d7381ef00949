"""Launch to first picture, and how long each data set takes to open."""

import os
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.measure import data_folder, print_table, timed
from tdcore.corpus.datasets import DATASETS, load_dataset
from tests.support.serving import launch_browser, serve


def first_picture() -> float:
    """Seconds from starting the app, with an empty cache, until its alphabet is on the screen."""
    with TemporaryDirectory() as home, sync_playwright() as tool, launch_browser(tool) as browser:
        page = browser.new_page()
        start = time.perf_counter()
        with serve(Path(home)) as app:
            page.goto(app.url)
            page.wait_for_function("document.querySelector('img[alt*=alphabet]')?.naturalWidth")
            return time.perf_counter() - start


def opening(name: str) -> tuple[str, str, float, float]:
    """A table row: the first load, which verifies and normalises, and a later one."""
    load = partial(load_dataset, name)
    corpus, first = timed(load)
    return name, f"{len(corpus):,}", first, timed(load, 3)[1]


def main() -> None:
    data_folder()
    seconds = sorted(first_picture() for _ in range(3))[1]
    row = ("Launch to first picture, empty cache, median of 3", "5 s", f"{seconds:.1f} s")
    print_table(("What", "Target", "Measured"), [row], "Start")
    with TemporaryDirectory() as home:
        os.environ["TDCORE_HOME"] = home
        header = ("Data set", "Letters", "First load, without the download (s)", "Later loads (s)")
        print_table(header, map(opening, DATASETS), "Data sets")


if __name__ == "__main__":
    main()
