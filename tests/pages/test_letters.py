import io
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from pages.parts.letters import importing
from pages.parts.letters.editing import PER_PAGE
from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.io.files import list_files
from tdcore.corpus.io.reader import read_corpus
from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import alto_bytes, write_page
from tdcore.errors import InputError
from tdcore.imaging.decode import encode_png
from tdcore.limits import MAX_VISITOR_LETTERS
from tdcore.project.collecting import add_pages
from tdcore.project.corrections import exclude
from tdcore.project.file import Project
from tdcore.project.importing import add_corpus
from tests.support.serving import settle
from tests.support.views import assert_no_error, check_view

HOSTILE = "![](http://127.0.0.1:1/x)<b>*a*"


@pytest.fixture(scope="module")
def crops():
    """Twelve simulated crops each of a, o and m, as files."""
    teaching = load_dataset("teaching")
    return {
        letter: [
            encode_png(teaching.crop(row)) for row in np.flatnonzero(teaching.labels == letter)[:12]
        ]
        for letter in "aom"
    }


def project_of(app, name, files):
    project = Project.create(app.home / "projects" / f"{name}.tdproject")
    add_corpus(project, read_corpus(files))
    return project


def press(page, name, until=None):
    page.get_by_role("button", name=name).first.click()
    if until:
        expect(page.get_by_text(until)).to_be_visible()
    settle(page)


def view(page, name):
    page.get_by_role("radio", name=name).click()
    settle(page)


def choose(page, *places):
    settle(page)
    for place in places:
        page.locator("button.tile").nth(place).click()
    settle(page)


def test_a_data_set_shows_with_no_click_and_a_link_opens_the_same_sheet(app, page, new_page):
    teaching = load_dataset("teaching")
    app.open(page, "/letters")
    expect(page.locator(".tile")).to_have_count(len(set(teaching.labels)))
    expect(page.locator(".tile").first).to_be_in_viewport()
    page.locator(".tile").first.focus()
    page.keyboard.press("Enter")
    expect(page.get_by_text("A data set cannot be changed")).to_be_visible()
    page.get_by_role("button", name="Next page").click()
    second = f"{PER_PAGE + 1} to {2 * PER_PAGE} of {sum(teaching.labels == min(teaching.labels))}"
    expect(page.get_by_text(second)).to_be_visible()
    settle(page)
    other = app.open(new_page(), page.url.removeprefix(app.url))
    expect(other.get_by_text(second)).to_be_visible()


def test_import_with_a_preview_then_correct_undo_and_reload(app, page, crops):
    table, stream = "Image;Reading;Shelfmark;Year\n", io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for letter, label in (("a", "a"), ("o", HOSTILE)):
            for number, data in enumerate(crops[letter][:4]):
                archive.writestr(f"mine/{letter}{number}.png", data)
                table += f"{letter}{number}.png;{label};0012;AH 600\n"
        archive.writestr("mine/torn.png", crops["m"][0][:80])
        archive.writestr("mine/list.csv", table + "torn.png;m;0012;1200\n")
    app.open(page, "/letters?view=Add+letters")
    upload = {"name": "brought.zip", "mimeType": "application/zip", "buffer": stream.getvalue()}
    page.locator("input[type=file]").first.set_input_files(upload)
    expect(page.get_by_text("8 letters read, with 0 labels")).to_be_visible()
    expect(page.get_by_text("“AH 600” (list.csv row 2, a0.png) was not understood")).to_be_visible()
    expect(page.get_by_text("The image is truncated or damaged.")).to_be_attached()
    page.locator('[class*="st-key-letters-column"]').get_by_role("combobox").nth(1).click()
    page.get_by_role("option", name="Reading").click()
    expect(page.get_by_text("8 letters read, with 2 labels")).to_be_visible()
    path = app.home / "projects" / "brought.tdproject"
    settle(page)
    page.get_by_label("Into the project").fill("brought")
    assert not path.exists()
    press(page, "Save 8 letters")
    expect(page.get_by_text("Added 8 letters.")).to_be_visible()
    expect(page.locator(".tile").first).to_contain_text(HOSTILE)
    project = Project(path)

    choose(page, 1)
    choose(page, 0, 2)
    page.get_by_placeholder("New label").fill("ꝛ")
    page.keyboard.press("Enter")
    expect(page.locator(".tile")).to_have_count(2)
    assert project.letters()["letter"].tolist()[:4] == ["ꝛ", "a", "ꝛ", "a"]
    choose(page, 0)
    press(page, "Exclude", until="1 accepted, 0 doubtful, 1 excluded")
    page.reload()
    expect(page.get_by_text("1 accepted, 0 doubtful, 1 excluded")).to_be_visible()
    press(page, "Undo")
    expect(page.locator(".tile")).to_have_count(2)

    view(page, "Documents")
    page.get_by_role("textbox", name="Hand").fill("Hugo")
    page.get_by_role("textbox", name="Date").fill("s. xii 2/4")
    press(page, "Save")
    expect(page.get_by_text("The date is read as 1126 to 1150.")).to_be_visible()
    assert set(project.letters()["hand"]) == {"Hugo"}

    view(page, "Project file")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the project").click()
    saved = download.value.path().read_bytes()
    upload = {"name": "moved.tdproject", "mimeType": "application/octet-stream", "buffer": saved}
    page.locator("input[type=file]").set_input_files(upload)
    page.get_by_label("Open it as").press("Enter")
    expect(page.get_by_text("Opened moved.")).to_be_visible()
    assert Project(path.with_stem("moved")).corpus().digest == project.corpus().digest

    view(page, "Project file")
    press(page, "Forget the history")
    press(page, "Forget it for good", until="The history is forgotten.")
    assert Project(path.with_stem("moved")).history() == []


