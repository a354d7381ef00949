import re
from dataclasses import replace

import numpy as np
from playwright.sync_api import expect

from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.datasets.library import latin_library
from tdcore.corpus.datasets.library_pages import is_downloaded
from tdcore.project.file import Project
from tdcore.project.importing import add_corpus
from tests.support.serving import settle
from tests.support.views import check_view


def verdict(page):
    return page.get_by_role("heading", name=re.compile("; judged"))


def said(page):
    settle(page)
    return verdict(page).inner_text().replace("\u2060", "")


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.keyboard.type(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def add_project(app, name, books, **columns):
    teaching = load_dataset("teaching")
    corpus = teaching.take(np.isin(np.arange(len(teaching)) // 60 + 1, books))
    project = Project.create(app.home / "projects" / f"{name}.tdproject")
    add_corpus(project, replace(corpus, table=corpus.table.assign(**columns), simulated=False))


def report(page, tmp_path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    download.value.save_as(tmp_path / "report.html")
    page.set_content((tmp_path / "report.html").read_text(encoding="utf-8"))


def test_a_date_appears_with_no_click_and_follows_the_letters_left_out(app, page):
    app.open(page, "/date")
    before = said(page)
    assert re.fullmatch(r"Simulated MS 17: about 1[12]\d\d \(80% interval \d+ to \d+\); .*", before)
    expect(page.get_by_role("img", name="contributions")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("img", name="deciding strokes")).to_be_attached()
    expect(page.get_by_text("not its own evidence")).to_be_visible()
    expect(page.get_by_text("Always guessing the median")).to_be_attached()
    page.get_by_role("combobox", name="Leave letters out").click()
    page.keyboard.type("g")
    page.get_by_role("option", name="g", exact=True).click()
    page.keyboard.press("Escape")
    expect(verdict(page)).not_to_have_text(before)
    after = said(page)
    page.reload()
    expect(verdict(page)).to_have_text(after)


def test_the_hand_is_named_and_the_report_is_the_answer_on_screen(app, page, tmp_path):
    app.open(page, "/date?question=By+whom%3F&check=true&record=true")
    assert said(page) == "Simulated MS 17: matches Scribe F; judged among 16 hands"
    expect(page.get_by_text(re.compile("Of the 3 crops.*examples, Scribe F"))).to_be_attached()
    expect(page.get_by_role("img", name="controls")).to_be_attached()
    page.get_by_text("Ask with 10 letters only").click()
    expect(page.get_by_text("They count as evidence")).to_be_attached()
    on_screen = said(page)
    report(page, tmp_path)
    expect(page.locator(".verdict")).to_have_text([on_screen])
    expect(page.get_by_text("teaching: 10 crops")).to_be_attached()
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    assert 2 <= len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) <= 3


def test_a_new_query_is_not_its_own_reference_and_stays_when_the_reference_changes(app, page):
    add_project(app, "my leaf", [30], document="the leaf", hand="", date="")
    app.open(page, "/date?corpus=my+leaf")
    expect(page.get_by_role("combobox", name="Reference")).to_have_value("The Latin library")
    choose(page, "Reference", "Teaching")
    assert said(page).startswith("the leaf: about 1")
    assert "reference=teaching" in page.url


def test_an_unknown_document_in_a_link_is_said(app, page):
    app.open(page, "/date?document=MS+99")
    expect(page.get_by_text("there is no “MS 99” here")).to_be_visible()


def test_a_page_of_the_reference_is_offered_its_books_other_pages(app, page):
    pages = {"document": lambda table: table["hand"], "page": np.repeat([*"123" * 4], 60)}
    add_project(app, "shelf", [1, 2, 3, 13, 14, 15, 28, 29, 30, 40, 41, 42], **pages)
    app.open(page, "/date?corpus=shelf&document=Scribe+J&page=2&question=By+whom%3F")
    assert "it is already in the reference" in said(page)
    page.get_by_text("Test it against that book's other pages", exact=True).click()
    expect(verdict(page)).to_contain_text("matches Scribe J")


def test_a_mistyped_date_is_set_aside_until_it_is_confirmed(app, page):
    def slip(column, typed):
        return lambda table: table[column].mask(table["document"] == "Simulated MS 13", typed)

    years = {column: slip(column, 115.0) for column in ("date_from", "date_to")}
    add_project(app, "slip", range(1, 49, 4), date=slip("date", "115"), **years)
    app.open(page, "/date?corpus=slip&document=Simulated+MS+25&library=false")
    expect(page.get_by_text("Simulated MS 13, dated AD 115, was set aside")).to_be_visible()
    assert "within AD 115" not in said(page)
    page.get_by_role("button", name="Its date is right").click()
    expect(verdict(page)).to_contain_text("within AD 115")


def test_a_library_page_is_shown_if_it_is_here_and_fetched_only_on_request(app, page, data_folder):
    names = latin_library().manuscripts["document"].tolist()
    here, away = (next(n for n in names if is_downloaded(n) == kept) for kept in (True, False))
    app.open(page, f"/date?corpus=latin&manuscript={away}")
    expect(page.get_by_role("button", name="Download the page")).to_be_attached()
    app.open(page, f"/date?corpus=latin&manuscript={here}")
    expect(page.get_by_role("img", name="with those letters boxed")).to_be_attached()


def test_a_medieval_book_is_not_dated_from_papyri_and_greek_is_offered(app, page, data_folder):
    app.open(page, "/date?corpus=hell-char&query=med-char")
    assert "no date, outside the reference's range; judged within 310 to 3 BC" in said(page)
    expect(page.get_by_text("Date it against “greek”")).to_be_visible()
    expect(page.get_by_text("With whole regions held out")).to_be_attached()
    page.goto(f"{app.url}/date?corpus=med-char")
    page.wait_for_url(re.compile("reference=greek"))


def test_a_corpus_with_no_hands_or_dates_gets_a_message(app, page):
    app.open(page, "/date?corpus=digits")
    expect(page.get_by_text("Give its table a hand or a document column")).to_be_visible()


def test_the_view_is_one_state(app, page, new_page):
    check_view(app, page, new_page, "/date", moves=4, skip=("Query", "Reference"))
