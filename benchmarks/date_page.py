"""How long Date and attribute takes to answer in Chromium: `python -m benchmarks.date_page`."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.measure import print_table
from tests.support.serving import App, launch_browser, serve, settle

VIEWS = {
    "Teaching, when": "/date",
    "Teaching, by whom": "/date?question=By+whom%3F",
    "The Latin library, when": "/date?corpus=latin",
}
_CHANGES = 3
# Notes when the headline is next drawn anew, on the clock that `settle` reads.
_WATCH = """() => {
  const headline = () => [...document.querySelectorAll("h3")][0]?.textContent;
  const before = headline();
  window.answered = null;
  document.addEventListener("pointerup", () => { window.asked = performance.now(); },
    {once: true, capture: true});
  const watcher = new MutationObserver(() => {
    if (headline() && headline() !== before) {
      window.answered = performance.now();
      watcher.disconnect();
    }
  });
  watcher.observe(document.body, {subtree: true, childList: true, characterData: true});
}"""


def change(page: Page, label: str, option: int) -> tuple[float | None, float]:
    """Milliseconds from choosing an option to a new headline, if any, and to the whole page."""
    page.get_by_role("combobox", name=label).click()
    target = page.get_by_role("option").nth(option)
    target.wait_for()
    page.evaluate(_WATCH)
    target.click()
    complete = 1000 * settle(page)
    page.keyboard.press("Escape")
    asked, answered = page.evaluate("[window.asked, window.answered]")
    return answered and answered - asked, complete - asked


def rows(app: App, page: Page) -> Iterator[tuple[str, str, str, str]]:
    """Medians of a few changes of each kind."""
    for name, path in VIEWS.items():
        app.open(page, path)
        time.sleep(1)  # the server is still warming the other pages
        for label in ("Document", "Leave letters out"):
            times = [change(page, label, 1 + 2 * turn) for turn in range(_CHANGES)]
            headlines = [headline for headline, _ in times if headline]
            first = f"{median(headlines):.0f}" if headlines else "unchanged"
            yield name, label, first, f"{median(whole for _, whole in times):.0f}"


if __name__ == "__main__":
    with (
        TemporaryDirectory() as home,
        serve(Path(home)) as app,
        sync_playwright() as playwright,
        launch_browser(playwright) as browser,
    ):
        header = ("View", "Change", "Headline, ms", "Whole page, ms")
        print_table(header, rows(app, browser.new_page()))
