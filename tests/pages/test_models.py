"""Train, Compare models, and Errors and rejects, on real digits."""

import random
import re
from contextlib import closing

import pytest
from playwright.sync_api import expect
from streamlit.proto.WidgetStates_pb2 import WidgetState

from tdcore import open_corpus
from tdcore.analysis.recogniser import Recogniser
from tdcore.project.file import Project
from tests.support.serving import serve, settle
from tests.support.visitor import Visitor


@pytest.fixture(scope="module")
def running_app(browser, tmp_path_factory):
    """An app of this module's own, since Train keeps each run where its last visitor left it."""
    with serve(tmp_path_factory.mktemp("app")) as server:
        yield server


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_slow_browsers_late_report_of_the_slider_does_not_halt_the_run(app):
    def play_to(visitor, words):
        while "Pause" in visitor.seen():
            visitor.watch(0.5)
        assert words in visitor.seen()

    with closing(Visitor(app.url)) as visitor:
        visitor.open("train?corpus=digits&pace=Fast&features=strokes")
        visitor.use("Add one tangent", random.Random(0))
        play_to(visitor, "Tangent 1 is frozen")
        _, slider, fragment = visitor._find("Step")
        visitor.use("Add one tangent", random.Random(0))
        late = WidgetState(id=slider.id, double_array_value={"data": [slider.max]})
        visitor._run(late, fragment, automatic=True)
        play_to(visitor, "Tangent 2 is frozen")


def test_a_run_steps_survives_a_reload_scrubs_and_says_why_it_stopped(app, page):
    app.open(page, "/train?corpus=digits&pace=Fast")
    button(page, "Add one tangent").click()
    expect(page.get_by_text("Tangent 1 is frozen")).to_be_visible()
    settle(page)
    frozen = page.get_by_alt_text("0: Tangent 1").get_attribute("src")

    app.open(page, "/train?corpus=digits&pace=Fast")
    expect(page.get_by_text("Tangent 1 is frozen")).to_be_visible()
    button(page, "Add one tangent").click()
    expect(page.get_by_text("Tangent 2 is frozen")).to_be_visible()
    settle(page)
    assert page.get_by_alt_text("0: Tangent 1").get_attribute("src") == frozen

    page.get_by_role("slider", name="Step").press("ArrowLeft")
    expect(page.get_by_text("Learning tangent 2")).to_be_visible()
    button(page, "Start").click()
    expect(page.get_by_text(re.compile(r"It reads 9\d\.\d% of the test letters"))).to_be_visible()
    expect(page.get_by_text("did not raise held-out accuracy")).to_be_visible()

    settle(page)
    page.get_by_test_id("stPopoverButton").filter(has_text="Save").click()
    button(page, "Make a model file").click()
    with page.expect_download() as download:
        button(page, "Download the model").click()
    digits = open_corpus("digits")
    answers = Recogniser.from_bytes(download.value.path().read_bytes()).read(digits)
    assert (answers["predicted"] == digits.labels).mean() > 0.95
    assert answers["rejected"].mean() < 0.05


def test_a_run_can_be_paused_and_stopped(app, page):
    app.open(page, "/train?corpus=digits&objective=paper")
    button(page, "Start").click()
    expect(page.get_by_text(re.compile(r"Step [1-9]\d*\. Pause"))).to_be_visible()
    button(page, "Pause").click()
    expect(page).to_have_url(re.compile(r"step=[1-9]"))
    settle(page)
    button(page, "Stop").click()
    expect(page.get_by_text("You stopped the run")).to_be_visible()
    settle(page)
    button(page, "Start over").click()
    expect(page.get_by_text("Press Start.")).to_be_visible()


def test_compare_draws_both_models_and_moves_a_letter(app, page):
    app.open(page, "/compare?corpus=digits&tangents=2")
    for model in ("HSS, 2-sided", "TD-neuron"):
        expect(page.get_by_alt_text(f"0 · {model}: Tangent 2")).to_be_visible()
    expect(page.get_by_text("After Table 1")).to_be_visible()
    before = page.get_by_alt_text("TD-neuron: Moved by +1.5").get_attribute("src")
    page.get_by_role("slider", name="How far").press("ArrowRight")
    assert page.get_by_alt_text("TD-neuron: Moved by +1.75").get_attribute("src") != before
    with page.expect_download() as download:
        page.locator(".st-key-downloads-figure-2").get_by_role("button", name="PDF").click()
    assert download.value.path().read_bytes().startswith(b"%PDF")


def test_compare_draws_any_model_that_has_a_centre(app, page):
    app.open(page, "/compare?corpus=digits&first=Diabolo&second=Nearest+neighbour")
    expect(page.get_by_alt_text("0 · Diabolo: Tangent 8")).to_be_visible()
    expect(page.get_by_text("it has no centroid to draw")).to_be_visible()
    expect(page.get_by_text("Where they disagree")).to_be_visible()


def test_a_cell_opens_its_letters_and_thresholds_move(app, page):
    app.open(page, "/errors?corpus=digits&tangents=1&unlike=0")
    expect(page.get_by_alt_text(re.compile(r"True: \d: Residual"))).to_be_visible()
    page.locator(".st-key-chart-confusion .point").first.click(force=True)
    expect(page).to_have_url(re.compile("cell=0-0"))
    expect(page.get_by_alt_text("Winner: 0: Model's nearest")).to_be_visible()
    page.get_by_role("slider", name="Reject as ambiguous").press("End")
    expect(page.get_by_text("Ambiguous 50.0%, unlike any class 0.0%")).to_be_visible()


def test_an_empty_project_leads_on_to_a_run_whose_curves_move(app, page):
    Project.create(app.home / "projects" / "nothing yet.tdproject")
    app.open(page, "/train?corpus=nothing+yet")
    expect(page.get_by_role("link", name="Add or label letters")).to_be_visible()
    button(page, "Use the teaching alphabet").click()
    expect(page.locator(".js-plotly-plot")).to_be_visible()
    settle(page)
    button(page, "Start").click()
    curve = page.locator(".st-key-live .js-line").first
    expect(curve).to_be_attached()
    expect(curve).not_to_have_attribute("d", curve.get_attribute("d"))
    button(page, "Pause").click()
