"""Train, Compare models, and Errors and rejects, on real digits."""

import math
import random
import re
from contextlib import closing

from playwright.sync_api import expect
from streamlit.proto.WidgetStates_pb2 import WidgetState

from tdcore import open_corpus
from tdcore.analysis.recogniser import Recogniser
from tdcore.project.file import Project
from tests.support.serving import settle
from tests.support.views import assert_no_error, check_back, check_link, check_view, shown
from tests.support.visitor import Visitor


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

    page.reload()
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
    save = page.get_by_test_id("stPopoverButton").filter(has_text="Save")
    page.get_by_role("slider", name="Step").press("PageDown")
    expect(button(page, "Add one tangent")).to_be_enabled()
    expect(save).to_be_disabled()
    settle(page)
    page.reload()
    page.get_by_role("slider", name="Step").press("End")
    expect(button(page, "Add one tangent")).to_be_disabled()
    settle(page)
    save.click()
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


def test_starting_over_leaves_another_browsers_run_alone(app, page, new_page):
    check_view(app, page, new_page, "/train?corpus=digits&step=20", moves=4)
    before, other = shown(page), app.open(new_page(), "/train?corpus=digits&step=20")
    button(other, "Start over").click()
    expect(other.get_by_text("Press Start.")).to_be_visible()
    page.reload()
    assert shown(page)["pictures"] == before["pictures"]


def test_compares_link_and_back_keep_the_letters_and_the_tangents(app, page, new_page):
    skip = ["Corpus", "One model", "The other"]
    check_view(app, page, new_page, "/compare?corpus=digits&tangents=2&drawn=3", 1, 4, skip)
    page.get_by_role("combobox", name="Letters shown").click()
    page.get_by_role("option", name="1", exact=True).click()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Remove 3").click()
    expect(page.get_by_alt_text("3 · TD-neuron: Centroid")).to_have_count(0)
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("slider", name="Tangents a class").press("ArrowLeft")
    expect(page.get_by_alt_text("1 · TD-neuron: Tangent 2")).to_have_count(0)
    page.keyboard.press("Escape")
    settle(page)
    check_link(app, page, new_page())
    check_back(page, page.get_by_role("link", name="Next: open the errors").click)
    assert "tangents=1" in page.url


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


def test_quick_arrow_keys_leave_sliders_that_agree_with_the_counts(app, page, new_page):
    app.open(page, "/errors?corpus=digits&tangents=1&cell=0-10&ambiguous=5")
    page.get_by_role("slider", name="Reject as ambiguous").focus()
    for _ in range(4):
        page.keyboard.press("ArrowRight")
        page.wait_for_timeout(300)
    settle(page, calm=0.6)
    assert_no_error(page)
    assert re.search(
        r"ambiguous=(15|20)&cell=0-10", page.url
    )  # "as fitted" may be one of the stops
    check_view(app, new_page(), new_page, page.url.removeprefix(app.url), 2, 5, ["Corpus", "Model"])


def test_the_letter_explained_is_on_the_sheet_and_only_a_click_changes_the_cell(app, page):
    def explained_is_shown():
        settle(page)
        row = int(re.search(r"row=(\d+)", page.url)[1])
        expect(page.locator('.tile[aria-pressed="true"]')).to_have_count(1)
        assert f"{row}" in page.locator('.tile[aria-pressed="true"]').get_attribute("title")
        return row

    app.open(page, "/errors?corpus=digits&tangents=1&cell=0-0")
    first = explained_is_shown()
    page.get_by_role("button", name="Page 3").click()
    expect(page.get_by_text("13 to 18 of")).to_be_visible()
    assert explained_is_shown() != first
    check_back(page, page.locator("button.tile").last.click)
    cells = page.locator(".st-key-chart-confusion .point")
    cells.nth(12).click(force=True)
    expect(page).to_have_url(re.compile("cell=1-1&page=1&"))
    explained_is_shown()

    cells.nth(1).click(force=True)
    expect(page.get_by_text("No test letter falls in this cell.")).to_be_visible()
    assert "cell=0-1" in page.url

    app.open(page, "/errors?corpus=digits&tangents=1&ambiguous=50&cell=8-10")
    for reason in ("ambiguous", "unlike"):
        page.get_by_role("slider", name=f"Reject as {reason}").press("Home")
    expect(page.get_by_text("Ambiguous 0.0%, unlike any class 0.0%")).to_be_visible()
    expect(page.get_by_role("combobox", name="Cell")).to_have_value("8 rejected: 0")


def test_a_letter_written_on_the_pad_is_read_and_a_scribble_is_rejected(app, page):
    def write(*points):
        box = pad.bounding_box()
        for number, (x, y) in enumerate(points):
            page.mouse.move(box["x"] + x, box["y"] + y)
            if number == 0:
                page.mouse.down()
        page.mouse.up()

    app.open(page, "/errors?corpus=digits&tangents=1")
    pad = page.get_by_role("img", name="Drawing pad")
    pad.scroll_into_view_if_needed()
    write(*((140 + 55 * math.cos(t / 3), 140 + 90 * math.sin(t / 3)) for t in range(20)))
    expect(page.get_by_text("Read as 0.")).to_be_visible()
    expect(page.get_by_alt_text("Closest: 0: Residual")).to_be_visible()
    check_back(page, button(page, "Clear").click)
    expect(pad.locator("path")).to_have_attribute("d", re.compile("^M"))
    button(page, "Clear").click()
    write((20, 40), (260, 40))
    write((20, 240), (260, 240))
    expect(page.get_by_text("Rejected as unlike any class")).to_be_visible()
    expect(page).to_have_url(re.compile(r"drawing=[\w-]{4}\.[\w-]{4}$"))


def test_on_a_phone_no_heading_overprints_another(app, page):
    page.set_viewport_size({"width": 390, "height": 800})
    app.open(page, "/compare?corpus=digits&first=Diabolo&second=Nearest+neighbour")
    cells = page.locator(".picture-rows > div")
    assert cells.count() > 20
    assert cells.evaluate_all("all => all.every(one => one.scrollWidth <= one.clientWidth + 1)")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_a_project_deleted_while_open_is_not_silently_replaced(app, page):
    path = app.home / "projects" / "doomed.tdproject"
    Project.create(path)
    app.open(page, "/covariance?corpus=doomed")
    path.unlink()
    page.get_by_role("link", name="Train", exact=True).click()
    expect(page.get_by_text("Corpus: there is no “doomed” here")).to_be_visible()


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
