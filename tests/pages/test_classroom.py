import json
import os
import time
import zipfile
from urllib.parse import quote

import numpy as np
import pytest
from playwright.sync_api import expect

from pages.parts.runtime import workspace
from tdcore.project.file import Project
from tdcore.project.letters import NewLetter, insert_letters
from tests.support.library import serve_library
from tests.support.serving import serve
from tests.support.visitor import Visitor

ON_LOOPBACK = ("--classroom", "--address", "127.0.0.1")


@pytest.fixture(scope="module")
def running_app(browser, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("classroom"), *ON_LOOPBACK) as server:
        yield server


def folder_of(app, page):
    cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
    return app.home / "cache" / "classroom" / workspace.of_visitor(cookies).id


def make_project(path, letter):
    crop = np.full((40, 40), 230, np.uint8)
    crop[8:32, 16:24] = 20
    with Project.create(path).change("Add a letter") as db:
        insert_letters(db, [NewLetter({"file": "1.png", "letter": letter}, crop)])


def test_no_link_opens_the_hosts_project_or_another_visitors(app, page, new_page):
    stranger = app.open(new_page())
    app.open(page)
    mine, hosts = folder_of(app, page) / "mine.tdproject", app.home / "projects" / "hosts.tdproject"
    make_project(mine, "my-secret")
    make_project(hosts, "hosts-secret")
    assert folder_of(app, stranger) != mine.parent

    app.open(page, "/letters?corpus=mine")
    expect(page.get_by_text("my-secret").first).to_be_attached()
    assert workspace.COOKIE not in page.evaluate("document.cookie")

    links = ["mine", f"../{mine.parent.name}/mine", "hosts", "../../../projects/hosts", hosts]
    for address in ("/letters?corpus={}", "/folios?corpus={}&letter=1.png"):
        for link in links:
            visit = Visitor(app.url)
            visit.open(address[1:].format(quote(str(link))))
            assert "secret" not in visit.seen()
            assert "(project)" not in visit.seen()
            visit.close()
    app.open(stranger, "/letters?corpus=mine")
    expect(stranger.get_by_text("Corpus: there is no “mine” here")).to_be_visible()
    assert "secret" not in stranger.content()
    assert stranger.request.get(f"{app.url}/fonts/..%2F..%2Fapp.py").status in (400, 403, 404)


def test_a_download_opens_for_its_owner_alone(app, page, new_page):
    stranger = app.open(new_page())
    app.open(page)
    make_project(folder_of(app, page) / "mine.tdproject", "my-secret")
    for role, name in (("link", "Download my work"), ("button", "PNG")):
        with page.expect_download() as download:
            page.get_by_role(role, name=name).first.click()
        assert download.value.path().stat().st_size > 1000
        for other in (stranger, new_page()):
            assert other.request.get(download.value.url).status == 403
    picture = app.open(page, "/date").locator('img[src*="/media/"]').first
    assert picture.evaluate("(image) => image.naturalWidth") > 0
    assert not list((app.home / "cache").glob("download-*"))


def test_a_visitor_is_warned_can_download_and_then_the_workspace_goes(tmp_path, page):
    with serve(tmp_path, *ON_LOOPBACK, "--expire", "0.5") as app:
        app.open(page)
        folder = folder_of(app, page)
        make_project(folder / "lesson.tdproject", "α")

        def leave_idle_until(seconds_left):
            os.utime(folder / ".expires", (time.time() + seconds_left,) * 2)

        warning = page.locator(".st-key-expiry")
        leave_idle_until(15)
        expect(warning).to_contain_text("will be deleted within a minute")
        with page.expect_download() as download:
            warning.get_by_role("link", name="Download my work").click()
        warning.get_by_role("button", name="Keep working").click()
        expect(warning).to_have_count(0)
        with zipfile.ZipFile(download.value.path()) as bundle:
            saved = Project(bundle.extract("lesson.tdproject", tmp_path))
        assert saved.corpus().labels.tolist() == ["α"]

        leave_idle_until(-1)
        expect(warning).to_contain_text("has been deleted")
        deadline = time.monotonic() + 30
        while folder.exists() and time.monotonic() < deadline:
            time.sleep(0.1)
        assert not folder.exists()
        assert "Traceback" not in app.log()


def test_a_visitor_cannot_make_the_server_fetch_a_book(app, page):
    app.open(page, "/identify")
    expect(page.get_by_role("button", name="Try a real leaf")).to_be_visible()
    expect(page.get_by_role("textbox", name="IIIF link")).to_have_count(0)
    with serve_library() as library:
        library.publish("MS", [("1r", b"")], b"")
        manifest = json.dumps(library.replies["/manifest"]).encode()
        file = {"name": "manifest.json", "mimeType": "application/json", "buffer": manifest}
        page.locator("input[type=file]").set_input_files(file)
        expect(page.get_by_text("A classroom fetches nothing")).to_be_visible()
    assert library.asked == []
