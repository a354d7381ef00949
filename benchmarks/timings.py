"""Times every feature through the library, the command line and the browser.

The small input is 1,300 simulated letters and 2 pages, and the large one ten times that.
"""

import argparse
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.measure import megabytes_in_use, print_table, timed, timed_command
from benchmarks.peers import peer_seconds
from tdcore.analysis.comparison import run_trial
from tdcore.analysis.curation.allographs import propose_splits
from tdcore.analysis.curation.review import review_queue, second_opinion
from tdcore.analysis.evaluation import evaluate
from tdcore.analysis.explanation import structures
from tdcore.analysis.paleography.attribution.answers import attribute_documents
from tdcore.analysis.paleography.comparison.alphabet import commonest_letters, comparative_alphabet
from tdcore.analysis.paleography.comparison.contrasts import contrast_groups
from tdcore.analysis.paleography.comparison.kinship import document_kinship
from tdcore.analysis.paleography.dating.answers import date_documents
from tdcore.analysis.paleography.grouping import group_letters
from tdcore.analysis.recogniser import train_recogniser
from tdcore.analysis.validation import default_split
from tdcore.corpus.sources import open_corpus
from tdcore.figures.paleography.alphabets import alphabet_pdf
from tdcore.figures.paleography.report import report_html
from tdcore.models.catalogue import MODELS
from tdcore.project.collecting import add_pages
from tdcore.project.editing import propose
from tdcore.project.file import SUFFIX, Project
from tdcore.project.importing import add_corpus
from tdcore.project.stored_pages import list_pages
from tests.support.material import write_letters, write_pages
from tests.support.serving import SCREEN, App, launch_browser, serve, settle

SMALL, LARGE = 1_300, 13_000
LETTERS_A_PAGE = 650
QUERY_LETTERS = 200

# Each page, the rest of its address, and a control whose use is an ordinary interaction there.
CONTROLS = (
    ("letters", "", "Sheet"),
    ("folios", "", "Page"),
    ("train", "", "Pace"),
    ("compare", "", "Tangent"),
    ("errors", "", "Reject as ambiguous"),
    ("covariance", "", "Class"),
    ("hands", "", "In"),
    ("hands", "&view=Two+compared", "Second"),
    ("hands", "&view=Timeline", "Letter"),
    ("date", "", "Leave letters out"),
    ("date", "", "Document"),
)
_NOTE_INPUT = """
for (const kind of ["pointerup", "keydown"])
  addEventListener(kind, () => (window.lastInput = performance.now()), true);
"""

Timings = Iterator[tuple[str, float]]


@dataclass(frozen=True)
class Material:
    """The files of one size of input."""

    folder: Path
    letters: Path
    query: Path
    pages: Path


