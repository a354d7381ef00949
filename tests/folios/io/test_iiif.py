"""Books from a mock library. Every address here is the mock's own, under one name or another."""

import gzip
import io
import json
import re
import time
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tdcore.errors import InputError
from tdcore.folios.io.choosing import choose_pages, thumbnail
from tdcore.folios.io.iiif import book, client, images
from tdcore.folios.io.iiif.manifest import read_manifest
from tdcore.folios.io.sources import find_pages
from tdcore.imaging.decode import decode_image, encode_png
from tests.support.library import canvas, serve_library


def jpeg(width, height=30):
    stream = io.BytesIO()
    Image.new("L", (width, height), 200).save(stream, "JPEG")
    return stream.getvalue()


def width_of(data):
    return Image.open(io.BytesIO(data)).width


@pytest.fixture
def library(monkeypatch, tmp_path):
    monkeypatch.setenv("TDCORE_HOME", str(tmp_path))
    monkeypatch.setattr(client, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(client, "_RETRY", client._RETRY.new(backoff_factor=0))
    with serve_library() as served:
        yield served


@pytest.fixture
def link(library):
    folios = ["Cover", "f. 1r", "f. 1v", "f. 2r", "f. 2v", "f. 10r"]
    return library.publish("MS 1", [(f, jpeg(40 + n)) for n, f in enumerate(folios)], jpeg(9))


def open_with(library, body):
    library.replies["/m"] = {"label": "MS", "items": [canvas("c", "1r", body)]}
    return find_pages([f"{library.url}/m"])


SPREAD = np.random.default_rng(0).integers(0, 255, (30, 40), np.uint8)


@pytest.mark.parametrize(
    ("selector", "shown"),
    [
        ({"type": "ImageApiSelector", "region": "200,0,200,300"}, SPREAD[:, 20:]),
        ({"type": "ImageApiSelector", "region": "pct:0,50,25.0,50"}, SPREAD[15:, :10]),
        ({"type": "FragmentSelector", "value": "xywh=10,20,30,40"}, SPREAD[2:6, 1:4]),
        ({"type": "ImageApiSelector", "region": "full", "rotation": "90"}, SPREAD[::-1].T),
    ],
)
def test_a_page_is_the_part_of_its_image_that_the_canvas_shows(library, selector, shown):
    library.replies["/i/info.json"] = {"width": 400, "height": 300}
    library.replies["/i/full/max/0/default.jpg"] = encode_png(SPREAD)  # a tenth of its size
    service = {"id": f"{library.url}/i", "type": "ImageService3"}
    source = {"id": f"{library.url}/i/full/max/0/default.jpg", "type": "Image", "service": service}
    body = {"type": "SpecificResource", "source": source, "selector": selector}
    assert np.array_equal(decode_image(open_with(library, body).pages[0].read_image()), shown)


def test_a_part_may_be_named_in_the_image_s_own_address(library):
    whole, half = "/i/full/full/0/default.jpg", "/i/20,0,20,30/full/0/default.jpg"
    library.replies |= {whole: encode_png(SPREAD), half: encode_png(SPREAD[:, 20:])}
    for body in (
        {"id": library.url + half, "service": {"@id": f"{library.url}/i"}},
        {"id": f"{library.url}{whole}#xywh=20,0,20,30"},
    ):
        pixels = decode_image(open_with(library, body).pages[0].read_image())
        assert np.array_equal(pixels, SPREAD[:, 20:])
    with pytest.raises(InputError, match="outside its image"):
        open_with(library, {"id": f"{library.url}{whole}#xywh=50,0,20,30"}).pages[0].read_image()


@pytest.mark.parametrize("form", ["{}", " {} ", "http://localhost/view?page=2&manifest={}"])
def test_a_link_gives_the_book_and_fetches_no_image(library, link, form):
    found = find_pages([form.format(link)])
    assert library.asked == ["/manifest"]
    assert [page.name for page in found.pages] == sorted(page.name for page in found.pages)
    page = found.pages[3]
    assert (page.document, page.source.folio, page.source.address) == ("MS 1", "f. 2r", link)
    assert (page.source.credit, page.source.region) == ("A simulated library", (0, 0, 2000, 3000))
    assert "licenses/by" in page.source.rights
    assert thumbnail(found, page).shape == (30, 9)
    assert "/3.jpg" not in library.asked
    assert width_of(page.read_image()) == 43


@pytest.mark.parametrize(
    "label",
    [
        "MS <b>1</b>",
        ["MS <b>1</b>"],
        {"@value": "MS <b>1</b>"},
        [{"@value": "Hs", "@language": "de"}, {"@value": "MS <b>1</b>", "@language": "en-GB"}],
        {"fr": ["MS <b>1</b>"], "de": ["Hs"]},
    ],
)
def test_version_2_with_any_form_of_label(label):
    choice = {"@type": "oa:Choice", "default": {"@id": "plain"}, "item": [{"@id": "ultraviolet"}]}
    page = {"@id": "c", "label": 7, "width": "10", "height": 20, "images": [{"resource": choice}]}
    manifest = {
        "label": label,
        "license": "CC0",
        "attribution": "<p>The <a href='x'>Library</a> &amp; friends</p>",
        "metadata": [{"label": "Shelfmark", "value": "Lat. 12"}],
        "sequences": [{"canvases": [page]}],
    }
    read = read_manifest(b"\xef\xbb\xbf" + json.dumps(manifest).encode())
    assert (read.label, read.rights) == ("MS <b>1</b>", "CC0")
    assert read.credit == "Lat. 12; The Library & friends"
    (only,) = read.canvases
    assert (only.label, only.region, only.image) == ("7", (0, 0, 10, 20), {"@id": "plain"})


def test_a_choice_gives_its_first_image_and_an_empty_canvas_is_named(library):
    library.replies["/a"] = jpeg(50)
    choice = {"type": "Choice", "items": [{"id": f"{library.url}/{x}"} for x in "ab"]}
    assert width_of(open_with(library, choice).pages[0].read_image()) == 50
    found = open_with(library, None)
    assert not found.pages
    assert "no image" in found.skipped[0].reason


V1, V2, V3 = (
    "http://library.stanford.edu/iiif/image-api/1.1/compliance.html#level",
    "http://iiif.io/api/image/2/level",
    {"type": "ImageService3", "@context": "http://iiif.io/api/image/3/context.json"},
)
SIZES = {"sizes": [{"width": 300, "height": 450}, {"width": 600, "height": 900}]}


@pytest.mark.parametrize(
    ("info", "allowed", "best"),
    [
        ({"profile": f"{V1}2"}, r".*/native\.jpg", "full/0/native.jpg"),
        ({"profile": [f"{V2}2.json"]}, ".*", "full/0/default.jpg"),
        ({**V3, "profile": "level1"}, ".*", "max/0/default.jpg"),
        ({"profile": [f"{V2}1.json"]}, r"\d.*", "2400,/0/default.jpg"),
        ({"profile": [f"{V2}1.json", {"maxWidth": 1500}]}, r"1000,.*", "1000,/0/default.jpg"),
        ({**V3, "profile": "level2", "maxArea": 1_500_000}, ".*", "1000,/0/default.jpg"),
        ({"profile": f"{V2}1.json"}, r"1\d{3},.*", "1500,/0/default.jpg"),
        ({"profile": f"{V2}0.json", **SIZES}, r"[36]00,/.*", "600,/0/default.jpg"),
        ({**V3, "profile": "level0", **SIZES}, r"\d+,\d+/.*", "600,900/0/default.jpg"),
        ({**V3, "width": 8000, "height": 10000}, ".*", "4000,/0/default.jpg"),
    ],
)
def test_the_largest_useful_size_that_is_allowed(library, info, allowed, best):
    library.replies["/s/info.json"] = {"width": 2400, "height": 3600, **info}
    library.otherwise = lambda path: (
        (200, {}, jpeg(20)) if re.fullmatch(f"/s/full/{allowed}", path) else (403, {}, b"")
    )
    body = {"id": f"{library.url}/small", "service": [{"id": f"{library.url}/s/"}]}
    open_with(library, body).pages[0].read_image()
    assert library.asked[-1] == f"/s/full/{best}"


def test_passing_failures_are_retried_after_the_wait_that_is_asked(library, link, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    failures = [(503, {}, b""), (429, {"Retry-After": "7"}, b""), (504, {}, b"")]
    library.replies["/0.jpg"] = [*failures, jpeg(33)]
    assert width_of(find_pages([link]).pages[0].read_image()) == 33
    assert 7 in waits


def test_requests_are_spaced_honestly_named_and_carry_no_password(
    library, link, monkeypatch, tmp_path
):
    (tmp_path / "netrc").write_text("default login ann password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    monkeypatch.setattr(client, "PAUSE_SECONDS", 1000)
    library.replies["/old"] = (302, {"Location": link}, b"moved")
    find_pages([f"{library.url}/old"]).pages[0].read_image()
    assert waits[-1] > 900
    assert all(sent["User-Agent"].startswith("TangentScriptorium/") for sent in library.headers)
    assert not any("Authorization" in sent for sent in library.headers)


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        ((503, {}, b""), "busy or down"),
        ((404, {}, b""), "error 404"),
        (b"<html>Are you a robot?</html>", "robot check"),
        ((200, {"Content-Length": "9999"}, b"short"), "broke off"),
    ],
)
def test_a_second_try_fetches_only_what_failed(library, link, failure, words):
    library.replies["/1.jpg"], sound = failure, library.replies["/1.jpg"]
    pages = find_pages([link]).pages
    pages[0].read_image()
    with pytest.raises(InputError, match=words):
        pages[1].read_image()
    library.replies["/1.jpg"], library.asked = sound, []
    assert [width_of(page.read_image()) for page in find_pages([link]).pages[:2]] == [40, 41]
    assert library.asked == ["/manifest", "/1.jpg"]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (b"<!DOCTYPE html><title>Sign in</title>", "web page.*Download the pages"),
        ((403, {}, b"<html>"), "403.*Download the pages"),
        (b"[" * 100_000, "not JSON"),
        ({"@type": "sc:Collection"}, "collection"),
        ({"items": [{}] * 5001}, "limit is 5,000"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(2**21))), "limit of 1 MB"),
    ],
    ids=["html", "forbidden", "deep", "collection", "long", "large"],
)
def test_what_is_not_a_book_is_named(library, reply, words, monkeypatch):
    monkeypatch.setattr(book, "MAX_MANIFEST_BYTES", 2**20)
    library.replies["/m"] = reply
    with pytest.raises(InputError, match=words):
        find_pages([f"{library.url}/m"])


