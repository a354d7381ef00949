"""PDFs and TIFFs of many pages."""

import io
import zipfile

import numpy as np
import pypdfium2 as pdfium
import pytest
from matplotlib.figure import Figure
from PIL import Image

from tdcore.errors import InputError
from tdcore.folios.io.discovery import discover_pages
from tdcore.imaging.decode import decode_image


def scan(number, width=300, height=400):
    """A page with one dark block, whose place says which page it is and which way up."""
    pixels = np.full((height, width), 230, np.uint8)
    pixels[20:60, 10 + 20 * number : 30 + 20 * number] = 20
    return pixels


def saved(pictures, kind, **options):
    first, *rest = map(Image.fromarray, pictures)
    stream = io.BytesIO()
    first.save(stream, kind, save_all=True, append_images=rest, **options)
    return stream.getvalue()


def rewritten(document):
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def assert_shows(page, expected):
    pixels = decode_image(page.read_image())
    assert pixels.shape[:2] == expected.shape
    assert np.abs(np.atleast_3d(pixels)[..., 0].astype(int) - expected).mean() < 1


@pytest.mark.parametrize("given", ["file", "upload", "zip"])
def test_every_page_in_order_at_its_own_resolution(tmp_path, given):
    pictures = [scan(number, 300 + number) for number in range(11)]
    data = saved(pictures, "PDF", resolution=413)
    (tmp_path / "MS 1.PDF").write_bytes(data)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("MS 1.pdf", data)
    sources = {"file": tmp_path / "MS 1.PDF", "upload": {"MS 1.pdf": data}}
    found = discover_pages(sources.get(given, tmp_path / "a.zip"))
    assert list(found.documents) == ["MS 1"]
    assert [page.source.folio for page in found.pages] == [str(n) for n in range(1, 12)]
    for page, picture in zip(found.pages, pictures, strict=True):
        assert_shows(page, picture)
        assert page.read_image() in data


def test_a_tiff_of_many_pages_is_a_book_and_one_of_a_single_page_is_not():
    pictures = [scan(number, 300 + number) for number in range(3)]
    files = {"MS 1.tif": saved(pictures, "TIFF"), "1r.tif": saved(pictures[:1], "TIFF")}
    single, *book = discover_pages(files).pages
    assert (single.title, book[2].title) == ("/1r.tif", "MS 1/MS 1-0003.png")
    for page, picture in zip(book, pictures, strict=True):
        assert_shows(page, picture)


def test_a_turned_page_is_upright():
    document = pdfium.PdfDocument(saved([scan(0)], "PDF", resolution=300))
    document[0].set_rotation(90)
    (page,) = discover_pages({"a.pdf": rewritten(document)}).pages
    assert_shows(page, np.rot90(scan(0), -1))


def typeset(share):
    """A page of 3 by 4 inches with a line of type, and a picture across this share of it."""
    figure = Figure((3, 4))
    axes = figure.add_axes((0, 0, share, share), frameon=False, xticks=[], yticks=[])
    axes.imshow(scan(1), cmap="gray", vmin=0, vmax=255, interpolation="none")
    figure.text(0.1, 0.5, "Downloaded from the library", size=14)
    figure.savefig(stream := io.BytesIO(), format="pdf")
    return discover_pages({"a.pdf": stream.getvalue()}).pages[0]


def test_a_cover_sheet_gives_nothing_and_type_over_a_scan_is_left_out():
    with pytest.raises(InputError, match="cover sheet"):
        typeset(0.2).read_image()
    assert_shows(typeset(1), scan(1))


def test_a_damaged_pdf_is_named_and_the_rest_go_on():
    data = saved([scan(0)], "PDF")
    found = discover_pages({"bad.pdf": data[:200], "empty.pdf": b"", "good.pdf": data})
    assert [page.document for page in found.pages] == ["good"]
    assert [(s.file, "damaged" in s.reason) for s in found.skipped] == [
        ("bad.pdf", True),
        ("empty.pdf", True),
    ]


@pytest.mark.parametrize("name", ["0001.png", "0001.bin.png"])
def test_a_line_image_is_paired_with_its_text(name):
    files = {name: saved([scan(0, 300, 70)], "PNG"), "0001.gt.txt": b"in principio\r\n"}
    assert discover_pages(files).pages[0].read_text().split() == ["in", "principio"]
