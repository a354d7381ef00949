"""From an image file to the picture that a viewer shows: upright, in 8 bits, on white."""

import io
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from tdcore.arrays import Pixels
from tdcore.errors import InputError
from tdcore.limits import MAX_PIXELS

_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "JPEG2000", "PPM", "AVIF", "HEIF")
_TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_ORIENTATION, _PHOTOMETRIC, _BITS = 274, 262, 258
_PLAIN_TIFFS = ("raw", "tiff_adobe_deflate")  # which tifffile reads without further codecs
_STRIP_PIXELS = 500_000
_WEBP_SIDE = 16383
_WHITES = (1, 255, 1023, 4095, 16383, 65535)


@cache
def _prepare_pillow() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()
    Image.init()
    # Pillow's own limit is below an ordinary scan of a large folio; ours is checked instead.
    Image.MAX_IMAGE_PIXELS = None


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(
            f"The image is too large: {width:,} x {height:,} pixels. "
            f"The limit is {MAX_PIXELS // 10**6} megapixels."
        )


def _levels(low: float, high: float) -> tuple[float, float]:
    """Black and white for deep samples. Scanners put 10 to 14 bits in a 16-bit file."""
    if low >= -0.1 * high:
        for white in _WHITES:
            if high <= white:
                return 0, white
    return low, max(high, low + 1e-30)


def _to_bytes(samples: NDArray[Any], black: float, white: float) -> Pixels:
    scaled = (samples.astype(np.float32) - black) * (255 / (white - black))
    return np.asarray(np.nan_to_num(scaled, nan=255).clip(0, 255).round(), dtype=np.uint8)


def _finite_range(samples: NDArray[Any]) -> tuple[float, float]:
    finite = samples[np.isfinite(samples)] if samples.dtype.kind == "f" else samples
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)


def _strips(image: Image.Image) -> list[tuple[int, int, int, int]]:
    """Boxes to convert one at a time, so that a large scan is never copied whole."""
    width, height = image.size
    step = max(1, _STRIP_PIXELS // width)
    return [(0, top, width, min(top + step, height)) for top in range(0, height, step)]


def _deep_grey(image: Image.Image) -> Pixels:
    boxes = _strips(image)
    ranges = np.array([_finite_range(np.asarray(image.crop(box))) for box in boxes])
    black, white = _levels(ranges.min(), ranges.max())
    if getattr(image, "tag_v2", {}).get(_PHOTOMETRIC) == 0:
        black, white = white, black
    pixels = np.empty((image.height, image.width), np.uint8)
    for box in boxes:
        samples = np.asarray(image.crop(box))
        strip = pixels[box[1] : box[3]]
        strip[:] = _to_bytes(samples, black, white)
        if "transparency" in image.info:
            strip[samples == image.info["transparency"]] = 255
    return pixels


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
        return _deep_grey(image)
    boxes = _strips(image)
    if len(boxes) == 1:
        return _on_white(image).copy()
    channels = _on_white(image.crop((0, 0, 1, 1))).shape[2:]
    pixels = np.empty((image.height, image.width, *channels), np.uint8)
    for box in boxes:
        pixels[box[1] : box[3]] = _on_white(image.crop(box))
    return pixels


def _unusual_tiff(stream: IO[bytes]) -> Image.Image:
    """A TIFF whose samples Pillow lacks a mode for: floats in colour, or of 16 or 64 bits."""
    import tifffile

    with tifffile.TiffFile(stream) as tiff:
        page = tiff.pages.first
        _check_size(page.imagewidth, page.imagelength)
        if page.samplesperpixel > 4 or page.imagedepth > 1:
            raise InputError("The TIFF has more than four channels. Save one band, or RGB.")
        samples = page.asarray()
        if page.axes.startswith("S"):
            samples = np.moveaxis(samples, 0, -1)
        pixels = _to_bytes(samples, *_levels(*_finite_range(samples)))
        image = Image.fromarray(255 - pixels if page.photometric == 0 else pixels)
        image.getexif()[_ORIENTATION] = int(page.tags.valueof(_ORIENTATION, 1))
    return image


def _loses_its_depth(image: Image.Image) -> bool:
    """Pillow keeps the high byte of 16-bit colour, which is nearly empty for 10 to 14 bits."""
    if getattr(image, "tag_v2", {}).get(_BITS) != (16, 16, 16):
        return False
    return image.info.get("compression") in _PLAIN_TIFFS and not any(
        image.convert("L").histogram()[64:]
    )


def _open(stream: IO[bytes]) -> Image.Image:
    mark = stream.read(4)
    if not mark:
        raise InputError("The file is empty.")
    stream.seek(0)
    try:
        image = Image.open(stream, formats=[name for name in _FORMATS if name in Image.OPEN])
        _check_size(*image.size)
        if not _loses_its_depth(image):
            return image
    except UnidentifiedImageError:
        if mark not in _TIFF_MARKS:
            raise InputError("The file is not an image, or its beginning is damaged.") from None
    stream.seek(0)
    return _unusual_tiff(stream)


def _decode(stream: IO[bytes], longest: int | None) -> Pixels:
    with _open(stream) as image:
        if longest and max(image.size) > longest:
            image.draft(None, (longest, longest))
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        factor = max(image.size) // longest if longest and image.mode in ("L", "RGB") else 0
        plain = factor > 1 and not image.has_transparency_data
        pixels = _pixels(image.reduce(factor) if plain else image)
    if longest and max(pixels.shape[:2]) > longest:
        import cv2

        scale = longest / max(pixels.shape[:2])
        size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
        pixels = np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
    return pixels


def decode_image(data: bytes | Path | IO[bytes], longest: int | None = None) -> Pixels:
    """Decode an image by its content, whatever its name: (h, w) grey or (h, w, 3) colour.

    With `longest`, a larger picture is reduced until neither side exceeds it.
    """
    _prepare_pillow()
    try:
        if isinstance(data, Path):
            with data.open("rb") as stream:
                return _decode(stream, longest)
        return _decode(io.BytesIO(data) if isinstance(data, bytes) else data, longest)
    except InputError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"The file cannot be opened: {error.strerror}.") from error
    except MemoryError as error:
        raise InputError("There is too little memory to open the image.") from error
    except Exception as error:  # Each codec has its own exceptions for damaged data.
        raise InputError("The image is truncated or damaged.") from error


def encode_png(pixels: Pixels) -> bytes:
    """A picture as a PNG file, compressed lightly for speed."""
    import cv2

    ordered = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    return cv2.imencode(".png", ordered)[1].tobytes()


def encode_compactly(pixels: Pixels) -> bytes:
    """A picture as a lossless file. In colour that is WebP, which is half the size of PNG."""
    if pixels.ndim == 2 or max(pixels.shape) > _WEBP_SIDE:
        return encode_png(pixels)
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "WEBP", lossless=True, method=0, quality=50)
    return stream.getvalue()
