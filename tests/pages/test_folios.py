import io
import zipfile
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

from tdcore.corpus.io.reader import read_corpus
from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import alto_bytes, write_page
from tdcore.folios.claims import overlaps
from tdcore.folios.lines.writing import rescale
from tdcore.imaging.decode import encode_png
from tdcore.project.collecting import add_pages
from tdcore.project.file import Project
from tdcore.project.importing import add_corpus
from tdcore.project.letters import delete_letters
from tdcore.project.stored_pages import list_pages, load_page
from tests.support.library import serve_library
from tests.support.serving import settle
from tests.support.views import check_view

BOX = ["x", "y", "width", "height"]


@pytest.fixture(scope="module")
def written():
    return write_page(documents()[15], lines=16)


def project_of(app, name, pixels=None):
    path = app.home / "projects" / f"{name}.tdproject"
    if pixels is not None:
        add_pages(Project.create(path), {"1r.png": encode_png(pixels)}, document="Psalter")
    return Project(path)


def without_letters(project):
    with project.change("Clear the page") as db:
        delete_letters(db, project.letters()["file"].tolist())
    return project


def on_screen(page, x, y):
    canvas = page.locator("canvas[data-overview]")
    left, top, zoom = map(float, canvas.get_attribute("data-view").split(","))
    frame = canvas.bounding_box()
    return frame["x"] + (x - left) * zoom, frame["y"] + (y - top) * zoom


def drag(page, start, end):
    page.mouse.move(*on_screen(page, *start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, *end), steps=2)
    page.mouse.up()


def saved(page):
    expect(page.locator("canvas[data-overview]")).to_have_attribute("data-waiting", "0")
    settle(page)


def test_a_simulated_page_is_shown_cut_with_no_click(app, page):
    app.open(page, "/folios?corpus=teaching")
    expect(page.get_by_text("page was cut into letters")).to_contain_text("simulated")
    page.locator("canvas[data-overview]").press("PageDown")
    expect(page.locator("#folio-status")).to_contain_text(": accepted")
    expect(page.get_by_role("button", name="Delete")).to_be_hidden()


def test_an_uploaded_zip_is_cut_and_a_letter_opens_in_its_place(app, page, written):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as books:
        books.writestr("*Psalter* & co/1r.png", encode_png(written.pixels))
        books.writestr("*Psalter* & co/1r.xml", alto_bytes(written, "1r.png"))
        books.writestr("Hours/1r.png", encode_png(written.pixels[:300]))
        books.writestr("Hours/2r.png", b"broken")
    app.open(page, "/folios?corpus=teaching")
    upload = {"name": "books.zip", "mimeType": "application/zip", "buffer": archive.getvalue()}
    page.locator("input[type=file]").last.set_input_files(upload)
    expect(page.get_by_text("books.zip")).to_be_visible()  # the form now waits for the upload
    page.get_by_role("textbox", name="Project").fill("Zipped")
    page.get_by_role("button", name="Add these pages").click()
    expect(page.get_by_text("Left out of the last cutting: 1")).to_be_visible()

    letter = project_of(app, "Zipped").letters().iloc[-3]
    app.open(page, "/folios?" + urlencode({"corpus": "Zipped", "letter": letter["file"]}))
    expect(page.locator("#folio-status")).to_contain_text(f"{letter['letter']}: ")
    frame = page.locator("canvas").bounding_box()
    middle = on_screen(page, letter.x + letter.width / 2, letter.y + letter.height / 2)
    wanted = frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2
    np.testing.assert_allclose(middle, wanted, atol=2)
    expect(page.get_by_text("untouched")).to_be_visible()

    page.get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Redo: Add pages").click()
    expect(page.get_by_text("letters on this page are accepted")).to_be_visible()


