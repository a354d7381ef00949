import re
from dataclasses import replace

from playwright.sync_api import expect

from tdcore.corpus.datasets import load_dataset
from tdcore.project.file import Project
from tdcore.project.importing import add_corpus
from tests.support.views import check_view


def test_the_alphabet_leads_and_can_be_printed(app, page):
    app.open(page, "/hands")
    expect(page.get_by_role("img", name="comparative alphabet")).to_be_in_viewport()
    with page.expect_download() as download:
        page.get_by_role("button", name="To print").click()
    assert download.value.path().read_bytes().startswith(b"%PDF")


def test_a_crop_in_the_alphabet_opens_on_its_folio_and_names_stay_text(app, page):
    two = load_dataset("teaching").take(range(0, 360, 3))
    name = '"><b>A</b>'
    table = two.table.assign(page="1r", x=5.0, y=5.0, width=20.0, height=20.0)
    table = table.replace({"hand": {"Scribe A": name}, "document": {"Simulated MS 01": name}})
    project = Project.create(app.home / "projects" / "placed.tdproject")
    add_corpus(project, replace(two, table=table))
    app.open(page, "/hands?corpus=placed")
    expect(page.locator(".plate").get_by_text(name)).to_be_visible()
    crop = page.locator(".plate").get_by_title(name).first
    with page.context.expect_page() as opened:
        crop.click()
    expect(opened.value.get_by_text(f"This letter was cut from 1r of {name}")).to_be_visible()


def test_chosen_hands_give_way_when_the_grouping_changes(app, page):
    app.open(page, "/hands?" + "&".join(f"groups=Scribe+{name}" for name in "ABCDEFG"))
    expect(page.get_by_text("The 7 hands take 2 sheets")).to_be_visible()
    page.get_by_role("combobox", name="Compare by").click()
    page.get_by_role("option", name="script").click()
    expect(page.get_by_placeholder("4 of 4 shown")).to_be_visible()
    expect(page.get_by_role("img", name="comparative alphabet")).to_be_in_viewport()


def test_two_scripts_are_ranked_letter_by_letter(app, page):
    app.open(page, "/hands?by=script&view=Two+compared&first=Caroline&second=Textualis")
    expect(page.get_by_role("img", name="two compared")).to_be_in_viewport()
    expect(page.get_by_text("with documents held out")).to_be_visible()
    page.get_by_text("The whole ranking").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    _, best, *others = download.value.path().read_text(encoding="utf-8-sig").splitlines()
    assert len(others) == 19
    assert int(best.split(",")[1]) > 90


def test_the_timeline_and_the_tree_are_a_click_away(app, page):
    app.open(page, "/hands?view=Timeline")
    expect(page.get_by_role("img", name="timeline")).to_be_in_viewport(ratio=1)
    page.get_by_text("Map and tree").click()
    expect(page.get_by_role("img", name="dendrogram")).to_be_in_viewport()
    expect(page.get_by_text("The tree has 15 of the 48")).to_be_visible()
    assert "view=Map" in page.url


def test_a_corpus_with_nothing_to_compare_says_so(app, page):
    app.open(page, "/hands?corpus=digits")
    expect(page.get_by_text("There is nothing to compare yet")).to_be_visible()


def test_two_compared_shows_real_letters_and_leads_on(app, page):
    app.open(page, "/hands?view=Two+compared&first=Scribe+B&second=Scribe+K")
    for books in ("0[456]", "3[123]"):
        crops = page.locator(".plate").get_by_title(re.compile(f"Simulated MS {books}"))
        expect(crops).to_have_count(18)
    page.get_by_role("link", name="Their whole alphabets").click()
    expect(page.get_by_role("img", name="comparative alphabet")).to_be_visible()
    expect(page.locator(".plate").get_by_text("Scribe")).to_have_text(["Scribe B", "Scribe K"])


def test_glosses_stay_out_until_their_layer_is_chosen(app, page):
    three = load_dataset("teaching").take(range(0, 540, 3))
    layers = three.table["hand"].map({"Scribe C": "gloss"}).fillna("main")
    project = Project.create(app.home / "projects" / "glossed.tdproject")
    add_corpus(project, replace(three, table=three.table.assign(layer=layers)))
    app.open(page, "/hands?corpus=glossed")
    hands = page.locator(".plate").get_by_text("Scribe")
    expect(hands).to_have_text(["Scribe A", "Scribe B"])
    page.get_by_role("combobox", name="Layers").click()
    page.get_by_role("option", name="glosses").click()
    expect(hands).to_have_text(["Scribe A", "Scribe B", "Scribe C"])


def test_the_library_opens_on_its_centuries_and_prints_them(app, page):
    app.open(page, "/hands?corpus=latin")
    expect(page.get_by_role("img", name="timeline")).to_be_in_viewport()
    assert page.locator(".plate").get_by_text("th century").count() >= 8
    with page.expect_download() as download:
        page.get_by_role("button", name="To print").click()
    assert download.value.path().read_bytes().startswith(b"%PDF")


def test_the_view_is_one_state(app, page, new_page):
    check_view(app, page, new_page, "/hands?view=Two+compared", moves=4)
