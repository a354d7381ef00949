"""From a photograph dropped on Start to a report and a project."""

import re

import numpy as np
from playwright.sync_api import expect

from tdcore.corpus.datasets.leaf import leaf_file
from tdcore.imaging.decode import encode_png
from tdcore.project.file import Project
from tests.support.serving import settle
from tests.support.views import assert_no_error, check_back, check_link


def drop(page, **files):
    given = [{"name": f"{n}.png", "mimeType": "image/png", "buffer": b} for n, b in files.items()]
    page.locator("input[type=file]").set_input_files(given)


def test_a_photograph_is_dated_reported_and_kept(app, page, new_page, data_folder):
    app.open(page)
    drop(page, leaf=(data_folder / leaf_file().path).read_bytes())
    headline = page.get_by_role("heading", name=re.compile(r"leaf: about 1[234]\d\d"))
    expect(headline).to_be_in_viewport()
    for picture in ("photograph with its letters", "alphabet", "nearest manuscripts", "strokes"):
        expect(page.get_by_alt_text(picture)).to_be_visible()
    expect(page.get_by_text("not its own evidence")).to_be_visible()
    assert_no_error(page)
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download the report").click()
    assert headline.inner_text().replace("\u2060", "") in saved.value.path().read_text("utf-8")

    check_link(app, page, new_page())
    check_back(page, page.get_by_role("button", name="Another photograph").click)

    page.get_by_role("button", name="Keep in a project").click()
    page.get_by_role("textbox", name="Project").fill("Kept")
    page.get_by_role("textbox", name="Shelfmark").fill("MS *758*")
    page.get_by_role("button", name="Keep", exact=True).dblclick()
    expect(page.get_by_text("The program read them")).to_be_visible()
    letters = Project(app.home / "projects" / "Kept.tdproject").letters()
    assert set(letters["document"]) == {"MS *758*"}
    assert set(letters["labelled_by"]) == {"model"}


def test_a_blank_leaf_a_damaged_file_and_a_stale_link_each_say_so(app, page):
    app.open(page, "/identify?leaf=gone")
    expect(page.get_by_text("no longer here")).to_be_visible()
    drop(page, blank=encode_png(np.full((900, 600), 220, np.uint8)), damaged=b"not a picture")
    expect(page.get_by_role("heading", name="blank: no date")).to_be_visible()
    page.get_by_role("combobox", name="Document").click()
    page.get_by_role("option", name="damaged").click()
    expect(page.get_by_text("not an image")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Another photograph").click()
    expect(page.get_by_alt_text("letters through the centuries")).to_be_visible()
