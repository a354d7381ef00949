"""From an image file to the picture that a viewer shows: upright, in 8 bits, on white."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError
lazy import cv2
lazy import imagecodecs
lazy import pillow_heif
lazy import tifffile

from tdcore.arrays import Pixels
from tdcore.errors import InputError
from tdcore.limits import MAX_PIXELS

_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "JPEG2000", "PPM", "AVIF", "HEIF")
_TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_ORIENTATION = 274
_STRIP_PIXELS = 500_000
_WEBP_SIDE = 16383
_WHITES = (1, 255, 1023, 4095, 16383, 65535)

ImageSource = bytes | Path | IO[bytes]


@cache
def _prepare_pillow() -> None:
    pillow_heif.register_heif_opener()
    Image.init()
    # Pillow's own limit is below an ordinary scan of a large folio; ours is checked instead.
    Image.MAX_IMAGE_PIXELS = None
    # Keep 64 MB for the next photograph: fresh memory costs half as much again as the decoding.
    Image.core.set_blocks_max(4)


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(
            f"The image is too large: {width:,} x {height:,} pixels. "
            f"The limit is {MAX_PIXELS // 10**6} megapixels."
        )


def _strips(height: int, width: int) -> list[slice]:
    """Rows to convert at a time, so that a large scan is never copied whole."""
    step = max(1, _STRIP_PIXELS // width)
    return [slice(top, min(top + step, height)) for top in range(0, height, step)]


def _to_bytes(samples: NDArray[Any]) -> Pixels:
    """Deep samples in 8 bits. Scanners put 10 to 14 bits in a 16-bit file, so white is found."""
    strips = _strips(*samples.shape[:2])
    finite = (samples[rows][np.isfinite(samples[rows])] for rows in strips)
    ends = [float(end) for part in finite if part.size for end in (part.min(), part.max())] or [0]
    black, white = min(ends), max(ends)
    if black >= -0.1 * white and white <= _WHITES[-1]:
        black, white = 0, min(level for level in _WHITES if level >= white)
    pixels = np.empty(samples.shape, np.uint8)
    for rows in strips:
        scaled = (samples[rows].astype(np.float32) - black) * (255 / max(white - black, 1e-30))
        pixels[rows] = np.nan_to_num(scaled, nan=255).clip(0, 255).round()
    return pixels


def _deep_image(samples: NDArray[Any], mode: str, alpha: bool, orientation: int) -> Image.Image:
    """Samples of more than 8 bits as an image: the channels of `mode`, and then any alpha."""
    samples = np.atleast_3d(samples)
    size, colours = samples.shape[1::-1], Image.getmodebands(mode)
    image = Image.frombytes(mode, size, _to_bytes(samples[..., :colours]).data)
    if alpha:
        image = image.convert("L" if colours == 1 else "RGB")
        image.putalpha(Image.fromarray(_to_bytes(samples[..., colours])))
    image.getexif()[_ORIENTATION] = orientation
    return image


def _on_white(image: Image.Image) -> Pixels:
    if image.mode == "LAB":
        return np.asarray(image.getchannel("L"))
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _pixels(image: Image.Image) -> Pixels:
    if image.mode in ("I", "F") or image.mode.startswith("I;"):
        return _to_bytes(np.asarray(image))
    strips = _strips(image.height, image.width)
    if len(strips) == 1:
        return _on_white(image).copy()
    channels = _on_white(image.crop((0, 0, 1, 1))).shape[2:]
    pixels = np.empty((image.height, image.width, *channels), np.uint8)
    for rows in strips:
        pixels[rows] = _on_white(image.crop((0, rows.start, image.width, rows.stop)))
    return pixels


def _tiff_pages(tiff: tifffile.TiffFile) -> Iterator[Any]:
    """A TIFF's frames without its thumbnails and masks, or the first if it has nothing else."""
    full = (frame for frame in tiff.pages if not frame.aspage().subfiletype & 0b101)
    yield next(full, tiff.pages.first)
    yield from full


