"""How well and how quickly letters are cut from transcribed pages."""

import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.measure import data_folder, print_table, timed, timed_command
from tdcore.arrays import Floats, Pixels
from tdcore.corpus.io.tables import read_table
from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import write_page
from tdcore.folios.cutting.page import cut_page
from tdcore.folios.io.discovery import discover_pages
from tdcore.folios.io.transcriptions import read_layout
from tdcore.folios.layout import Cut, Line
from tdcore.imaging.decode import decode_image
from tdcore.imaging.ink import normalise_crop
from tdcore.models.td_neuron.classifier import TDNeuronClassifier
from tests.support.harvest_scores import (
    agreeing,
    centred_in_outlines,
    line_boxes,
    simulated_truth,
    spelt,
)
from tests.support.harvest_trials import TRIALS

Row = tuple[str, str, str]
COMMON = "abcdefghilmnopqrstu"
SHORT_PAGE = 15


@dataclass(frozen=True)
class RealPage:
    """A Latin page, and its cuts from all that its ALTO file gives."""

    document: str
    pixels: Pixels
    lines: list[Line]
    cuts: list[Cut]


def real_pages() -> Iterator[RealPage]:
    """The pages of the Latin example."""
    for page in discover_pages(data_folder() / "latin-pages").pages:
        assert page.read_layout
        pixels = decode_image(page.read_image())
        given = page.read_layout().lines_on(pixels.shape[1], pixels.shape[0])
        lines = [line for line in given if line.text]
        yield RealPage(page.document, pixels, lines, cut_page(pixels, lines)[0])


def known_boxes() -> Iterator[Row]:
    """Scores against true boxes."""
    right = []
    for index, document in enumerate(documents()[::2]):
        page = write_page(document, lines=SHORT_PAGE, x_height=(12, 18, 24)[index % 3])
        lines, words = simulated_truth(page)
        right += spelt(cut_page(page.pixels, lines)[0], words).tolist()
    yield (
        f"Words spelt, simulated pages, line boxes ({len(right):,})",
        "96%",
        f"{np.mean(right):.1%}",
    )

    folder = data_folder() / "kant"
    layout = read_layout(next(folder.glob("*.xml")).read_bytes())
    cuts, _ = cut_page(decode_image(folder / layout.image_name), line_boxes(layout.lines))
    centred = centred_in_outlines(cuts, layout.lines)
    yield f"Kant letters centred in their outline ({len(centred)})", "97%", f"{centred.mean():.1%}"


def hardened(pages: list[RealPage]) -> Iterator[Row]:
    """The Latin pages have no true boxes, so each trial is set against the whole page's cuts."""
    for name, trial in TRIALS.items():
        right = []
        for page in {page.document: page for page in pages}.values():
            pixels, lines, move = trial(page.pixels, page.lines[:SHORT_PAGE])
            right += agreeing(page.cuts, cut_page(pixels, lines)[0], page.lines, lines, move)
        yield (
            f"Latin words that stay in place: {name} ({len(right):,})",
            "",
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
    yield "Confidence against letters changed in the text, area under the ROC", "", f"{area:.3f}"
    doubtful = np.mean([cut.doubtful for page in pages for cut in page.cuts])
    yield "Latin cuts that are doubtful", "", f"{doubtful:.1%}"


def _letters(page: RealPage) -> tuple[Floats, list[str]]:
    counts = Counter(cut.letter for cut in page.cuts if not cut.doubtful)
    cuts = [c for c in page.cuts if c.letter in COMMON and counts[c.letter] > 1 and not c.doubtful]
    return np.array([normalise_crop(cut.crop).image for cut in cuts]), [cut.letter for cut in cuts]


def reading(pages: list[RealPage]) -> Iterator[Row]:
    """How well a model of one page's accepted cuts reads those of another from the same book."""
    scores = []
    for document in dict.fromkeys(page.document for page in pages):
        first, *others = (page for page in pages if page.document == document)
        if others:
            model = TDNeuronClassifier(features="strokes", random_state=0).fit(*_letters(first))
            scores.append(model.score(*_letters(others[0])))
    yield f"One page's cuts read by another's ({len(scores)} books)", "", f"{np.mean(scores):.1%}"


def speed(scratch: Path) -> Iterator[Row]:
    """The command from start to finish, beside merely decoding the same photographs."""
    source = data_folder() / "latin-pages"
    run = timed_command("harvest", source, "-o", scratch / "latin")
    letters = len(read_table(scratch / "latin/letters.csv").frame)
    yield (
        f"Letters a second, files to crops ({letters:,})",
        "1,000",
        f"{letters / run.seconds:,.0f}",
    )
    pages = discover_pages(source).pages
    _, decoding = timed(lambda: [decode_image(page.read_image()).shape for page in pages])
    yield "The same, as a multiple of decoding the photographs", "", f"{run.seconds / decoding:.1f}"

    peaks = []
    for copies in (2, 16):
        for copy in range(copies):
            target = scratch / f"pages-{copies}" / str(copy)
            target.mkdir(parents=True)
            for path in (source / "data/SBB_PK_Hdschr25").iterdir():
                shutil.copyfile(path, target / path.name)
        run = timed_command("harvest", target.parent, "-o", scratch / f"letters-{copies}")
        peaks.append(f"{run.megabytes:.0f} MB")
    yield "Peak memory for 8 pages, and for 64", "no growth", ", ".join(peaks)


def rows() -> Iterator[Row]:
    """Every measure."""
    with TemporaryDirectory() as scratch:
        yield from speed(Path(scratch))
    yield from known_boxes()
    pages = list(real_pages())
    for measure in (hardened, spoilt, reading):
        yield from measure(pages)


if __name__ == "__main__":
    print_table(("Measure", "Target", "Measured"), rows(), "Harvest")
