"""How soon the teaching pages draw, finish and answer, in a real browser. See timings.md."""

import argparse
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.measure import print_table
from tests.support.serving import SCREEN, App, launch_browser, serve, settle

# Each page's link in the menu, its first picture, and a control that is often used there.
PAGES = {
    "Train": ('img[alt$="Centroid"]', "Pace"),
    "Errors and rejects": (".confusion, .st-key-chart-confusion .point", "Reject as ambiguous"),
    "Compare models": ('img[alt$="Centroid"]', "How far"),
    "Covariance": (".st-key-pixel-picker img", "Class"),
}
# Looks at every frame, and inside components, for the moment at which a selector first matches.
_WATCH = """
for (const kind of ["pointerup", "keydown"])
  addEventListener(kind, () => (window.lastInput = performance.now()), true);
window.appears = (selector) => new Promise(function look(resolve) {
  const picker = document.querySelector(".st-key-pixel-picker");
  const hosts = [...(picker?.querySelectorAll("*") ?? [])].filter((one) => one.shadowRoot);
  const found = selector.includes("picker")
    ? hosts.some((one) => one.shadowRoot.querySelector("img")) : document.querySelector(selector);
  found ? resolve(performance.now()) : requestAnimationFrame(() => look(resolve));
});
"""


def _since_input(page: Page, moment: float) -> float:
    return moment - float(page.evaluate("window.lastInput")) / 1000


def _open_app(app: App, browser: Browser, corpus: str) -> Page:
    """The first page, with the corpus loaded and the server at rest."""
    page = browser.new_page(viewport=SCREEN)
    page.set_default_timeout(600_000)
    page.add_init_script(_WATCH)
    app.open(page, f"/?corpus={corpus}")
    _rest(app)
    return page


def _rest(app: App) -> None:
    while psutil.Process(app.pid).cpu_percent(0.3) > 1:
        pass


def _visit(page: Page, title: str) -> tuple[float, float]:
    """Seconds from a click in the menu to the page's first picture, and to its last."""
    page.locator(".st-key-menu").get_by_role("link", name=title).click()
    first = _since_input(page, page.evaluate("appears", PAGES[title][0]) / 1000)
    return first, _since_input(page, settle(page, timeout=1800))


def _use(page: Page, label: str, turn: int) -> float:
    """Move a slider a step, or choose another option, and return the wait that follows."""
    chooser = page.get_by_role("combobox", name=label, exact=True)
    if chooser.count():
        chooser.click()
        page.get_by_role("option").nth((turn + 2) % 3 + (label == "Class")).click()
    else:
        page.get_by_role("slider", name=label).press("ArrowRight")
    return _since_input(page, settle(page, calm=0.5))


def _with_processor(app: App, work: Callable[[], float]) -> tuple[float, float]:
    server = psutil.Process(app.pid)
    before = sum(server.cpu_times()[:2])
    return work(), sum(server.cpu_times()[:2]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="teaching", help="a built-in data set")
    parser.add_argument("--pages", nargs="+", choices=PAGES, default=list(PAGES), metavar="TITLE")
    args = parser.parse_args()
    rows: dict[str, list[object]] = {}
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as home,
        sync_playwright() as playwright,
        launch_browser(playwright) as browser,
    ):
        with serve(Path(home)) as app:
            page = _open_app(app, browser, args.corpus)
            for title in args.pages:
                control, visit = PAGES[title][1], _visit(page, title)
                _rest(app)
                uses = [
                    _with_processor(app, lambda: _use(page, control, turn))  # noqa: B023
                    for turn in range(3)
                ]
                rows[title] = [title, control, *map(median, zip(*uses, strict=True)), *visit]
        with serve(Path(home)) as app:
            page = _open_app(app, browser, args.corpus)
            for title in args.pages:
                rows[title].append(_visit(page, title)[1])
    waits = ["Answer", "Server's processor time", "First picture", "Complete", "After a restart"]
    print_table(["Page", "Control", *waits], rows.values(), f"Seconds, on {args.corpus}")


if __name__ == "__main__":
    main()
