"""Checks, in a real browser, that a page keeps one state and that its address holds all of it.

    check_view(app, page, new_page, "/covariance?corpus=digits", skip=["Corpus"])

runs them all, in two page loads. The parts can be used alone after a test's own steps.
"""

import random
import re
from collections.abc import Callable, Collection
from typing import Any

from playwright.sync_api import Error, Locator, Page

from tests.support.serving import App, settle

_CONTROLS = ("stSlider", "stSelectbox", "stRadio", "stButtonGroup", "stCheckbox", "stNumberInput")
# The state's own controls, which change a view and nothing else. Their keys begin with "view-".
_CONTROL = ", ".join(
    f'[class*="st-key-view-"] [data-testid="{kind}"]:visible' for kind in _CONTROLS
)
_SHOWN = """(main) => {
  const all = (root) => [...root.querySelectorAll("*")].flatMap(
    (one) => one.shadowRoot ? [one, ...all(one.shadowRoot)] : [one]);
  const hash = (text) => [...text].reduce((sum, sign) => (sum * 31 + sign.charCodeAt()) | 0, 0);
  const matching = (selector) => all(main).filter((one) => one.matches(selector));
  return {
    text: main.innerText.split("\\n").filter(Boolean),
    inputs: matching('[class*="st-key-view-"] input').map((one) => `${one.value} ${one.checked}`),
    chosen: matching('[aria-pressed="true"], [aria-checked="true"]').map((one) => one.textContent),
    pictures: matching("img").map((one) => `${one.alt} ${hash(one.getAttribute("src") ?? "")}`),
    charts: matching(".js-plotly-plot").map((one) => hash(JSON.stringify(one.data))),
  };
}"""


def shown(page: Page) -> dict[str, Any]:
    """The page's address, words, controls, pictures and charts, once it has settled."""
    settle(page)
    return {"address": page.url, **page.get_by_test_id("stMain").evaluate(_SHOWN)}


def assert_shows(page: Page, expected: dict[str, Any]) -> None:
    """The page comes to show this. A chart or picture may be drawn a little after the rest."""
    for _ in range(10):
        if (found := shown(page)) == expected:
            return
    differences = {
        part: (found[part], wanted) for part, wanted in expected.items() if found[part] != wanted
    }
    raise AssertionError(f"Found, and expected: {differences}")


def assert_no_error(page: Page) -> None:
    """No error is shown, nothing was refused, and the menu is there."""
    alerts = '[data-testid="stAlertContentError"], .st-key-notices [data-testid="stAlert"]'
    assert page.locator(alerts).all_inner_texts() == []
    assert page.locator(".st-key-menu a").count() > 0


def burst(page: Page, seed: int, moves: int = 6, skip: Collection[str] = ()) -> None:
    """Use controls at random, without waiting for the page. `skip` names labels to leave alone."""
    rng = random.Random(seed)
    controls = page.get_by_test_id("stMain").locator(_CONTROL)
    if skip:
        controls = controls.filter(has_not_text=re.compile("|".join(map(re.escape, skip))))
    made = 0
    for _ in range(4 * moves):
        try:
            _use(controls.nth(rng.randrange(max(controls.count(), 1))), rng)
            made += 1
        except Error:  # the page replaced the control meanwhile, as it may under a user's hand
            page.keyboard.press("Escape")
        page.wait_for_timeout(rng.choice((0, 50, 300)))
        if made == moves:
            break
    assert made, "No control of the view could be used"
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur()")
    settle(page, calm=0.6)  # a slider reports a little after its last key
    assert_no_error(page)


def _use(control: Locator, rng: random.Random) -> None:
    page, soon = control.page, 2000
    kind = control.get_attribute("data-testid", timeout=soon)
    if kind == "stSlider":
        control.get_by_role("slider").first.focus(timeout=soon)
        key = rng.choice(("ArrowLeft", "ArrowRight"))
        for _ in range(rng.randint(1, 4)):
            page.keyboard.press(key)
            page.wait_for_timeout(rng.choice((30, 300)))
        return
    targets = control.locator("button:enabled" if kind != "stRadio" else "label:has(input)")
    if kind == "stCheckbox":
        targets = control.locator("label")
    elif kind == "stSelectbox":
        control.get_by_role("combobox").click(timeout=soon)
        targets = page.get_by_role("option")
        targets.first.wait_for(timeout=soon)
    targets.nth(rng.randrange(min(max(targets.count(), 1), 6))).click(timeout=soon)


def check_link(app: App, page: Page, other: Page) -> None:
    """The page's address shows the same view in another browser.

    That browser draws its controls from the address, so this also shows that the first one's
    controls agree with its numbers.
    """
    app.open(other, page.url.removeprefix(app.url))
    assert_no_error(other)
    shown(page)
    assert_shows(other, shown(page))


def check_back(page: Page, leave: Callable[[], object] | None = None) -> None:
    """After `leave`, by default a visit to the menu's first page, one Back restores the view."""
    before = shown(page)
    (leave or page.locator(".st-key-menu a").first.click)()
    page.wait_for_url(lambda url: url != before["address"])
    settle(page)
    page.go_back()
    assert_shows(page, before)


def check_view(
    app: App,
    page: Page,
    new_page: Callable[[], Page],
    path: str,
    seed: int = 0,
    moves: int = 6,
    skip: Collection[str] = ("Corpus",),
) -> None:
    """Open a view, use it in a burst, copy its link to a second browser, and leave and go Back."""
    steps = page.evaluate("history.length")
    app.open(page, path)
    assert_no_error(page)
    assert page.evaluate("history.length") == steps + 1, "Opening the page took several steps"
    burst(page, seed, moves, skip)
    other = new_page()
    check_link(app, page, other)
    other.goto("about:blank")
    check_back(page)
