import io
import re
import shutil
import sys
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tdcore.analysis.explanation.sketch import sketch_alphabet
from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.datasets.library import latin_library
from tdcore.figures.sketch import sketch_picture
from tests.support.serving import SCREEN, serve, settle

WAYS_IN = {
    "Find the hands in a codex": "codex",
    "Start a project": "folios",
    "Watch it learn": "train",
    "Open its mistakes": "errors",
    "Compare two models": "compare",
    "Reproduce the papers": "papers",
}


def greek(page):
    return page.get_by_alt_text("Each letter of the Greek alphabet")


def timeline(page):
    return page.get_by_alt_text("letters through the centuries")


def test_the_first_screen_has_real_letters_a_place_for_a_photograph_and_the_ways_in(app, page):
    app.open(page)
    expect(page.get_by_text(f"{len(latin_library().manuscripts)} real manuscripts")).to_be_visible()
    expect(page.get_by_text("Pavlopoulos")).to_be_visible()
    links = [page.get_by_role("link", name=label) for label in WAYS_IN]
    for element in (timeline(page), page.get_by_test_id("stFileUploaderDropzone"), *links):
        box = element.bounding_box()
        assert box["y"] + box["height"] <= SCREEN["height"]
    assert [link.get_attribute("href") for link in links] == list(WAYS_IN.values())


def test_the_links_stay_in_place_while_the_alphabet_arrives(app, page):
    app.open(page)
    link, picture = page.get_by_role("link", name="Watch it learn"), timeline(page)
    expect(picture).to_be_in_viewport(ratio=1)
    place = link.bounding_box()
    page.add_style_tag(content=".st-key-alphabet > * { display: none !important; }")
    expect(picture).to_be_hidden()
    assert link.bounding_box() == place


@pytest.mark.usefixtures("data_folder")
def test_one_key_brings_real_letters_and_they_follow_the_visitor(app, page):
    app.open(page)
    page.get_by_role("button", name="Use real letters").press("Enter")
    expect(greek(page)).to_be_visible()
    expect(page.get_by_text("13,014 real letters")).to_be_visible()
    with page.expect_download() as saved:
        page.get_by_role("button", name="PNG").last.click()
    shown = np.asarray(Image.open(io.BytesIO(saved.value.path().read_bytes())), int)
    trained = sketch_picture(sketch_alphabet(load_dataset("hell-char")), "A real letter")
    assert np.abs(shown - trained).mean() < 0.1
    page.reload()
    expect(greek(page)).to_be_visible()
    settle(page)
    page.get_by_role("link", name="Watch it learn").click()
    expect(page).to_have_url(re.compile(r"/train\?.*corpus=hell-char"))
    expect(page.get_by_alt_text("α: Centroid")).to_be_visible()
    page.get_by_role("link", name="Start", exact=True).click()
    expect(greek(page)).to_be_visible()
    page.get_by_role("button", name="Teach with simulated letters").click()
    expect(greek(page)).to_be_hidden()


# The app, with Hell-Char's address changed to a loopback one before it starts.
REHOSTED_APP = """
import dataclasses, os
from tdcore.cli import main
from tdcore.corpus.datasets import DATASETS
papyri = DATASETS["hell-char"]
archive = dataclasses.replace(papyri.files[0], addresses=(os.environ["ARCHIVE"],))
DATASETS["hell-char"] = dataclasses.replace(papyri, files=(archive,))
main()
"""


def test_a_failed_download_is_explained_and_can_be_tried_again(page, data_folder, tmp_path):
    cancelled = threading.Event()

    class Stalling(SimpleHTTPRequestHandler):
        """Sends no file before Cancel is pressed, so that the work cannot end first."""

        def copyfile(self, source, outputfile):
            cancelled.wait(120)
            with suppress(ConnectionError):
                super().copyfile(source, outputfile)

    handler = partial(Stalling, directory=tmp_path)
    command = (sys.executable, "-c", REHOSTED_APP, "--no-browser", "--port")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        archive = f"http://127.0.0.1:{site.server_port}/greek-letterforms.zip"
        settings = {"ARCHIVE": archive, "TDCORE_DATA": "", "no_proxy": "127.0.0.1"}
        with serve(tmp_path / "home", command=command, environment=settings) as app:
            app.open(page)
            page.get_by_role("button", name="Use real letters (downloads about 35 MB)").click()
            expect(page.get_by_role("alert")).to_contain_text("error 404. Nothing was kept.")
            expect(timeline(page)).to_be_visible()

            shutil.copyfile(
                data_folder / "greek-letterforms.zip", tmp_path / "greek-letterforms.zip"
            )
            page.get_by_role("button", name="Try again").click()
            page.get_by_role("button", name="Cancel").click()
            expect(page.get_by_role("button", name="Start again")).to_be_visible()
            cancelled.set()
            expect(timeline(page)).to_be_visible()
            assert not list(app.home.rglob("*.npz"))
            assert "Traceback" not in app.log()
        site.shutdown()