@pytest.mark.parametrize("redirected", [False, True])
def test_nothing_leads_to_a_local_host_that_was_not_typed(library, redirected):
    other_name = library.url.replace("127.0.0.1", "localhost")
    library.replies |= {"/a": jpeg(20), "/go": (302, {"Location": f"{other_name}/a"}, b"")}
    found = open_with(library, {"id": f"{library.url}/go" if redirected else f"{other_name}/a"})
    with pytest.raises(InputError, match="private or local"):
        found.pages[0].read_image()
    assert "/a" not in library.asked


def test_a_manifest_file_trusts_no_host_and_one_in_a_folder_is_not_followed(
    library, link, tmp_path
):
    (tmp_path / "book").mkdir()
    (path := tmp_path / "book" / "manifest.json").write_text(
        json.dumps(library.replies["/manifest"])
    )
    found = find_pages([path])
    assert len(found.pages) == 6
    with pytest.raises(InputError, match="private or local"):
        found.pages[0].read_image()
    assert not find_pages([path.parent]).pages
    assert library.asked == []


def test_only_the_web_is_followed(library, tmp_path):
    (secret := tmp_path / "own.jpg").write_bytes(jpeg(20))
    library.replies["/go"] = (302, {"Location": secret.as_uri()}, b"")
    for address in (secret.as_uri(), f"{library.url}/go"):
        with pytest.raises(InputError, match="Only http"):
            open_with(library, {"id": address}).pages[0].read_image()
    with pytest.raises(InputError, match="http"):
        find_pages([secret.as_uri()])


