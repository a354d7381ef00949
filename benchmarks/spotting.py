"""Finding more of a letter, and the folio viewer on a 50-megapixel page."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.measure import data_folder, print_table, timed
from tdcore.arrays import Floats, Pixels
from tdcore.folios.layout import Box
from tdcore.folios.lines.writing import rescale, to_grey
from tdcore.project.collecting import add_pages
from tdcore.project.file import Project
from tests.support.serving import SCREEN, launch_browser, serve, settle
from tests.support.spotting import (
    Truth,
    cut_truth,
    read_pages,
    right,
    search,
    simulated_truth,
)

COMMONEST = 6
ENOUGH = 30
"""A letter is searched for only on a page that has so many of it."""


def correlation_peaks(pixels: Pixels, examples: Sequence[Box]) -> Floats:
    """The peer: OpenCV's normalised cross-correlation, averaged over the examples."""
    size = np.median([box[2:] for box in examples], axis=0)
    scale = min(1.0, 24 / size.max())
    grey, (width, height) = rescale(to_grey(pixels), scale), np.ceil(size * scale).astype(int)
    centres = [np.add(box[:2], np.divide(box[2:], 2)) * scale for box in examples]
    cuts = [cv2.getRectSubPix(grey, (width, height), tuple(centre)) for centre in centres]
    scores = np.mean([cv2.matchTemplate(grey, cut, cv2.TM_CCOEFF_NORMED) for cut in cuts], axis=0)
    half, peaks = np.array([width, height]) / 2, []
    for step in range(len(centres) + 20):
        if step >= len(centres):
            peaks.append(np.unravel_index(scores.argmax(), scores.shape)[::-1] + half)
        x, y = (peaks[-1] if peaks else centres[step]) - half
        around = np.array([x - 0.7 * width, x + 0.7 * width, y - 0.7 * height, y + 0.7 * height])
        left, far, top, bottom = around.clip(0).astype(int)
        scores[top : bottom + 1, left : far + 1] = -1
    return np.array(peaks) / scale


def spotting_rows(name: str, pages: Sequence[Truth]) -> Iterator[list[object]]:
    """Search each page for its commonest letters, from three examples of ordinary size."""
    rng = np.random.default_rng(7)
    results: dict[str, list[tuple[int, int, float, float]]] = {}
    for pixels, letters in pages:
        for letter, count in Counter(letter for letter, _ in letters).most_common(COMMONEST):
            boxes = np.array([box for other, box in letters if other == letter])
            usual = (np.abs(np.log(boxes[:, 2:] / np.median(boxes[:, 2:], axis=0))) < 0.25).all(1)
            if count < ENOUGH or usual.sum() < 3:
                continue
            examples = [Box(*box) for box in rng.choice(boxes[usual], 3, replace=False).tolist()]
            peer, peer_seconds = timed(lambda: correlation_peaks(pixels, examples))  # noqa: B023
            trials: dict[str, list[Box]] = {"i" if letter == "i" else "all but i": []}
            if letter == "i":
                trials["i, once m, n and u are boxed"] = [b for a, b in letters if a in "mnu"]
            for kind, taken in trials.items():
                ours, seconds = timed(lambda: search(pixels, examples, taken))  # noqa: B023
                scores = int(right(ours, boxes).sum()), int(right(peer, boxes).sum())
                results.setdefault(kind, []).append((*scores, seconds, peer_seconds))
    for kind, rows in sorted(results.items()):
        ours, peer, mine, theirs = np.array(rows).T
        met = f"{(ours >= 18).sum()} of {len(ours)}"
        rival = peer.mean() if "once" not in kind else ""
        yield [name, kind, ours.mean(), met, rival, mine.mean(), mine.sum() / theirs.sum()]


def _until(page: Page, condition: str) -> float:
    """Milliseconds from now until the viewer's canvas meets a condition and has been painted."""
    script = f"""async (canvas) => {{
      const start = performance.now();
      do await new Promise(requestAnimationFrame); while (!({condition}));
      return performance.now() - start;
    }}"""
    return float(page.locator("canvas").evaluate(script))


def viewer_rows(pixels: Pixels) -> Iterator[list[object]]:
    """Median times of gestures on a page enlarged to 50 megapixels."""
    large = rescale(pixels, (50e6 / pixels[..., 0].size) ** 0.5)
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as home:
        project = Project.create(Path(home, "projects", "Large.tdproject"))
        add_pages(project, {"large.jpg": cv2.imencode(".jpg", large[..., ::-1])[1].tobytes()})
        with serve(Path(home)) as app, sync_playwright() as pw, launch_browser(pw) as browser:
            page = app.open(browser.new_page(viewport=SCREEN), "/folios?corpus=Large")
            canvas = page.locator("canvas[data-overview]")
            canvas.focus()
            for name, key in [("Zoom", "+")] * 4 + [("Pan", "ArrowDown")] * 5:
                settle(page)
                before = canvas.get_attribute("data-detail")
                _, seconds = timed(lambda: page.keyboard.press(key))  # noqa: B023
                times.setdefault(name, []).append(1000 * seconds + _until(page, "true"))
                if before:
                    sharp = _until(page, f"canvas.dataset.detail !== '{before}'")
                    times.setdefault("Until fully sharp again", []).append(times[name][-1] + sharp)
            for step in range(5):
                settle(page)
                page.mouse.move(400 + 90 * step, 400)
                page.mouse.down()
                page.mouse.move(470 + 90 * step, 520)
                _, seconds = timed(page.mouse.up)
                saved = 1000 * seconds + _until(page, "canvas.dataset.waiting === '0'")
                times.setdefault("Box, until it is saved", []).append(saved)
        assert len(project.letters()) == 5
    for name, each in times.items():
        yield [name, round(float(np.median(each)))]


def main() -> None:
    """Print the two tables."""
    latin = list(read_pages(data_folder() / "latin-pages"))
    last = list(dict(latin).values())
    sets = {
        "Kant": [cut_truth(page) for _, page in read_pages(data_folder() / "kant")],
        "Simulated": [simulated_truth(number) for number in (3, 15, 27, 39)],
        "Latin, against harvested boxes": [cut_truth(page) for page in last],
    }
    header = ["Pages", "Letters", "Right of 20", "Searches with 18", "Right by OpenCV"]
    print_table(
        [*header, "Seconds a page", "Time / OpenCV's"],
        (row for name, pages in sets.items() for row in spotting_rows(name, pages)),
        "Find more, from three examples",
    )
    print_table(
        ["Gesture", "Milliseconds"],
        viewer_rows(dict(latin)["Egerton821"][0]),
        "The viewer on a 50-megapixel page",
    )


if __name__ == "__main__":
    main()
