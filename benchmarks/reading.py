"""Reading bare photographs of manuscripts that the reader never saw.

python -m benchmarks.reading REPOSITORIES [SHEET.png]   the folder of `tools.manuscripts`
python -m benchmarks.reading                            timings alone, on the Latin pages
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from time import process_time

import cv2
import numpy as np
from scipy.spatial import KDTree
from skimage import data as sample_pictures

from benchmarks.measure import data_folder, print_table, timed
from tdcore.arrays import Pixels
from tdcore.folios.cutting.page import cut_page
from tdcore.folios.io.discovery import discover_pages
from tdcore.folios.layout import Cut, Line
from tdcore.folios.reading import UnreadablePageError, fold, read_page
from tdcore.imaging.decode import decode_image
from tdcore.imaging.polarity import to_grey
from tests.support.other_scripts import drawing, greek_page
from tools.manuscripts import open_manuscripts
from tools.reader.scoring import matches, points_along, transcribed, true_page, within
from tools.reader.truth import Truth

PAGES_A_BOOK = 2


def accepted(pixels: Pixels) -> tuple[list[Line], list[Cut], str]:
    """A page's lines and accepted letters, or why it was refused."""
    try:
        lines, cuts = read_page(pixels)
    except UnreadablePageError as error:
        return list(error.lines), [], error.reason
    return lines, [cut for cut in cuts if not cut.doubtful], ""


def line_counts(lines: list[Line], truth: Truth) -> Counter[str]:
    """A true line is found if 70% of its baseline is within a quarter of its height of ours."""
    counts = Counter({"found lines": len(lines)})
    points = [points_along(line, 150) for line in lines]
    tree = KDTree(np.vstack([*points, [(-1e6, -1e6)]]))
    for line in truth.lines:
        if line.text and len(line.baseline) > 1 and len(line.polygon) > 2:
            length = np.hypot(*np.subtract(line.baseline[-1], line.baseline[0]))
            height = cv2.contourArea(np.array(line.polygon, np.float32)) / max(length, 1)
            distances, nearest = tree.query(points_along(line))
            near = nearest[distances < height / 4] // 150
            counts[line.layer] += 1
            if len(near) >= 14:
                counts[f"{line.layer} found"] += 1
                counts[f"{line.layer} as {lines[np.bincount(near).argmax()].layer}"] += 1
    counts["in pictures"] = len([p for p in points if within(p, truth.pictures).mean() > 0.5])
    return counts


def letter_counts(cuts: list[Cut], truth: Truth, true: list[Cut]) -> Counter[str]:
    """How many letters were accepted on transcribed lines, were right, and were there to find."""
    same = matches(cuts, true)
    scored = transcribed(cuts, truth)
    counts = Counter(pages=1, letters=len(true), few=int(len(cuts) < 200 and len(true) >= 400))
    counts.update(accepted=int(scored.sum()), right=int(same[scored].any(axis=1).sum()))
    counts["found"] = int(same.any(axis=0).sum())
    if sum(cut.letter == "ſ" for cut in true) > 10:
        pairs = [(cuts[i].letter, true[j].letter) for i, j in np.argwhere(same)]
        forms = [ours == theirs for ours, theirs in pairs if fold(ours) == "s"]
        counts.update({"s": len(forms), "s in its form": sum(forms)})
    return counts


