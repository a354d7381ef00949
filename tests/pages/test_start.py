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
from tdcore.figures.sketch import sketch_picture
from tests.support.serving import SCREEN, serve, settle

WAYS_IN = {
    "Start from photographs": "folios",
    "See a manuscript dated": "date",
    "Watch it learn": "train",
    "Open its mistakes": "errors",
    "Compare two models": "compare",
    "Reproduce the papers": "papers",
}


def alphabet(page, kind):
    return page.get_by_alt_text(f"Each letter of the {kind} alphabet")


def test_the_first_screen_has_a_trained_alphabet_real_letters_and_the_ways_in(app, page):
    app.open(page)
    expect(page.get_by_text("2,880 simulated letters")).to_be_visible()
    expect(page.get_by_text("Pavlopoulos")).to_be_visible()
    links = [page.get_by_role("link", name=label) for label in WAYS_IN]
    offer = page.get_by_role("button", name="Use real letters")
    for element in (alphabet(page, "simulated"), offer, *links):
        box = element.bounding_box()
        assert box["y"] + box["height"] <= SCREEN["height"]
    assert [link.get_attribute("href") for link in links] == list(WAYS_IN.values())

    with page.expect_download() as saved:
        page.get_by_role("button", name="PNG").click()
    shown = np.asarray(Image.open(io.BytesIO(saved.value.path().read_bytes())), int)
    trained = sketch_picture(sketch_alphabet(load_dataset("teaching")), "A simulated letter")
    assert np.abs(shown - trained).mean() < 0.1


def test_the_links_stay_in_place_while_the_alphabet_arrives(app, page):
    app.open(page)
    link, picture = page.get_by_role("link", name="Watch it learn"), alphabet(page, "simulated")
    expect(picture).to_be_in_viewport(ratio=1)
    place = link.bounding_box()
    page.add_style_tag(content=".st-key-alphabet > * { display: none !important; }")
    expect(picture).to_be_hidden()
    assert link.bounding_box() == place


@pytest.mark.usefixtures("data_folder")
def test_one_key_brings_real_letters_and_they_follow_the_visitor(app, page):
    app.open(page)
    page.get_by_role("button", name="Use real letters").press("Enter")
    expect(alphabet(page, "real")).to_be_visible()
    expect(page.get_by_text("13,014 real letters")).to_be_visible()
    page.reload()
    expect(alphabet(page, "real")).to_be_visible()
    settle(page)
    page.get_by_role("link", name="Watch it learn").click()
    expect(page).to_have_url(re.compile(r"/train\?.*corpus=hell-char"))
    expect(page.get_by_alt_text("α: Centroid")).to_be_visible()
    page.get_by_role("link", name="Start", exact=True).click()
    expect(alphabet(page, "real")).to_be_visible()
    page.get_by_role("button", name="Back to the simulated letters").click()
    expect(alphabet(page, "simulated")).to_be_visible()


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
            expect(alphabet(page, "simulated")).to_be_visible()

            shutil.copyfile(
                data_folder / "greek-letterforms.zip", tmp_path / "greek-letterforms.zip"
            )
            page.get_by_role("button", name="Try again").click()
            page.get_by_role("button", name="Cancel").click()
            expect(page.get_by_role("button", name="Start again")).to_be_visible()
            cancelled.set()
            expect(alphabet(page, "simulated")).to_be_visible()
            assert not list(app.home.rglob("*.npz"))
            assert "Traceback" not in app.log()
        site.shutdown()