def make_material(folder: Path, count: int) -> Material:
    """A reference from 47 books, a query from the 48th, and pages to cut."""
    folder.mkdir()
    return Material(
        folder,
        write_letters(folder / "letters.zip", count, range(1, 48)),
        write_letters(folder / "query.zip", QUERY_LETTERS, range(1)),
        write_pages(folder / "pages", min(48, count // LETTERS_A_PAGE)),
    )


def library(material: Material, every_model: bool = False) -> Timings:
    """Seconds for each feature, called from Python."""
    corpus, seconds = timed(lambda: open_corpus(material.letters))
    yield "Read letters", seconds
    project = Project.create(material.folder / f"letters{SUFFIX}")
    folios = Project.create(material.folder / f"pages{SUFFIX}")
    query, split, hands = (
        open_corpus(material.query),
        default_split(corpus),
        group_letters(corpus, "hand"),
    )
    five, done = hands.spread(5), dict[str, Any]()
    features: dict[str, Callable[[], object]] = {
        "Save to a project": lambda: add_corpus(project, corpus),
        "Reopen the project": project.corpus,
        "Review queue": lambda: review_queue(corpus, second_opinion(corpus)),
        "Allographs": lambda: propose_splits(corpus),
        "Train": lambda: train_recogniser(corpus),
        "Classify": lambda: done["Train"].read(corpus),
        "Evaluate": lambda: evaluate(corpus),
        "Covariance structures": lambda: structures.compare_structures(
            structures.prepare_material(corpus, 16), 0.03
        ),
        "Printed alphabet": lambda: alphabet_pdf(
            comparative_alphabet(corpus, hands, five, commonest_letters(corpus))
        ),
        "Two hands compared": lambda: contrast_groups(corpus, hands, five[0], five[-1]),
        "Map and tree": lambda: document_kinship(corpus, hands, five),
        "Date": lambda: list(date_documents(corpus, query)),
        "Attribute": lambda: list(attribute_documents(corpus, query)),
        "Report": lambda: report_html([*done["Date"], *done["Attribute"]]),
        "Cut pages into letters": lambda: add_pages(folios, material.pages),
        "Find more of a letter": lambda: propose(folios, "e", list(list_pages(folios).index)),
    }
    for name, work in features.items():
        corpus = replace(corpus)  # so that no feature profits by what another has cached
        done[name], seconds = timed(work)
        yield name, seconds
    for name in MODELS if every_model else ("hss",):
        trial = run_trial(MODELS[name].build(), corpus, split)
        yield f"Fit and test: {MODELS[name].title}", trial.fit_seconds + trial.read_seconds


def command_line(material: Material) -> Timings:
    """Seconds for each command, start-up included, and then the most memory that any took."""
    model, peak = material.folder / "model", 0.0
    for command in (
        ("inspect", material.letters, "--json"),
        ("train", material.letters, "-o", model),
        ("classify", model, material.letters),
        ("evaluate", material.letters, "--json"),
        ("date", material.letters, material.query, "--json"),
        ("attribute", material.letters, material.query, "--json"),
        ("harvest", material.pages, "-o", material.folder / "harvest"),
    ):
        run = timed_command(*command)
        peak = max(peak, run.megabytes)
        yield f"`tdcore {command[0]}`", run.seconds
    yield "Peak memory, GB (target: under 4)", peak / 1000


def browser(material: Material) -> Timings:
    """Seconds until each page is complete with nothing cached, and until a control has answered."""
    projects = material.folder / "home" / "projects"
    add_corpus(Project.create(projects / f"mine{SUFFIX}"), open_corpus(material.letters))
    add_pages(Project.create(projects / f"folios{SUFFIX}"), material.pages)
    with (
        serve(projects.parent) as app,
        sync_playwright() as playwright,
        launch_browser(playwright) as chromium,
    ):
        page = chromium.new_page(viewport=SCREEN)
        page.add_init_script(_NOTE_INPUT)
        app.open(page)
        visited = set()
        for name, view, control in CONTROLS:
            if name == "train":
                yield "Train: first frame (target: 1)", _first_training_frame(app, page)
            page.goto(f"{app.url}/{name}?corpus={'folios' if name == 'folios' else 'mine'}{view}")
            complete = settle(page, timeout=1800)
            if name not in visited:
                visited.add(name)
                yield f"{name.capitalize()}: first visit, until complete", complete
            waits = [_interact(page, control, turn) for turn in range(1, 4)]
            yield f"{name.capitalize()}: change “{control}” (target: 0.3)", median(waits)
        if "Traceback" in app.log():
            raise RuntimeError(app.log())
        yield "Server's memory at the end, GB", megabytes_in_use(app.pid) / 1000


def _interact(page: Page, label: str, turn: int) -> float:
    """Move a slider a step, or choose another option, and return the wait that follows."""
    chooser = page.get_by_role("combobox", name=label, exact=True)
    if chooser.count():
        chooser.scroll_into_view_if_needed()  # scrolling closes an open list
        settle(page)
        chooser.click()
        options = page.get_by_role("option")
        options.first.wait_for()
        options.nth(turn % options.count()).click()
    else:
        page.get_by_role("slider", name=label).press("ArrowRight")
    wait = settle(page, calm=1) - page.evaluate("window.lastInput") / 1000
    page.keyboard.press("Escape")  # a list of several choices stays open
    return wait


def _first_training_frame(app: App, page: Page) -> float:
    """From the click on Train, with the corpus open, to the first picture of its neurons."""
    app.open(page, "/letters?corpus=mine")
    page.get_by_role("link", name="Train", exact=True).click()
    page.wait_for_function("document.querySelector('.picture-rows img')")
    return float(page.evaluate("performance.now() - window.lastInput")) / 1000


def once() -> Timings:
    """What takes no input of the user's."""
    yield "`tdcore --help` (target: 0.3)", min(timed_command("--help").seconds for _ in range(5))
    if os.environ.get("TDCORE_DATA"):
        yield "`tdcore reproduce --quick`", timed_command("reproduce", "--quick").seconds


def _peers(material: Material) -> dict[str, float]:
    return peer_seconds(material.letters, *map(open_corpus, (material.letters, material.query)))


def main() -> None:
    ways = ("library", "command-line", "browser")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=ways, help="time this way of use alone")
    parser.add_argument("--every-model", action="store_true", help="fit all the classifiers too")
    parser.add_argument("--huge", action="store_true", help="13,000 letters against 130,000")
    args = parser.parse_args()
    counts = (LARGE, 10 * LARGE) if args.huge else (SMALL, LARGE)
    sizes = [f"{count:,} letters" for count in counts]
    timers: list[Callable[[Material], Timings]] = [
        lambda material: library(material, args.every_model),
        command_line,
        browser,
    ]

    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        small, large = (make_material(Path(scratch, str(count)), count) for count in counts)
        for way, timer in zip(ways, timers, strict=True):
            if args.only in (None, way):
                columns = dict(timer(small)), dict(timer(large))
                print_table(
                    ["Seconds", *sizes, "Ratio (target: 12)"],
                    (
                        [name, one, columns[1][name], columns[1][name] / one]
                        for name, one in columns[0].items()
                    ),
                    way.capitalize(),
                )
                if way == "library" and not args.huge:  # an SVM would take hours
                    one, ten = _peers(small), _peers(large)
                    print_table(
                        ["Times as fast as the peer (target: 2)", *sizes],
                        (
                            [name, one[name] / columns[0][name], ten[name] / columns[1][name]]
                            for name in one
                        ),
                    )
    if args.only in (None, "command-line"):
        print_table(["With no input", "Seconds"], once())


if __name__ == "__main__":
    main()
