"""How well and how quickly letters are cut from transcribed pages. See harvest.md."""

import argparse
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.measure import data_folder, print_table, timed, timed_command
from tdcore.arrays import Floats, Pixels
from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import write_page
from tdcore.errors import InputError
from tdcore.folios.alignment.fitting import align_layout
from tdcore.folios.cutting.page import cut_lines, cut_page
from tdcore.folios.harvest import harvest, harvest_page
from tdcore.folios.io.discovery import discover_pages
from tdcore.folios.io.transcriptions import read_layout
from tdcore.folios.layout import Cut, Layout, Line
from tdcore.imaging.decode import decode_image
from tdcore.imaging.ink import normalise_crops
from tdcore.models.td_neuron.classifier import TDNeuronClassifier
from tests.support.harvest_mismatches import MISMATCHES, recovered, with_other_texts
from tests.support.harvest_scores import (
    agreeing,
    centred_in_outlines,
    line_boxes,
    simulated_truth,
    spelt,
)
from tests.support.harvest_trials import TRIALS
from tools.manuscripts import open_manuscripts

Row = tuple[str, str]
COMMON = "abcdefghilmnopqrstu"
SHORT_PAGE = 15
UNSEEN = ("HTRomance-Project/medieval-latin", "HTRomance-Project/medieval-french", "HTRogene/latin")
"""Repositories from which no setting of the cutting was chosen."""


@dataclass(frozen=True)
class RealPage:
    """A Latin page, and its cuts from all that its ALTO file gives."""

    document: str
    pixels: Pixels
    lines: list[Line]
    cuts: list[Cut]


@cache
def real_pages() -> list[RealPage]:
    """The pages of the Latin example."""
    pages = []
    for page in discover_pages(data_folder() / "latin-pages").pages:
        assert page.read_layout
        pixels = decode_image(page.read_image())
        given = page.read_layout().lines_on(pixels.shape[1], pixels.shape[0])
        lines = [line for line in given if line.text]
        pages.append(RealPage(page.document, pixels, lines, cut_page(pixels, lines)[0]))
    return pages


def known_boxes() -> Iterator[Row]:
    """Scores against true boxes."""
    right = []
    for index, document in enumerate(documents()[::2]):
        page = write_page(document, lines=SHORT_PAGE, x_height=(12, 18, 24)[index % 3])
        lines, words = simulated_truth(page)
        right += spelt(cut_page(page.pixels, lines)[0], words).tolist()
    yield (
        f"Words spelt, simulated pages, line boxes ({len(right):,})",
        f"{np.mean(right):.1%}",
    )

    folder = data_folder() / "kant"
    layout = read_layout(next(folder.glob("*.xml")).read_bytes())
    cuts, _ = cut_page(decode_image(folder / layout.image_name), line_boxes(layout.lines))
    centred = centred_in_outlines(cuts, layout.lines)
    yield f"Kant letters centred in their outline ({len(centred)})", f"{centred.mean():.1%}"


def hardened(pages: list[RealPage]) -> Iterator[Row]:
    """The Latin pages have no true boxes, so each trial is set against the whole page's cuts."""
    for name, trial in TRIALS.items():
        right = []
        for page in {page.document: page for page in pages}.values():
            pixels, lines, move = trial(page.pixels, page.lines[:SHORT_PAGE])
            right += agreeing(page.cuts, cut_page(pixels, lines)[0], page.lines, lines, move)
        yield (
            f"Latin words that stay in place: {name} ({len(right):,})",
            f"{np.mean(right):.1%}",
        )


def spoilt(pages: list[RealPage]) -> Iterator[Row]:
    """Whether confidence finds letters that were changed in the text."""
    rng = np.random.default_rng(0)
    wrong, confidence = [], []
    for page in pages:
        lines = []
        for line in page.lines:
            changed = (
                rng.choice(list(COMMON)) if old in COMMON and rng.random() < 0.05 else old
                for old in line.text
            )
            lines.append(replace(line, text="".join(changed)))
        true = {(cut.line, cut.position): cut.letter for cut in page.cuts}
        for cut in cut_page(page.pixels, lines)[0]:
            wrong.append(true.get((cut.line, cut.position)) != cut.letter)
            confidence.append(cut.confidence)
    area = roc_auc_score(wrong, -np.array(confidence))
    yield "Confidence against letters changed in the text, area under the ROC", f"{area:.3f}"
    doubtful = np.mean([cut.doubtful for page in pages for cut in page.cuts])
    yield "Latin cuts that are doubtful", f"{doubtful:.1%}"