def test_folios_are_chosen_from_a_link_before_they_are_fetched(app, page, new_page, written):
    images = [encode_png(written.pixels[: 300 + number]) for number in range(4)]
    folios = list(zip(["1r", "*1v*", "2r", "2v"], images, strict=True))
    app.open(page, "/folios?corpus=teaching")
    with serve_library() as library:
        link = library.publish("![](x) MS", folios, encode_png(written.pixels[::9, ::9]))
        library.replies["/viewer"] = b"<html>"
        for address in (f"{library.url}/viewer", link):
            page.get_by_role("textbox", name="IIIF link").fill(address)
            page.get_by_role("button", name="Open the book").click()
            if address != link:
                expect(page.get_by_text("not a IIIF manifest")).to_be_visible()
        expect(page.get_by_role("heading", name="(x) MS")).to_be_visible()
        page.get_by_role("button", name="*1v*").click()
        page.get_by_role("textbox", name="Project").fill("Linked")
        page.get_by_role("textbox", name="Folios").fill("2v")
        page.keyboard.press("Enter")
        add = page.get_by_role("button", name="Add 2 pages")
        expect(add).to_be_visible()
        assert not {"/1.jpg", "/3.jpg"} & set(library.asked)
        add.dblclick()
        expect(page.locator("canvas[data-overview]")).to_be_visible()
        expect(page.get_by_text("A simulated library")).to_be_visible()
    assert [path for path in library.asked if path[1].isdigit()] == ["/1.jpg", "/3.jpg"]
    assert list_pages(project_of(app, "Linked"))["folio"].tolist() == ["*1v*", "2v"]
    check_view(app, page, new_page, "/folios?corpus=Linked", moves=4)


def test_each_page_turned_to_shows_its_own_photograph(app, page, written):
    pages = {"1r.png": written.pixels, "1v.png": written.pixels[:400]}
    project = Project.create(app.home / "projects" / "Turned.tdproject")
    add_pages(project, {name: encode_png(each) for name, each in pages.items()}, document="Psalter")
    app.open(page, "/folios?corpus=Turned")
    for name in ("1v.png", "1r.png", "1v.png"):
        page.get_by_role("combobox", name="Page").click()
        page.get_by_role("option", name=name).click()
        height, width = pages[name].shape[:2]
        expect(page.locator("canvas")).to_have_attribute("data-overview", f"0,0,{width},{height}")
        settle(page)


def test_three_boxes_find_more(app, page, written):
    project = without_letters(project_of(app, "Boxed", written.pixels))
    true = [w.box for line in written.lines for w in line.letters if w.form == "e"]
    app.open(page, "/folios?corpus=Boxed")
    for number, (x, y, width, height) in enumerate(true[:3]):
        drag(page, (x - 2, y - 2), (x + width + 2, y + height + 2))
        page.keyboard.type("\n" if number else "e\n")  # the last letter is offered again
    drag(page, (20, 150), (50, 180))
    page.keyboard.press("Escape")
    saved(page)
    assert project.letters()["letter"].tolist() == ["e"] * 3

    page.get_by_role("radio", name="Find more").click()
    page.get_by_role("button", name="Find more").click()
    page.locator("ul.sheet button").nth(19).click()
    page.get_by_role("button", name="Accept 19, refuse 1").click()
    following = page.get_by_role("button", name="Accept 20, refuse 0")
    following.dispatch_event("click")  # the instant that the next sheet arrives
    expect(following).to_be_enabled()
    expect(page.get_by_text("22 of “e” accepted")).to_be_visible()
    letters = project.letters()
    assert len(letters) == 22
    assert (overlaps(letters[BOX], true).max(axis=1) > 0.5).sum() >= 20
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("3 of “e” accepted")).to_be_visible()