def sheet_row(cuts: list[Cut]) -> Pixels:
    """Three accepted examples of each of some letters, drawn at random."""
    rng, row = np.random.default_rng(0), np.full((40, 14 * 3 * 36), 255, np.uint8)
    for place, letter in enumerate("adegimnuctrꝛsſ"):
        own = [cut for cut in cuts if cut.letter == letter]
        for copy, index in enumerate(rng.permutation(len(own))[:3]):
            crop = to_grey(own[index].crop)
            scale = min(38 / len(crop), 32 / crop.shape[1])
            small = cv2.resize(crop, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            row[: len(small), place * 108 + copy * 34 :][:, : small.shape[1]] = small
    return row


def held_out(repositories: Path, sheet: str | None) -> None:
    """Print the totals and the ten worst books, and draw a sheet of those books' letters."""
    books: dict[str, Counter[str]] = defaultdict(Counter)
    rows = {}
    for book in open_manuscripts(repositories):
        pages = book.spread(PAGES_A_BOOK) if book.held_out else ()
        for pixels, truth, true in filter(None, map(true_page, pages)):
            lines, cuts, _ = accepted(pixels)
            books[book.name].update(line_counts(lines, truth) + letter_counts(cuts, truth, true))
            rows[book.name] = sheet_row(cuts)
    total = sum(books.values(), Counter[str]())
    shares = {
        "Accepted letters that are right": ("right", "accepted"),
        "Letters that are found, accepted and right": ("found", "letters"),
        "Pages of 400 letters or more that yield under 200": ("few", "pages"),
        "ſ and s told apart as the transcription has them": ("s in its form", "s"),
        "Main-text lines found": ("main found", "main"),
        "Of those, called main text": ("main as main", "main found"),
        "Glosses found": ("gloss found", "gloss"),
        "Of those, called glosses": ("gloss as gloss", "gloss found"),
        "Headings found that are called headings": ("heading as heading", "heading found"),
        "Found lines that lie in pictures or initials": ("in pictures", "found lines"),
    }
    print_table(
        ["What", "Share", "Of"],
        ([name, f"{total[a] / max(total[b], 1):.1%}", total[b]] for name, (a, b) in shares.items()),
        f"{len(books)} held-out manuscripts",
    )
    worst = sorted(books, key=lambda name: books[name]["found"] / books[name]["letters"])[:10]
    print_table(
        ["Manuscript", "Accepted that are right", "Found, accepted and right"],
        (
            [name, f"{c['right'] / max(c['accepted'], 1):.0%}", f"{c['found'] / c['letters']:.0%}"]
            for name, c in ((name, books[name]) for name in worst)
        ),
        "The ten worst",
    )
    if sheet:
        cv2.imwrite(sheet, np.vstack([rows[name] for name in worst]))


def refusals() -> Iterator[list[object]]:
    """Letters accepted on pages that have no Latin ones."""
    latin = discover_pages(data_folder() / "latin-pages").pages[::4]
    sets = {
        "Greek minuscules, pasted": [greek_page("med-char", seed) for seed in range(3)],
        "Greek from papyri, pasted": [greek_page("palit-char", seed) for seed in range(3)],
        "Latin pages in a mirror": [decode_image(p.read_image())[:, ::-1].copy() for p in latin],
        "Simulated drawings": [drawing(seed) for seed in range(3)],
        "Photographs of things": [
            getattr(sample_pictures, name)() for name in ("astronaut", "brick", "coins", "grass")
        ],
    }
    for name, pages in sets.items():
        results = list(map(accepted, pages))
        reasons = ", ".join(sorted({reason or "read" for _, _, reason in results}))
        yield [name, len(pages), max(len(cuts) for _, cuts, _ in results), reasons]


def timings() -> Iterator[list[object]]:
    """Each Latin book's last page from file to letters, beside cutting it with its true text."""
    pages = {page.document: page for page in discover_pages(data_folder() / "latin-pages").pages}
    accepted(greek_page("med-char"))  # loads the networks
    for name, page in pages.items():
        assert page.read_layout
        file, layout, start = page.read_image(), page.read_layout(), process_time()
        (_, cuts), seconds = timed(lambda: read_page(decode_image(file)))  # noqa: B023
        middle, pixels = process_time(), decode_image(file)
        cut_page(pixels, layout.lines_on(pixels.shape[1], len(pixels)))
        ratio = (middle - start) / (process_time() - middle)
        yield [name, len(cuts), seconds, middle - start, ratio]


def main() -> None:
    """Print the tables."""
    if len(sys.argv) > 1:
        held_out(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else None)
        header = ["Pages", "Count", "Most letters accepted", "Verdicts"]
        print_table(header, refusals(), "Pages with no Latin letters")
    header = ["Book", "Letters", "Seconds", "Processor seconds", "Over cutting with a true text"]
    print_table(header, timings(), "From file to letters")


if __name__ == "__main__":
    main()
