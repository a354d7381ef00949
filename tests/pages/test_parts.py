import random
import re
import sys
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from tdcore.launch import CLASSROOM_MINUTES
from tdcore.paths import app_folder
from tests.support.serving import serve, settle
from tests.support.views import check_back, check_view, shown
from tests.support.visitor import Visitor


@pytest.fixture(scope="module")
def running_app(browser, tmp_path_factory):
    """The app of shared parts, as a classroom, so that each browser is another visitor."""
    script = str(Path(__file__).with_name("parts_app.py"))
    with serve(
        tmp_path_factory.mktemp("parts"),
        command=[
            sys.executable,
            "-m",
            "streamlit",
            "run",
            script,
            "--server.headless=1",
            "--server.port",
        ],
        environment={CLASSROOM_MINUTES: "60"},
        folder=app_folder(),
    ) as server:
        yield server


def test_labels_stay_text_and_each_figure_downloads(app, page):
    app.open(page)
    shown = page.locator(".st-key-labels").inner_text().replace("\u2060", "").split("\n\n")
    assert shown[:10] == ["ꝛ", "ꝯ", "\uf1ac", "α", "אלף", "*a*", "$x$", "<b>", "![](x)", "=1+1"]
    assert shown[10:13] == [":red[a]", ":smile:", ":material/home:"]
    assert shown[13:] == ["a -> b", "www.a.test", "a@b.test", "1. a"]
    assert page.locator(".st-key-labels :is(a, img)").count() == 0
    assert page.locator(".xtick").all_text_contents() == shown[:10]
    assert page.evaluate("[...document.fonts].find((f) => f.family == 'Cardo').status") == "loaded"

    def download(name, place=page):
        with page.expect_download() as started:
            place.get_by_role("button", name=name).click()
        return started.value.path()

    assert "font-family:Cardo;src:url(data:" in download("bars as SVG").read_text("utf-8")
    with Image.open(download("bars as PNG")) as png:
        assert (png.height, png.convert("L").getextrema()[1]) == (660, 255)
        assert png.convert("L").getextrema()[0] < 100
    for name in ("bars", "printed-bars"):
        pdf = download("PDF", page.locator(f".st-key-downloads-{name}"))
        assert pdf.read_bytes().startswith(b"%PDF")
    assert "ꝛ" in download(re.compile("^CSV$")).read_text("utf-8-sig")