def test_a_table_in_a_greek_code_page_is_read_once_that_is_chosen(app, page, crops):
    files = {"1.png": crops["a"][0], "list.csv": "file;letter\n1.png;α\n".encode("cp1253")}
    app.open(page, "/letters?view=Add+letters")
    page.locator("input[type=file]").first.set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    )
    expect(page.get_by_text("does not say which alphabet")).to_be_visible()
    settle(page)
    page.get_by_role("combobox", name="Read it as").click()
    page.get_by_role("option", name="Greek").click()
    expect(page.locator(".tile").first).to_contain_text("α")


def test_review_mends_a_wrong_label_and_a_model_labels_new_crops(app, page, crops):
    files = {f"{letter}/{n}.png": crops[letter][n] for letter in crops for n in range(10)}
    files |= {
        "a/stray.png": crops["m"][10],
        "new-1.png": crops["a"][11],
        "new-2.png": crops["o"][11],
    }
    project = project_of(app, "reviewed", files)
    app.open(page, "/letters?corpus=reviewed&view=Review")
    expect(page.locator(".tile").first).to_contain_text("reads as m")
    choose(page, 0)
    press(page, "Relabel as read", until="Saved.")
    assert project.letters().set_index("file").loc["a/stray.png", "letter"] == "m"

    view(page, "Label by model")
    press(page, "Train a model")
    press(page, "Train and store", until="is stored in the project")
    press(page, "Label 2 crops", until="2 crops were labelled")
    new = project.letters().set_index("file").loc[["new-1.png", "new-2.png"]]
    assert new[["letter", "labelled_by"]].to_numpy().tolist() == [["a", "model"], ["o", "model"]]
    expect(page.get_by_text("Trained on the 31 letters as they are now.")).to_be_visible()
    with project.change("Edit in another tab") as db:
        db.execute("UPDATE letters SET letter = 'o' WHERE file = 'a/0.png'")
    page.reload()
    expect(page.get_by_text("The letters have changed since")).to_be_visible()


def test_a_proposed_split_is_refused_or_named(app, page, crops):
    files = {f"s/{letter}{n}.png": data for letter in "om" for n, data in enumerate(crops[letter])}
    project = project_of(app, "allographs", files | {"a/1.png": crops["a"][0]})
    app.open(page, "/letters?corpus=allographs&view=Allographs")
    expect(page.get_by_text("Two forms are proposed for s.")).to_be_visible()
    press(page, "Keep as one form")
    expect(page.get_by_text("No label clearly holds two forms.")).to_be_visible()
    page.reload()  # clears the last "Saved."
    page.get_by_label("Name of the right form").fill("ſ")
    press(page, "Split", until="Saved.")
    forms = project.letters().groupby("letter")["file"].agg(lambda names: {n[2] for n in names})
    assert sorted(map(sorted, forms[["s", "ſ"]])) == [["m"], ["o"]]


