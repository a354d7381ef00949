"""Letters and tangents as pictures: uint8 arrays, 255 for white, and their PNG files."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageColor

from tdcore.arrays import Floats, Pixels
from tdcore.figures.style import DIVERGING, INK


def _ramp(colours: Sequence[str]) -> Pixels:
    """255 colours through evenly spaced stops: an odd number, so that one is the exact middle."""
    stops = np.array([ImageColor.getrgb(colour) for colour in colours])
    along = np.linspace(0, len(stops) - 1, 255)
    channels = [np.interp(along, np.arange(len(stops)), channel) for channel in stops.T]
    return np.stack(channels, axis=1).round().astype(np.uint8)


_INK_RAMP = _ramp(["#ffffff", INK])
_SIGNED_RAMP = _ramp(DIVERGING)


def ink_picture(image: Floats, size: int | None = None) -> Pixels:
    """An (h, w) image with ink = 1 as dark on light, (h, w, 3), or enlarged to `size` high."""
    return _coloured(image, _INK_RAMP, size)


def signed_picture(image: Floats, size: int | None = None, limit: float | None = None) -> Pixels:
    """A tangent or residual: red for more ink, blue for less, white at zero.

    `limit` is the value given full colour. Pass one to put several pictures on one scale.
    """
    limit = limit or float(np.abs(image).max()) or 1.0
    return _coloured(0.5 + image / (2 * limit), _SIGNED_RAMP, size)


def _coloured(levels: Floats, ramp: Pixels, size: int | None) -> Pixels:
    if size:
        # Interpolating the values, not the colours, keeps strokes smooth and zero white.
        shape = (round(size * levels.shape[1] / levels.shape[0]), size)
        enlarged = Image.fromarray(levels.astype(np.float32)).resize(
            shape, Image.Resampling.BICUBIC
        )
        levels = np.asarray(enlarged)
    return ramp.take(np.rint(np.clip(levels, 0, 1) * 254).astype(np.uint8), axis=0)


def fitted(picture: Pixels, size: int) -> Pixels:
    """A picture of any shape, scaled to fit and centred on a white square, (size, size, 3)."""
    image = Image.fromarray(picture).convert("RGB")
    scale = size / max(image.size)
    width, height = (max(1, round(side * scale)) for side in image.size)
    square = Image.new("RGB", (size, size), "white")
    corner = ((size - width) // 2, (size - height) // 2)
    square.paste(image.resize((width, height), Image.Resampling.BICUBIC), corner)
    return np.asarray(square)


def mosaic(pictures: Sequence[Pixels | None], columns: int | None = None, gap: int = 4) -> Pixels:
    """Pictures centred in equal cells on white, row by row. None leaves a cell empty."""
    shapes = [picture.shape[:2] for picture in pictures if picture is not None]
    height, width = np.max(shapes or [(1, 1)], axis=0) + gap
    columns = columns or max(1, len(pictures))
    rows = max(1, -(-len(pictures) // columns))
    sheet = np.full((rows * height - gap, columns * width - gap, 3), 255, dtype=np.uint8)
    for place, picture in enumerate(pictures):
        if picture is not None:
            h, w = picture.shape[:2]
            top = place // columns * height + (height - gap - h) // 2
            left = place % columns * width + (width - gap - w) // 2
            sheet[top : top + h, left : left + w] = np.atleast_3d(picture)
    return sheet


def png_bytes(picture: Pixels) -> bytes:
    """The picture as a PNG file."""
    file = io.BytesIO()
    image = Image.fromarray(picture)
    if image.mode == "RGB" and (colours := image.getcolors()):
        # Few enough colours for a palette, which makes a third of the bytes to compress and send.
        palette = np.array([colour for _, colour in colours])
        weights = np.array([1, 1 << 8, 1 << 16], np.int32)
        palette = palette[np.argsort(palette @ weights)]
        image = Image.fromarray(
            np.searchsorted(palette @ weights, picture @ weights).astype(np.uint8)
        )
        image.putpalette(palette.astype(np.uint8).tobytes())
    image.save(file, "PNG", compress_level=1)
    return file.getvalue()


def file_uri(data: bytes, media_type: str) -> str:
    """A file as an address that holds it whole."""
    return f"data:{media_type};base64,{base64.b64encode(data).decode('ascii')}"


def data_uri(picture: Pixels) -> str:
    """A picture as such an address, without loss, for HTML or Plotly."""
    return file_uri(png_bytes(picture), "image/png")


def jpeg_uri(picture: Pixels | Image.Image, quality: int = 85) -> str:
    """A photograph as such an address."""
    file = io.BytesIO()
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    image.convert("RGB").save(file, "JPEG", quality=quality)
    return file_uri(file.getvalue(), "image/jpeg")