def test_a_sheet_works_by_keyboard_and_keeps_its_choice_across_pages(app, page):
    app.open(page, "/letters")
    page.locator("button.tile").first.focus()
    for key in ("ArrowRight", "Space", "ArrowRight", "ArrowRight", "Shift+Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("Rows [101, 102, 103]")).to_be_visible()
    page.get_by_role("button", name="Next page").click()
    expect(page.get_by_text("49 to 96 of 100")).to_be_visible()
    settle(page)
    page.locator("button.tile").first.click()
    expect(page.get_by_text("Rows [101, 102, 103, 148]")).to_be_visible()
    page.get_by_role("button", name="Choose none").click()
    expect(page.get_by_text("Rows []")).to_be_visible()


def test_the_corpus_follows_the_user_and_a_link_opens_it_elsewhere(app, page, new_page):
    app.open(page, "/letters")
    page.get_by_role("combobox").click()
    page.get_by_role("option", name="simulated").first.click()
    page.wait_for_url("**corpus=teaching")
    for name in ("mistake", "letters"):
        page.get_by_role("link", name=name).click()
        settle(page)
    assert page.url.endswith("/letters?corpus=teaching")
    page.go_back()
    assert "/mistake" in page.url
    page.go_forward()
    settle(page)
    other = app.open(new_page(), page.url.removeprefix(app.url))
    first, second = (one.locator(".tile img").first.get_attribute("src") for one in (page, other))
    assert first == second


def test_a_job_survives_a_reload_and_is_private(app, page, new_page):
    kept = set(app.home.glob("cache/results/*"))
    page.goto(f"{app.url}/slow?name=private")
    expect(page.get_by_text("Slow work: counting")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Slow work: counting")).to_be_visible()
    (app.home / "private").touch()
    expect(page.get_by_text("private was started 1 times")).to_be_visible()
    assert set(app.home.glob("cache/results/*")) == kept
    other = app.open(new_page(), "/slow?name=private")
    expect(other.get_by_text("private was started 2 times")).to_be_visible()


def test_shared_work_is_done_once_and_one_visitor_cannot_cancel_anothers(app, page, new_page):
    other = new_page()
    for visitor in (page, other):
        visitor.goto(f"{app.url}/slow?name=shared&shared=1")
        expect(visitor.get_by_role("button", name="Cancel")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Slow work: cancelled.")).to_be_visible()
    (app.home / "shared").touch()
    expect(other.get_by_text("shared was started 1 times")).to_be_visible()


def test_cancelled_work_stops_and_can_be_started_again(app, page):
    page.goto(f"{app.url}/slow?name=again")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Slow work: cancelled.")).to_be_visible()
    (app.home / "again").touch()
    page.get_by_role("button", name="Start again").click()
    expect(page.get_by_text("again was started 2 times")).to_be_visible()


def test_a_late_poll_does_not_draw_over_the_cancelled_notice(app):
    with closing(Visitor(app.url)) as visitor:
        visitor.page, visitor._query = "slow", "name=late"
        visitor._run(None, "")
        _, _, fragment = visitor._find("Cancel")
        visitor.use("Cancel", random.Random(0))
        visitor._run(None, fragment, automatic=True)
        assert "cancelled." in visitor.seen()
        assert "Cancel" not in visitor.seen()


def test_a_draft_is_drawn_while_the_work_goes_on_and_the_result_is_kept(app, page):
    page.goto(f"{app.url}/slow?name=kept&shared=1")
    expect(page.get_by_text("A draft of kept")).to_be_visible()
    before = set(app.home.glob("cache/results/*"))
    (app.home / "kept").touch()
    expect(page.get_by_text("kept was started 1 times")).to_be_visible()
    assert len(set(app.home.glob("cache/results/*")) - before) == 1


def test_a_mistake_is_one_message(app, page):
    app.open(page, "/mistake")
    assert page.get_by_test_id("stMain").inner_text().strip() == "The label *a* is wrong."


def test_a_view_survives_a_burst_a_copied_link_and_back(app, page, new_page):
    check_view(app, page, new_page, "/controls", moves=12)


def test_a_change_resets_what_depends_on_it_and_back_undoes_it(app, page):
    app.open(page, "/controls?size=8+x+8&letter=c&without=a&without=b&share=0.5&bold=true")
    state = "size=8, script='Latin', letter='c', without=('a', 'b'), share=0.5, count=3, bold=True"
    assert f"Controls({state})" in shown(page)["text"]
    check_back(page, page.get_by_role("button", name="Count one").click)
    page.get_by_text("Greek").click()
    expect(page.get_by_text("script='Greek', letter='β', without=(), share=0.5")).to_be_visible()
    assert page.get_by_role("alert").count() == 0


def test_a_link_that_names_something_unknown_says_so(app, page):
    app.open(page, "/controls?letter=*z*&count=99&without=a&without=q&bold=perhaps")
    assert page.get_by_role("alert").all_inner_texts() == [
        "Count: there is no “99” here. This shows “3” instead.",
        "Letter: there is no “*z*” here. This shows “b: 3” instead.",
        "Without: there is no “q” here. This shows “a” instead.",
        "Bold: there is no “perhaps” here. This shows “false” instead.",
    ]
    page.get_by_text("Bold", exact=True).click()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_an_error_in_a_panel_or_a_callback_leaves_the_menu_and_the_page(app, page):
    app.open(page, "/controls?count=12")
    page.get_by_role("button", name="Fail").click()
    expect(page.get_by_role("alert")).to_have_text(["That cannot be done.", "Twelve is too many."])
    expect(page.get_by_text("count=12")).to_be_visible()
    expect(page.get_by_role("link", name="figures")).to_be_visible()
