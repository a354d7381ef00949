"""From the Latin photographs and their transcriptions to a printed alphabet and a dating report."""

import html
import re
import shutil
import time

from playwright.sync_api import expect

from tdcore.project.file import Project
from tests.support.serving import settle

UNDATED = "UBL758"
CUTTING = 400_000


def download(page, button):
    with page.expect_download() as waiting:
        page.get_by_role("button", name=button).click()
    return waiting.value.path().read_bytes()


def wait_until_saved(page, project, hand):
    """The grid shows an edit at once, and sends it only after a pause."""
    deadline = time.monotonic() + 120
    while hand not in set(project.letters()["hand"]):
        assert time.monotonic() < deadline, f"{hand} was never saved"
        page.wait_for_timeout(100)
    settle(page)


def test_from_photographs_to_an_alphabet_and_a_dating_report(app, page, data_folder, tmp_path):
    books = tmp_path / "My photographs"
    for book in (data_folder / "latin-pages" / "data").iterdir():
        (books / book.name).mkdir(parents=True)
        photograph = min(book.glob("*.jp*g"))
        for file in (photograph, photograph.with_suffix(".xml")):
            shutil.copyfile(file, books / book.name / file.name)
    registry = (data_folder / "latin-pages" / "data-registry.csv").read_text(encoding="utf-8")
    dated = [row.replace("data/", "") for row in registry.splitlines() if UNDATED not in row]
    (books / "manuscripts.csv").write_text("\n".join(dated), encoding="utf-8")

    app.open(page, "/")
    page.get_by_role("link", name="Start a project").click()
    page.locator("canvas[data-overview]").wait_for()
    settle(page)
    page.locator("input[webkitdirectory]").set_input_files(books)
    # Once a file is listed, the form waits for the uploads.
    expect(page.get_by_test_id("stFileChip").first).to_be_visible()
    page.get_by_role("textbox", name="Project").fill("Eight books")
    page.get_by_role("button", name="Add these pages").click()
    expect(page.get_by_text("letters on this page are accepted")).to_be_visible(timeout=CUTTING)
    project = Project(app.home / "projects" / "Eight books.tdproject")
    letters = project.letters()
    assert letters["document"].nunique() == 8
    assert set(letters.loc[letters["date"] == "", "document"]) == {UNDATED}

    page.get_by_role("radio", name="Hands and dates").click()
    for document, hand in zip(letters["document"].unique(), ("Anna", "Bertha"), strict=False):
        settle(page)
        page.get_by_role("combobox", name="Document").click()
        page.get_by_role("option", name=document).click()
        expect(page.get_by_role("textbox", name="Name")).to_have_value(document)
        page.get_by_role("textbox", name="Hand").fill(hand)
        page.keyboard.press("Enter")
        wait_until_saved(page, project, hand)
    settle(page)
    assert project.letters()["hand"].unique()[:2].tolist() == ["Anna", "Bertha"]

    page.get_by_role("link", name="Compare the hands").click()
    alphabet = download(page, "To print")
    assert alphabet.startswith(b"%PDF")
    assert len(alphabet) > 50_000

    page.get_by_role("link", name="Folios").click()
    expect(page.get_by_role("link", name="Compare the hands")).to_be_visible()
    settle(page)
    page.get_by_role("link", name="Date and attribute").last.click()
    expect(page.get_by_role("combobox", name="Document")).to_have_value(UNDATED)
    settle(page)
    report = download(page, "Download the report").decode()
    verdict = page.get_by_role("heading", level=3).first.inner_text().replace("\u2060", "")
    assert verdict in html.unescape(report)
    assert UNDATED in report
    assert re.search(r"<(img|svg)", report)
