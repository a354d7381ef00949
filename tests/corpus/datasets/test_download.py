import hashlib
import socket
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest

from tdcore.analysis.paleography.recognition import library_labels
from tdcore.corpus.datasets import DATASETS, download, latin, library_pages, load_dataset
from tdcore.corpus.datasets.download import RemoteFile, downloads_folder, fetch, is_fetched
from tdcore.corpus.datasets.greek import GREEK_FILES
from tdcore.corpus.datasets.library import latin_library
from tdcore.errors import InputError

CONTENT = np.random.default_rng(0).bytes(300_000)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(self.path)
        self.server.asked.append(path)
        if path == "/stalled":
            self.server.over.wait(10)
            return
        if len(self.server.asked) <= self.server.failures:
            self.send_error(503)
            return
        if path not in self.server.files:
            self.send_error(404)
            return
        body = self.server.files[path]
        self.send_response(200)
        if path != "/unmeasured":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:200_000] if path == "/cut" else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A web site on loopback, and a computer that has downloaded nothing."""
    monkeypatch.setenv("TDCORE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("TDCORE_DATA", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = dict.fromkeys(["/good", "/cut", "/unmeasured"], CONTENT)
        server.files["/portal"] = b"<html>Sign in to the library's network</html>"
        server.asked, server.over, server.failures = [], threading.Event(), 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


def published(*addresses):
    return RemoteFile("set/file.bin", addresses, len(CONTENT), hashlib.sha256(CONTENT).hexdigest())


def kept():
    return [path.name for path in downloads_folder().rglob("*") if path.is_file()]


def rehosted(files, site, folder):
    """The same files, served by the loopback site from a folder."""
    moved = []
    for file in files:
        path = urlsplit(file.addresses[0]).path
        site.files[unquote(path)] = (folder / file.path).read_bytes()
        moved.append(replace(file, addresses=(site.url + path,)))
    return tuple(moved)


@pytest.mark.parametrize("path", ["/good", "/unmeasured"])
def test_a_file_is_downloaded_once_with_rising_progress(site, path):
    files, fractions = [published(site.url + path)], []
    assert not is_fetched(files)
    folder = fetch(files, lambda fraction, words: fractions.append(fraction))
    assert (folder / "set/file.bin").read_bytes() == CONTENT
    assert fractions == sorted(fractions)
    assert len(set(fractions)) > 4
    assert fractions[-1] == 1
    assert is_fetched(files)
    assert fetch(files) == folder
    assert site.asked == [path]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/absent", "error 404"),
        ("/cut", "broke off"),
        ("/portal", "damaged or different"),
        ("/stalled", "could not be reached"),
    ],
)
def test_a_failure_names_its_cause_and_the_remedy_and_keeps_nothing(site, monkeypatch, path, cause):
    if path == "/stalled":
        monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.2)
    with pytest.raises(InputError, match=cause) as caught:
        fetch([published(site.url + path)])
    assert "try again" in str(caught.value)
    assert site.url + path in str(caught.value)
    assert str(downloads_folder()) not in str(caught.value)
    assert kept() == []


def test_with_no_network_it_says_so(site):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="could not be reached"):
            fetch([published(f"http://127.0.0.1:{deaf.getsockname()[1]}/good")])


@pytest.mark.parametrize("first", ["/absent", "/cut", "/portal"])
def test_the_mirror_is_tried_next(site, first):
    folder = fetch([published(site.url + first, site.url + "/good")])
    assert (folder / "set/file.bin").read_bytes() == CONTENT
    assert kept() == ["file.bin"]


def test_cancelling_keeps_nothing_and_tries_no_mirror(site):
    def cancel(fraction, words):
        if fraction > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fetch([published(site.url + "/good", site.url + "/unmeasured")], cancel)
    assert kept() == []
    assert site.asked == ["/good"]


def test_a_file_damaged_in_the_cache_is_downloaded_again(site):
    files = [published(site.url + "/good")]
    path = fetch(files) / "set/file.bin"
    path.write_bytes(CONTENT[:-1])
    fetch(files)
    assert path.read_bytes() == CONTENT


def test_a_cache_that_cannot_be_written_is_explained(site):
    downloads_folder().write_text("in the way")
    with pytest.raises(InputError, match=r"could not be saved.*TDCORE_HOME"):
        fetch([published(site.url + "/good")])


def test_the_users_own_folder_is_used_and_never_changed(site, tmp_path, monkeypatch):
    files, own = [published(site.url + "/good")], tmp_path / "own"
    (own / "set").mkdir(parents=True)
    monkeypatch.setenv("TDCORE_DATA", str(own))
    (own / "set/file.bin").write_bytes(CONTENT)
    assert fetch(files) == own
    (own / "set/file.bin").write_bytes(b"other")
    with pytest.raises(InputError, match="TDCORE_DATA folder is damaged"):
        fetch(files)
    assert (own / "set/file.bin").read_bytes() == b"other"
    assert site.asked == []
    (own / "set/file.bin").unlink()
    assert fetch(files) == downloads_folder()


@pytest.mark.parametrize(("name", "size"), [("usps", 9298), ("nist-16", 10000), ("med-char", 574)])
def test_a_data_set_arrives_by_download(data_folder, site, monkeypatch, name, size):
    files = rehosted(DATASETS[name].files, site, data_folder)
    monkeypatch.setitem(DATASETS, name, replace(DATASETS[name], files=files))
    assert not DATASETS[name].is_ready()
    assert len(load_dataset(name)) == size
    assert DATASETS[name].is_ready()
    assert len(site.asked) == len(files)


def test_the_latin_pages_arrive_by_download(data_folder, site, monkeypatch):
    files = rehosted(latin.latin_files(), site, data_folder)
    monkeypatch.setattr(latin, "latin_files", lambda: files)
    folder = latin.fetch_latin_pages()
    assert (folder / "data-registry.csv").is_file()
    assert len(list((folder / "data").iterdir())) == 8
    assert len(list(folder.rglob("*.xml"))) == len(list(folder.rglob("*.jp*g"))) == 17


def test_the_greek_archive_is_judged_by_the_members_that_are_used(data_folder, tmp_path):
    (file,), path = GREEK_FILES, tmp_path / "repacked.zip"
    with zipfile.ZipFile(data_folder / file.path) as source, zipfile.ZipFile(path, "w") as repacked:
        names = source.namelist()
        repacked.writestr("another-root/weights.bin", b"unused")
        for name in reversed(names):
            repacked.writestr("another-root/" + name.partition("/")[2], source.read(name))
    assert file.is_sound(path)
    with zipfile.ZipFile(path, "a") as repacked:
        crop = next(name for name in names if name.endswith(".jpg"))
        repacked.writestr(crop, b"another picture")
    assert not file.is_sound(path)
    path.write_bytes(path.read_bytes()[:1_000_000])
    assert not file.is_sound(path)


@pytest.mark.parametrize(("failures", "arrives"), [(2, True), (9, False)])
def test_a_passing_failure_is_tried_again(site, monkeypatch, failures, arrives):
    monkeypatch.setattr(download, "BACKOFF_SECONDS", 0)
    site.failures, files = failures, [published(site.url + "/good")]
    if arrives:
        assert (fetch(files) / "set/file.bin").read_bytes() == CONTENT
    else:
        with pytest.raises(InputError, match="error 503"):
            fetch(files)
    assert len(site.asked) == min(failures, download.RETRIES) + 1


def test_a_library_page_is_downloaded_verified_and_shown_with_its_boxes(
    site, data_folder, monkeypatch
):
    library, examples = latin_library(), {file.digest for file in latin.latin_files()}
    name = library.pages["document"][library.pages["sha256"].isin(examples)].iloc[0]
    file = library_pages.page_file(name)
    (moved,) = rehosted([file], site, data_folder)
    monkeypatch.setattr(library_pages, "page_file", lambda name: moved)
    assert not library_pages.is_downloaded(name)
    pixels, letters = library_pages.library_page(name)
    assert library_pages.is_downloaded(name)
    x, y, width, height = letters.table.loc[3, ["x", "y", "width", "height"]].astype(int)
    assert np.array_equal(letters.crop(3), pixels[y : y + height, x : x + width])
    assert (library_labels(library, letters) == letters.labels).mean() > 0.6
    assert set(letters.column("document")) == {name}