def test_a_large_page_is_boxed_by_keyboard_in_its_own_pixels(app, page, written):
    project = without_letters(project_of(app, "Keyed", rescale(written.pixels, 4)))
    app.open(page, "/folios?corpus=Keyed")
    canvas = page.locator("canvas[data-overview]")
    for key in ("+", "+", "+", "ArrowRight", "Enter"):
        canvas.press(key)
    page.keyboard.type("c\n")
    saved(page)
    expect(page.locator("canvas[data-detail]")).to_be_visible()
    first = project.letters().iloc[0]
    frame = canvas.bounding_box()
    middle = on_screen(page, first.x + first.width / 2, first.y + first.height / 2)
    assert first["letter"] == "c"
    assert middle[0] == pytest.approx(frame["x"] + frame["width"] / 2, abs=2)

    for key in ("ArrowRight", "Shift+ArrowDown", "Delete", "Control+z"):
        canvas.press(key)
    saved(page)
    moved = project.letters().iloc[0]
    assert np.sign(moved[BOX].to_numpy(int) - first[BOX].to_numpy(int)).tolist() == [1, 0, 0, 1]
    page.reload()
    canvas.press("PageDown")
    expect(page.locator("#folio-status")).to_have_text("c: accepted")


def test_pasted_text_is_paired_once_the_lines_are_mended(app, page, written):
    project = project_of(app, "Pasted", written.pixels)
    app.open(page, "/folios?corpus=Pasted&view=Lines+and+text")
    text = page.get_by_role("textbox", name="Transcription")
    text.fill("\n".join(line.text for line in written.lines[:6]))
    text.press("Control+Enter")
    expect(page.get_by_text("Lines on the photograph: 16. Lines of text: 6.")).to_be_visible()
    expect(page.get_by_role("button", name="Cut only the 6 paired lines")).to_be_visible()

    saved(page)
    page.get_by_role("button", name="Mark column").click()
    (left, top), bottom = written.lines[0].box[:2], written.lines[5].baseline[0][1]
    drag(page, (left - 20, top - 10), (written.pixels.shape[1] - 90, bottom + 15))
    expect(page.get_by_text("Lines on the photograph: 6. Lines of text: 6.")).to_be_visible()
    saved(page)
    page.mouse.click(*on_screen(page, *np.mean(written.lines[2].baseline, axis=0)))
    page.keyboard.press("Delete")
    expect(page.get_by_text("Lines on the photograph: 5. Lines of text: 6.")).to_be_visible()
    saved(page)
    drag(page, *written.lines[2].baseline)
    saved(page)
    page.get_by_role("button", name="Cut the letters").click()
    expect(page.get_by_text("letters on this page are accepted")).to_be_visible()
    lines = load_page(project, "Psalter/1r.png").lines
    assert [line.text for line in lines] == [line.text for line in written.lines[:6]]
    true = [w.box for line in written.lines[:6] for w in line.letters]
    assert (overlaps(project.letters()[BOX], true).diagonal() > 0.4).mean() > 0.9


def test_a_letter_imported_without_its_photograph_opens_on_one_that_is_given(app, page, written):
    table = b"file,letter,page,x,y,width,height\na.png,a,1r.png,110,130,40,40"
    files = {"a.png": encode_png(written.pixels[130:170, 110:150]), "letters.csv": table}
    add_corpus(Project.create(app.home / "projects" / "crops.tdproject"), read_corpus(files))
    app.open(page, "/folios?corpus=crops&letter=a.png")
    expect(page.get_by_text("This letter was cut from 1r.png")).to_be_visible()

    def give(pixels):
        file = {"name": "1r.png", "mimeType": "image/png", "buffer": encode_png(pixels)}
        page.locator("input[type=file]").set_input_files(file)

    give(written.pixels[:100, :100])
    expect(page.get_by_text("boxes fall outside this photograph")).to_be_visible()
    settle(page)

    def slowly(route):
        """The page runs again without the first file while the second is still on its way."""
        if route.request.method == "PUT":
            settle(page, calm=1)
        route.continue_()

    page.route("**/upload_file/**", slowly)
    give(written.pixels[:400])
    expect(page.locator("canvas[data-overview]")).to_be_visible()
