from playwright.sync_api import expect

from tdcore.corpus.teaching.codex import NAME, codex_files
from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import write_page
from tdcore.imaging.decode import encode_png
from tdcore.project.collecting import add_pages
from tdcore.project.file import Project
from tests.support.library import serve_library
from tests.support.serving import settle
from tests.support.views import check_view


def test_the_example_is_divided_with_no_click_and_shows_its_evidence(app, page):
    app.open(page, "/codex")
    expect(page.get_by_role("heading", name="Three hands")).to_be_visible()
    expect(page.get_by_role("button", name="3v: no hand")).to_be_in_viewport()
    expect(page.get_by_role("img", name="Folio 2r, its lines tinted")).to_be_in_viewport()
    page.get_by_text("Boundaries").click()
    expect(page.get_by_role("img", name="letters that differ")).to_be_in_viewport()
    page.get_by_role("button", name="4v: Hand 3").click()
    expect(page.get_by_role("img", name="Folio 4v, its lines tinted")).to_be_visible()
    page.get_by_role("button", name="Show that").click()
    expect(page.get_by_text("the evidence supports three hands")).to_be_visible()


def test_corrections_are_saved_and_undone(app, page):
    app.open(page, "/codex")
    page.get_by_role("button", name="Copy this example").click()
    page.get_by_role("textbox", name="Name for Hand 2").fill("*Bede*")
    page.get_by_role("button", name="Name it").click()
    expect(page.get_by_role("button", name="2v: *Bede*")).to_be_visible()
    expect(page.get_by_role("button", name="Saved")).to_be_disabled()

    page.locator('polygon[data-line="10"]').click()
    page.get_by_role("button", name="Move the nearest boundary here").dblclick()
    expect(page.get_by_role("button", name="2r: Hand 1")).to_be_visible()
    settle(page)
    page.reload()
    expect(page.get_by_role("button", name="2r: Hand 1")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="2r: *Bede*")).to_be_visible()

    page.get_by_text("Ranges and report").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert "*Bede*,2r,7,3r,14,36" in download.value.path().read_text(encoding="utf-8-sig")


def test_a_book_s_own_shapes_are_kept_and_named(app, page):
    project = Project.create(app.home / "projects" / "Shapes.tdproject")
    files = codex_files()
    add_pages(project, {path: files[path] for path in (f"{NAME}/1r.jpg", f"{NAME}/3r.jpg")})
    app.open(page, "/codex?corpus=Shapes")
    page.get_by_text("Reader off").click()
    page.get_by_text("Alphabet", exact=True).click()
    page.get_by_role("button", name="Keep these shapes").dblclick()
    expect(page.get_by_role("button", name="Keep these shapes")).to_have_count(0)
    settle(page)
    page.get_by_role("textbox", name="Its name").fill("*minim*")
    page.get_by_role("button", name="Name it").click()
    settle(page)
    expect(page.get_by_role("textbox", name="Its name")).to_be_empty()
    letters = set(project.letters()["letter"])
    assert "*minim*" in letters
    assert all(letter.startswith("shape") for letter in letters - {"*minim*"})


def test_the_view_keeps_one_state(app, page, new_page):
    check_view(app, page, new_page, "/codex?corpus=teaching", skip=["Project", "Reader off"])


def test_a_link_becomes_a_divided_book_and_a_failed_one_says_why(app, page):
    pictures = [encode_png(write_page(documents()[30], folio=n).pixels) for n in range(2)]
    app.open(page, "/codex?corpus=teaching")
    with serve_library() as library:
        link = library.publish("MS 1/2", [("1r", pictures[0]), ("1v", pictures[1])], pictures[0])
        for address, words in ((f"{library.url}/none", "error 404"), (link, "2 pages ·")):
            if not page.get_by_role("textbox", name="IIIF link").is_visible():
                page.get_by_role("button", name="Add a book").click()
            page.get_by_role("textbox", name="IIIF link").fill(address)
            page.get_by_role("button", name="Open the book").click()
            expect(page.get_by_text(words)).to_be_visible()
            settle(page)
        page.keyboard.press("Escape")
        page.get_by_role("textbox", name="Into the project").last.fill("Bound")
        page.get_by_role("button", name="Find the hands of 2 pages").click()
        expect(page.get_by_role("heading", name="One hand")).to_be_visible()
    expect(page.get_by_role("combobox", name="Book")).to_have_value("MS 1/2")
    menu = page.locator(".st-key-menu").get_by_role("link", name="Date and attribute")
    expect(menu).to_have_attribute("href", "date?corpus=Bound")
