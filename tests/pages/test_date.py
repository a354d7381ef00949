import re

from playwright.sync_api import expect

from tests.support.serving import settle


def verdict(page):
    return page.get_by_role("heading", name=re.compile("^(About|No date|Matches|No match)"))


def test_a_date_and_its_reasons_appear_with_no_click(app, page):
    app.open(page, "/date")
    expect(verdict(page)).to_have_text(re.compile(r"About 1[12]\d\d \(80% interval \d+ to \d+\)"))
    expect(page.get_by_role("img", name="contributions")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("img", name="deciding strokes")).to_be_attached()
    expect(page.get_by_text("not its own evidence")).to_be_visible()
    expect(page.get_by_text("Always guessing the median")).to_be_attached()


def test_leaving_a_letter_out_changes_the_answer_and_survives_a_reload(app, page):
    app.open(page, "/date")
    before = verdict(page).inner_text()
    page.get_by_role("combobox", name="Leave letters out").click()
    page.keyboard.type("g")
    page.get_by_role("option", name="g", exact=True).click()
    page.keyboard.press("Escape")
    expect(verdict(page)).not_to_have_text(before)
    settle(page)
    after = verdict(page).inner_text()
    page.reload()
    expect(verdict(page)).to_have_text(after)


def test_the_hand_is_named_and_the_report_prints(app, page, tmp_path):
    app.open(page, "/date?question=By+whom%3F&check=true&record=true")
    expect(verdict(page)).to_have_text("Matches Scribe F")
    expect(page.get_by_text("The nearest examples, Scribe F")).to_be_attached()
    expect(page.get_by_role("img", name="controls")).to_be_attached()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    download.value.save_as(tmp_path / "report.html")
    page.set_content((tmp_path / "report.html").read_text(encoding="utf-8"))
    expect(page.locator(".verdict")).to_have_text([re.compile("About"), "Matches Scribe F"])
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    assert 3 <= len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) <= 5


def test_a_medieval_book_is_not_dated_from_papyri(app, page, data_folder):
    app.open(page, "/date?corpus=hell-char&query=med-char")
    expect(verdict(page)).to_have_text("No date: outside the reference's range")
    expect(page.get_by_text("Add dated documents in its kind of script")).to_be_visible()
    expect(page.get_by_text("With whole regions held out")).to_be_attached()


def test_a_corpus_with_no_hands_or_dates_gets_a_message(app, page):
    app.open(page, "/date?corpus=digits")
    expect(page.get_by_text("Give its table a hand or a document column")).to_be_visible()
