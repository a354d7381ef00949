"""Importing, reopening and looking through Hell-Char, and importing ten times as much."""

import io
import time
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright
from skimage import io as skio
from skimage import transform

from benchmarks.measure import data_folder, print_table, timed, timed_command
from tdcore.analysis.curation.review import WRONG_LABEL, review_queue, second_opinion
from tdcore.corpus.io.reader import read_corpus
from tdcore.corpus.io.tables import csv_bytes
from tdcore.corpus.letters import Corpus
from tdcore.imaging.ink import SIDE
from tdcore.project.file import Project
from tdcore.project.importing import add_corpus
from tests.support.serving import SCREEN, launch_browser, serve, settle

Row = tuple[str, str, str]

# From a click on "next page" until the sheet holds another picture.
_TURN = """async (button) => {
  const hosts = () => [...document.querySelectorAll("*")].filter((node) => node.shadowRoot);
  const root = hosts().map((node) => node.shadowRoot).find((root) => root.querySelector(".tile"));
  const shown = () => root.querySelector(".tile img")?.src;
  const [before, start] = [shown(), performance.now()];
  button.click();
  while (shown() === before) await new Promise((resolve) => setTimeout(resolve, 2));
  return performance.now() - start;
}"""


def _unpack(folder: Path) -> Path:
    with zipfile.ZipFile(data_folder() / "greek-letterforms.zip") as archive:
        archive.extractall(folder, [name for name in archive.namelist() if "/hellchar/" in name])
    return next(folder.glob("*/data/hellchar"))


def _peer_seconds_each(folder: Path) -> float:
    """scikit-image reading and resizing the same files, with no table and no ink separation."""
    files = sorted(folder.glob("cliplets/*"))[:2000]
    start = time.perf_counter()
    for file in files:
        transform.resize(skio.imread(file, as_gray=True), (SIDE, SIDE))
    return (time.perf_counter() - start) / len(files)


def _repeated_zip(corpus: Corpus, folder: Path, times: int) -> Path:
    """The corpus so many times over, as other documents."""
    path = folder.with_name(f"{times}.zip")
    tables = []
    with zipfile.ZipFile(path, "w") as archive:
        for file in corpus.table["file"]:
            data = (folder / file).read_bytes()
            for copy in range(times):
                archive.writestr(f"{copy}/{file}", data)
        for copy in range(times):
            table = corpus.table[["file", "letter", "document", "date"]]
            tables.append(table.assign(document=table["document"] + f"-{copy}"))
            archive.writestr(f"{copy}/letters.csv", csv_bytes(tables[-1]))
    return path


def _turning(home: Path, name: str) -> float:
    with serve(home) as app, sync_playwright() as playwright, launch_browser(playwright) as browser:
        page = browser.new_page(viewport=SCREEN)
        app.open(page, f"/letters?corpus={name}&sheet=Alpha")
        times = []
        for _ in range(9):
            times.append(page.get_by_role("button", name="Next page").evaluate(_TURN))
            settle(page)
    return float(median(times))


def _review(corpus: Corpus) -> Row:
    rng = np.random.default_rng(1)
    labels = corpus.labels.copy()
    chosen = rng.random(len(labels)) < 0.03
    labels[chosen] = rng.choice(np.unique(labels), chosen.sum())
    planted = np.flatnonzero(labels != corpus.labels)
    spoilt = replace(corpus, table=corpus.table.assign(letter=labels))
    queue, seconds = timed(lambda: review_queue(spoilt, second_opinion(spoilt)))
    rows = queue["row"][queue["kind"] == WRONG_LABEL]
    return (
        f"Review: of {len(planted)} labels changed at random, those among its first {len(planted)}",
        "",
        f"{rows.head(len(planted)).isin(planted).mean():.0%}, in {seconds:.1f} s",
    )


def _scan(folder: Path) -> Row:
    stream = io.BytesIO()
    Image.linear_gradient("L").resize((16000, 12500)).convert("RGB").save(stream, "JPEG")
    (folder / "scan.jpg").write_bytes(stream.getvalue())
    run = timed_command("inspect", folder / "scan.jpg")
    return "A 200-megapixel JPEG", "opens", f"{run.seconds:.1f} s, {run.megabytes:,.0f} MB"


def _rows(home: Path) -> Iterator[Row]:
    folder = _unpack(home / "source")
    corpus, reading = timed(lambda: read_corpus(folder))
    count, ratio = len(corpus), _peer_seconds_each(folder) * len(corpus) / reading
    rate = f"{count / reading:,.0f} a second, {ratio:.1f} times scikit-image's read and resize"
    yield f"Reading {count:,} crops from a folder", "1,000 a second", rate
    project = Project.create(home / "projects" / "hell.tdproject")
    saving = timed(lambda: add_corpus(project, corpus))[1]
    yield "Reading and saving them", "1,000 a second", f"{count / (reading + saving):,.0f} a second"
    # A copy has not been checked yet, as a project is when it is first opened.
    copy = home / "copy.tdproject"
    copy.write_bytes(project.to_bytes())
    yield "Reopening the project", "1 s", f"{timed(lambda: Project(copy).corpus())[1]:.2f} s"
    yield "Turning a sheet, in the browser", "300 ms", f"{_turning(home, project.name):.0f} ms"
    yield _review(corpus)
    yield _scan(home)
    one, ten = (
        timed_command("inspect", _repeated_zip(corpus, folder, n), "--json") for n in (1, 10)
    )
    yield (
        f"`tdcore inspect` on {10 * count:,} letters against {count:,}",
        "12 times the time, under 4 GB",
        f"{ten.seconds / one.seconds:.1f} times, {ten.megabytes / 1000:.1f} GB",
    )


def main() -> None:
    with TemporaryDirectory() as home:
        print_table(("What", "Target", "Measured"), _rows(Path(home)), "Importing")


if __name__ == "__main__":
    main()