def _letters(page: RealPage) -> tuple[Floats, list[str]]:
    counts = Counter(cut.letter for cut in page.cuts if not cut.doubtful)
    cuts = [c for c in page.cuts if c.letter in COMMON and counts[c.letter] > 1 and not c.doubtful]
    forms = normalise_crops(cut.crop for cut in cuts)
    return np.array([form.image for form in forms]), [cut.letter for cut in cuts]


def reading(pages: list[RealPage]) -> Iterator[Row]:
    """How well a model of one page's accepted cuts reads those of another from the same book."""
    scores = []
    for document in dict.fromkeys(page.document for page in pages):
        first, *others = (page for page in pages if page.document == document)
        if others:
            model = TDNeuronClassifier(features="strokes", random_state=0).fit(*_letters(first))
            scores.append(model.score(*_letters(others[0])))
    yield f"One page's cuts read by another's ({len(scores)} books)", f"{np.mean(scores):.1%}"


def _fitted(pixels: Pixels, layout: Layout) -> list[Cut]:
    try:
        return cut_lines(pixels, align_layout(pixels, layout))[0]
    except InputError:
        return []


def mismatched(root: Path, count: int) -> Iterator[Row]:
    """The first page of some of the open manuscripts, with a layout that no longer matches it."""
    books = [book for book in open_manuscripts(root) if book.repository.name in UNSEEN]
    shares: dict[str, list[float]] = {name: [] for name in MISMATCHES}
    accepted = letters = 0
    for book in books[:: len(books) // count][:count]:
        pixels = decode_image(book.pages[0].image, 2000)
        lines = read_layout(book.pages[0].alto.read_bytes()).lines_on(*pixels.shape[1::-1])
        lines = tuple(line for line in lines if line.text)[: 2 * SHORT_PAGE]
        clean = cut_page(pixels, lines)[0]
        for name, mismatch in MISMATCHES.items():
            other, layout, move = mismatch(pixels, lines)
            shares[name].append(recovered(clean, _fitted(other, layout), move))
        wrong = _fitted(pixels, Layout(tuple(with_other_texts(lines))))
        accepted += sum(not cut.doubtful for cut in wrong)
        letters += len(clean)
    for name, found in shares.items():
        yield f"Letters recovered: {name}", f"{np.mean(found):.1%} (worst {min(found):.1%})"
    yield f"Letters accepted from other lines' texts ({letters:,})", f"{accepted / letters:.1%}"


def speed() -> Iterator[Row]:
    """The codex through the library and the command, beside merely decoding its photographs."""
    source = data_folder() / "codex"
    pages = discover_pages(source).pages
    start = process_time()
    for page in pages:
        decode_image(page.read_image())
    decoded = process_time()
    letters = sum(len(harvest_page(page).cuts) for page in pages)
    cutting = process_time() - decoded
    yield f"Letters a processor-second, cutting ({letters:,})", f"{letters / cutting:,.0f}"
    yield "The same, as a multiple of decoding alone", f"{cutting / (decoded - start):.1f}"
    _, seconds = timed(lambda: sum(len(result.cuts) for result in harvest(pages)))
    yield "Letters a second, cutting on every core", f"{letters / seconds:,.0f}"


def memory() -> Iterator[Row]:
    """The command's peak, workers included, for few pages and for many."""
    source, peaks = data_folder() / "latin-pages/data/SBB_PK_Hdschr25", []
    for copies in (2, 16):
        with TemporaryDirectory() as scratch:
            for copy in range(copies):
                shutil.copytree(
                    source, Path(scratch, "pages", str(copy)), copy_function=shutil.copyfile
                )
            run = timed_command("harvest", Path(scratch, "pages"), "-o", Path(scratch, "letters"))
        peaks.append(f"{run.megabytes:.0f} MB")
    yield "Peak memory for 8 pages, and for 64", ", ".join(peaks)


def main() -> None:
    """Print the parts that are asked for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="all by default")
    parser.add_argument("--open", type=Path, help="the folder of the open manuscripts")
    parser.add_argument("--books", type=int, default=4, help="how many of those to use")
    args = parser.parse_args()
    parts = {
        "speed": speed,
        "memory": memory,
        "boxes": known_boxes,
        "hardened": lambda: hardened(real_pages()),
        "spoilt": lambda: spoilt(real_pages()),
        "reading": lambda: reading(real_pages()),
        "mismatched": lambda: mismatched(args.open, args.books) if args.open else iter(()),
    }
    rows = (row for name in args.parts or parts for row in parts[name]())
    print_table(("Measure", "Measured"), rows, "Harvest")


if __name__ == "__main__":
    main()
