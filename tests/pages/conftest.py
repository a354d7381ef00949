import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.serving import SCREEN, find_browser, launch_browser, serve

UNOPTIMISED = "--js-flags=--no-maglev --no-opt"  # a test's page closes before that would pay
PATIENCE = 60_000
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
def spare_contexts(browser):
    """Used again by later tests, since loading the app's scripts afresh is most of a short test."""
    return []


@pytest.fixture
def new_page(browser, spare_contexts):
    """Opens a browser with no history or cookies. A request to any other host fails the test."""
    contexts, outside = [], []

    def note(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:")):
            outside.append(request.url)

    def make():
        context = spare_contexts.pop() if spare_contexts else browser.new_context(viewport=SCREEN)
        context.set_default_timeout(PATIENCE)
        context.on("request", note)
        contexts.append(context)
        return context.new_page()

    yield make
    for context in reversed(contexts):
        for page in context.pages:
            page.close()
        context.remove_listener("request", note)
        context.clear_cookies()
        spare_contexts.append(context)
    assert outside == []


@pytest.fixture
def page(new_page):
    return new_page()
