import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.serving import SCREEN, find_browser, launch_browser, serve

UNOPTIMISED = "--js-flags=--no-maglev --no-opt"  # a test is over before that would pay
# A click can miss a control that is still sliding into place, and axe would judge a fading colour.
NO_MOTION = """{
  const sheet = new CSSStyleSheet(), animate = Element.prototype.animate;
  sheet.insertRule("*,::before,::after {transition: none !important; animation: none !important}");
  document.adoptedStyleSheets.push(sheet);
  Element.prototype.animate = function (frames) { return animate.call(this, frames, 0); };
}"""
PATIENCE = 180_000  # as in `settle`: on a crowded computer, training or a report takes a minute
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def browser():
    if not find_browser():
        pytest.skip("install Chromium, or name a browser in TDCORE_BROWSER")
    with sync_playwright() as playwright, launch_browser(playwright, UNOPTIMISED) as chromium:
        yield chromium


@pytest.fixture(scope="session")
def running_app(browser, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("app")) as server:
        yield server


@pytest.fixture
def app(running_app):
    """The app (`tests.support.serving.App`). A traceback in its log fails the test."""
    before = len(running_app.log())
    yield running_app
    assert "Traceback" not in running_app.log()[before:], running_app.log()[before:]


@pytest.fixture(scope="session")
def spare_pages(browser):
    """Used again by later tests: a new tab takes three times as long to load the app's scripts."""
    return []


def fresh_page(browser):
    context = browser.new_context(viewport=SCREEN)
    context.set_default_timeout(PATIENCE)
    context.add_init_script(NO_MOTION)
    return context.new_page()


def wipe(page):
    """Leave nothing of a test in its tab."""
    for other in set(page.context.pages) - {page}:
        other.close()
    page.unroute_all(behavior="ignoreErrors")
    page.goto("about:blank")
    page.set_viewport_size(SCREEN)
    page.mouse.move(0, 0)
    page.context.clear_cookies()
    tools = page.context.new_cdp_session(page)
    tools.send("Page.resetNavigationHistory")
    tools.detach()


@pytest.fixture
def new_page(browser, spare_pages):
    """Opens a browser with no history or cookies. A request to any other host fails the test."""
    pages, outside = [], []

    def note(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:")):
            outside.append(request.url)

    def make():
        pages.append(spare_pages.pop() if spare_pages else fresh_page(browser))
        pages[-1].context.on("request", note)
        return pages[-1]

    yield make
    for page in reversed(pages):
        page.context.remove_listener("request", note)
        wipe(page)
        spare_pages.append(page)
    assert outside == []


@pytest.fixture
def page(new_page):
    return new_page()