def _open_tiff(stream: IO[bytes], page: int) -> Image.Image:
    with tifffile.TiffFile(stream) as tiff:
        frame = next(islice(_tiff_pages(tiff), page, None))
        _check_size(frame.imagewidth, frame.imagelength)
        if frame.samplesperpixel > 5 or frame.imagedepth > 1:
            raise InputError("The TIFF has too many channels. Save one band, or RGB.")
        if np.max(frame.bitspersample) > 8:
            samples = frame.asarray(out="memmap" if frame.nbytes > 2**28 else None)
            samples = np.moveaxis(samples, 0, -1) if frame.axes[0] == "S" else samples
            mode = {2: "RGB", 5: "CMYK", 6: "RGB"}.get(frame.photometric, "L")
            if frame.photometric == 0:  # white is zero
                samples = 255 - _to_bytes(samples)
            orientation = int(frame.tags.valueof(_ORIENTATION, 1))
            return _deep_image(samples, mode, any(frame.extrasamples[:1]), orientation)
    stream.seek(0)
    image = Image.open(stream, formats=["TIFF"])
    image.seek(frame.index)
    return image


def _open(stream: IO[bytes], page: int) -> Image.Image:
    """Pillow reads all but samples of over 8 bits in TIFF and PNG, which it would cut short."""
    header = stream.read(26)
    if not header:
        raise InputError("The file is empty.")
    stream.seek(0)
    if header.startswith(_TIFF_MARKS):
        return _open_tiff(stream, page)
    image = Image.open(stream, formats=[name for name in _FORMATS if name in Image.OPEN])
    _check_size(*image.size)
    if image.format != "PNG" or header[24] <= 8:
        return image
    orientation = image.getexif().get(_ORIENTATION, 1)
    stream.seek(0)
    samples = np.atleast_3d(imagecodecs.png_decode(stream.read()))
    channels = samples.shape[2]
    return _deep_image(samples, "L" if channels < 3 else "RGB", channels % 2 == 0, orientation)


def _decode(stream: IO[bytes], longest: int | None, page: int) -> Pixels:
    with _open(stream, page) as image:
        if longest and max(image.size) > longest:
            image.draft(None, (longest, longest))
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        factor = max(image.size) // longest if longest and image.mode in ("L", "RGB") else 0
        plain = factor > 1 and not image.has_transparency_data
        pixels = _pixels(image.reduce(factor) if plain else image)
    if longest and max(pixels.shape[:2]) > longest:
        scale = longest / max(pixels.shape[:2])
        size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
        pixels = np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
    return pixels


@contextmanager
def _reading(data: ImageSource) -> Iterator[IO[bytes]]:
    """The source as a stream. Whatever goes wrong while it is read becomes an InputError."""
    try:
        if isinstance(data, Path):
            with data.open("rb") as stream:
                yield stream
        else:
            yield io.BytesIO(data) if isinstance(data, bytes) else data
    except InputError:
        raise
    except UnidentifiedImageError as error:
        raise InputError("The file is not an image, or its beginning is damaged.") from error
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"The file cannot be opened: {error.strerror}.") from error
    except MemoryError as error:
        raise InputError("There is too little memory to open the image.") from error
    except Exception as error:  # Each codec has its own exceptions for damaged data.
        raise InputError("The image is truncated or damaged.") from error


def decode_image(data: ImageSource, longest: int | None = None, page: int = 0) -> Pixels:
    """Decode an image by its content, whatever its name: (h, w) grey or (h, w, 3) colour.

    With `longest`, a larger picture is reduced until neither side exceeds it. `page` counts from
    0, and lies below `count_pages`.
    """
    _prepare_pillow()
    with _reading(data) as stream:
        return _decode(stream, longest, page)


def count_pages(data: ImageSource) -> int:
    """The pages of a TIFF, without its thumbnails; 1 for any other file. Nothing is decoded.

    A TIFF that breaks off counts one more, which `decode_image` reports as truncated.
    """
    with _reading(data) as stream:
        is_tiff = stream.read(4) in _TIFF_MARKS
        stream.seek(0)
        if not is_tiff:
            return 1
        with tifffile.TiffFile(stream) as tiff:
            count = sum(1 for _ in _tiff_pages(tiff))
            stream.seek(tiff.pages.next_page_offset or 0)
            count += stream.read(tiff.tiff.offsetsize) != bytes(tiff.tiff.offsetsize)
        stream.seek(0)
        return count


def encode_png(pixels: Pixels) -> bytes:
    """A picture as a PNG file, compressed lightly for speed."""
    ordered = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    return cv2.imencode(".png", ordered)[1].tobytes()


def encode_compactly(pixels: Pixels) -> bytes:
    """A picture as a lossless file. In colour that is WebP, which is half the size of PNG."""
    if pixels.ndim == 2 or max(pixels.shape) > _WEBP_SIDE:
        return encode_png(pixels)
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "WEBP", lossless=True, method=0, quality=50)
    return stream.getvalue()
