"""The scans in a PDF, each at its own resolution."""

import io
import math
import shutil
import tempfile
import threading
import weakref
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO

import pypdfium2 as pdfium
from PIL import ExifTags, Image
from pypdfium2 import raw

from tdcore.corpus.io.files import Entry
from tdcore.errors import InputError
from tdcore.limits import MAX_PIXELS

_PDFIUM = threading.Lock()  # the library may be used by one thread at a time
_COVER_SHARE = 0.25  # a page of type with less picture than this is a cover sheet


class Pdf:
    """A PDF's pages, read one at a time so that memory does not grow with the book."""

    def __init__(self, entry: Entry) -> None:
        with entry.open() as stream:
            self._stream = _unpacked(stream) if isinstance(stream, zipfile.ZipExtFile) else None
        if self._stream:
            weakref.finalize(self, self._stream.close)
        self._entry = entry

    @contextmanager
    def _document(self) -> Iterator[pdfium.PdfDocument]:
        try:
            with (
                _PDFIUM,
                self._entry.opener() as stream,
                closing(pdfium.PdfDocument(self._stream or stream)) as document,
            ):
                yield document
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                raise InputError("The PDF is locked with a password. Save it without.") from error
            raise InputError("The PDF is truncated or damaged. Download it again.") from error

    def labels(self) -> list[str]:
        """What each page is called, which is empty where the file does not say."""
        with self._document() as document:
            return [document.get_page_label(index) for index in range(len(document))]

    def scan(self, index: int) -> bytes:
        """A page as a JPEG file, upright as a viewer shows it, without any type laid over it."""
        with self._document() as document, closing(document[index]) as page:
            images = list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
            typeset = list(page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=1))
            share = sum(map(_area, images)) / math.prod(page.get_size())
            if share <= (_COVER_SHARE if typeset else 0):
                raise InputError("The page holds no scan. It may be a cover sheet.")
            if len(images) == 1 and (own := _own_jpeg(page, images[0])):
                return own
            scale = _pixels_per_point(images)
            if math.prod(page.get_size()) * scale**2 > MAX_PIXELS:
                raise InputError(f"The page is past the limit of {MAX_PIXELS // 10**6} megapixels.")
            for text in typeset:
                page.remove_obj(text)
                text.close()
            stream = io.BytesIO()
            # A hair under, since the size is rounded up and a scan should not gain a pixel.
            picture = page.render(scale * (1 - 1e-6), draw_annots=False).to_pil()
            picture.save(stream, "JPEG", quality=95, subsampling=0)
            return stream.getvalue()


def _unpacked(member: IO[bytes]) -> IO[bytes]:
    """A PDF is read out of order, which is very slow inside a zip."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as the book)
    shutil.copyfileobj(member, copy)
    return copy


def _placement(item: pdfium.PdfObject) -> pdfium.PdfMatrix:
    """From an image's unit square to the page, through any forms that hold it."""
    matrix = item.get_matrix()
    return matrix.multiply(_placement(item.container)) if item.container else matrix


def _area(image: pdfium.PdfImage) -> float:
    matrix = _placement(image)
    return float(abs(matrix.a * matrix.d - matrix.b * matrix.c))


def _pixels_per_point(images: list[pdfium.PdfImage]) -> float:
    """The finest resolution among the layers of the scan. A small logo does not count."""
    largest = max(map(_area, images))
    layers = [image for image in images if _area(image) > largest / 4]
    return max(math.sqrt(math.prod(image.get_px_size()) / _area(image)) for image in layers)


def _own_jpeg(page: pdfium.PdfPage, image: pdfium.PdfImage) -> bytes | None:
    """The scan's own file, if an image viewer would show it as the page does."""
    matrix = _placement(image)
    upright = matrix.a > 0 and matrix.d > 0 and not (matrix.b or matrix.c or page.get_rotation())
    whole = _area(image) < 1.05 * math.prod(page.get_size())
    if not (upright and whole and image.get_filters(skip_simple=True) == ["DCTDecode"]):
        return None
    data = bytes(image.get_data(decode_simple=True))
    try:
        with Image.open(io.BytesIO(data), formats=["JPEG"]) as jpeg:
            unturned = jpeg.getexif().get(ExifTags.Base.Orientation, 1) == 1
            return data if unturned and jpeg.mode in ("L", "RGB") else None
    except OSError:
        return None