def test_a_sheet_opens_on_its_accepted_letters_and_the_view_is_steady(app, page, new_page, crops):
    files = {f"{letter}/{n}.png": crops[letter][n] for letter in "ao" for n in range(4)}
    project = project_of(app, "filtered", files)
    exclude(project, ["a/0.png"])
    app.open(page, "/letters?corpus=filtered&sheet=a&status=excluded")
    expect(page.locator(".tile")).to_have_count(1)
    page.get_by_role("combobox", name="Sheet", exact=True).click()
    page.get_by_role("option", name="o", exact=True).click()
    expect(page.locator(".tile")).to_have_count(4)
    choose(page, 0)
    press(page, "Exclude", until="3 accepted, 0 doubtful, 1 excluded")
    expect(page.locator(".tile")).to_have_count(3)
    check_view(app, page, new_page, "/letters?corpus=filtered&sheet=a", skip=["Corpus", "Review"])

    app.open(page, "/letters?corpus=filtered&view=Documents&document=MS+404")
    expect(page.get_by_text("there is no “MS 404” here")).to_be_visible()
    project.path.unlink()
    view(page, "Sheets")
    expect(page.get_by_text("there is no “filtered” here")).to_be_visible()


def test_documents_are_renamed_split_and_merged_and_a_table_corrects_them(app, page):
    project = Project.create(app.home / "projects" / "edited.tdproject")
    pages = {}
    for number, name in enumerate(("2r", "10r")):
        written = write_page(documents()[15], folio=number, lines=2)
        pages |= {
            f"{name}.png": encode_png(written.pixels),
            f"{name}.xml": alto_bytes(written, f"{name}.png"),
        }
    add_pages(project, pages)
    app.open(page, "/letters?corpus=edited&view=Documents")
    page.get_by_role("textbox", name="Name").fill(HOSTILE)
    press(page, "Save", until="Saved.")
    expect(page.get_by_role("combobox", name="Document")).to_have_value(HOSTILE)
    press(page, "Hands by page")
    page.get_by_label("Hand of the range").fill("Otto")
    page.get_by_label("From line").fill("2")
    press(page, "Add the range")
    assert project.letters().query("hand != 'Otto'")[
        ["page", "line"]
    ].drop_duplicates().to_numpy().tolist() == [["2r.png", 1]]
    press(page, "Split, or move pages")
    page.get_by_label("To the document").fill("Flyleaf")
    press(page, "Move the pages")
    expect(page.get_by_role("textbox", name="Name")).to_have_value("Flyleaf")
    assert set(project.letters(documents=["Flyleaf"])["page"]) == {"10r.png"}
    press(page, "Merge")
    press(page, "Merge the two")
    assert set(project.letters()["document"]) == {HOSTILE}

    view(page, "Project file")
    for name, start in (
        ("Annotations for IIIF", b"{"),
        ("Hands as TEI", b"<"),
        ("Pages as ALTO", b"PK"),
    ):
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        assert download.value.path().read_bytes().startswith(start)

    view(page, "Add letters")
    file, letter = project.letters().loc[0, ["file", "letter"]]
    table = {
        "name": "fixed.csv",
        "mimeType": "text/csv",
        "buffer": f"file,letter\n{file},ꝛ".encode(),
    }
    page.locator("input[type=file]").first.set_input_files(table)
    expect(page.get_by_text("The table differs from the project")).to_be_visible()
    settle(page)
    assert project.letters()["letter"][0] == letter
    press(page, "Apply the differences", until="Saved.")
    assert project.letters()["letter"][0] == "ꝛ"


def test_a_large_project_is_shown_in_parts_and_its_glosses_apart(app, page, crops):
    project = project_of(
        app, "large", {"Hours/a/1.png": crops["a"][0], "Psalter/o/1.png": crops["o"][0]}
    )
    with project.change("Multiply") as db:
        db.execute(
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50000) "
            "INSERT INTO letters (file, letter, document, picture, crop, layer) "
            "SELECT i, letter, document, picture, crop, iif(i <= 7, 'gloss', 'main') "
            "FROM n, letters WHERE letter = 'o'"
        )
    app.open(page, "/letters?corpus=large")
    expect(page.get_by_role("combobox", name="Part")).to_have_value("A sample of the whole project")
    expect(page.locator(".tile")).to_have_count(2)
    page.get_by_role("radio", name="gloss").click()
    expect(page.locator(".tile")).to_have_count(1)
    page.get_by_role("combobox", name="Part").click()
    page.get_by_role("option", name="Hours").click()
    expect(page.get_by_text("1 letters. Each crop")).to_be_visible()
    expect(page.locator(".tile")).to_contain_text("a")
    assert_no_error(page)


def test_a_classroom_import_is_refused_past_its_limit_before_any_image_is_read():
    listing = list_files({f"a/{number}.png": b"" for number in range(MAX_VISITOR_LETTERS + 1)})
    with pytest.raises(InputError, match="a classroom takes 20,000"):
        importing._read(listing, {}, None, True, lambda *_: pytest.fail("It began to read"))