def test_which_addresses_are_public():
    """Only text is judged here: nothing is looked up or connected to."""
    private = ["127.0.0.2", "10.1.2.3", "192.168.0.9", "169.254.0.9", "100.64.0.9", "0.0.0.0"]
    assert not any(map(client.is_public, [*private, "::1", "::ffff:10.1.2.3", "fd00::9"]))
    assert client.is_public("130.1.2.3")


@pytest.mark.parametrize(
    ("folios", "sample", "expected"),
    [
        ("10r, 1v-2r", None, ["f. 1v", "f. 2r", "f. 10r"]),
        ("cover; fol. 2V", None, ["Cover", "f. 2v"]),
        ("2 to 3", None, ["f. 1r", "f. 1v"]),
        ("", 2, ["f. 1r", "f. 2v"]),
        ("1r–2r", 1, ["f. 1v"]),
    ],
)
def test_choosing_folios(link, folios, sample, expected):
    chosen = choose_pages(find_pages([link]), folios, sample)
    assert [page.source.folio for page in chosen.pages] == expected


@pytest.mark.parametrize("folios", ["3r", "2r-1r", "7"])
def test_a_folio_that_is_not_there_is_named(link, folios):
    with pytest.raises(InputError, match=folios):
        choose_pages(find_pages([link]), folios)


KEYS = st.sampled_from(
    [
        "id",
        "type",
        "label",
        "items",
        "body",
        "service",
        "sizes",
        "profile",
        "width",
        "height",
        "target",
        "value",
        "metadata",
    ]
)
LEAVES = st.none() | st.integers() | st.floats() | st.sampled_from(["Choice", "Image", "x", ""])
JSON = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))


@given(JSON, JSON)
@settings(derandomize=True, max_examples=60, deadline=None)
def test_any_json_gives_addresses_or_a_clear_error(odd, other):
    manifest = {"label": odd, "metadata": other, "items": [odd, canvas("c", "1", other)]}
    with suppress(InputError):
        for page in read_manifest(json.dumps(manifest).encode()).canvases:
            addresses = images.image_addresses(page.image, images.service_of(page.image))
            assert all(isinstance(each, str) for each in [page.label, *addresses])
