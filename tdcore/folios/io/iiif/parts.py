"""The part of an image that a canvas shows, as when one photograph holds two facing pages."""

import re

import numpy as np

from tdcore.errors import InputError
from tdcore.folios.io.iiif.manifest import Canvas
from tdcore.imaging.decode import decode_image, encode_compactly

_NUMBER = r"(\d{1,9}(?:\.\d+)?)"
_REGION = re.compile(rf"(pct:|percent:)?{_NUMBER},{_NUMBER},{_NUMBER},{_NUMBER}")
_QUARTER_TURNS = {"90": -1, "180": 2, "270": 1}  # IIIF turns clockwise


def shown_part(data: bytes, canvas: Canvas, full_width: int) -> bytes:
    """An image's file, cut and turned as its canvas says.

    A region in pixels is of the image at `full_width`, or as it was fetched if that is 0.
    """
    region, turns = _REGION.search(canvas.part), _QUARTER_TURNS.get(canvas.rotation, 0)
    if not region and not turns:
        return data
    pixels = decode_image(data)
    if region:
        height, width = pixels.shape[:2]
        scale = np.array([width, height]) / 100 if region[1] else width / (full_width or width)
        corner, size = np.array(region.groups()[1:], float).reshape(2, 2) * scale
        (left, top), (right, bottom) = np.rint([corner, corner + size]).astype(int)
        pixels = pixels[top:bottom, left:right]
    if not pixels.size:
        raise InputError("The manifest shows a part of this page that lies outside its image.")
    return encode_compactly(np.ascontiguousarray(np.rot90(pixels, turns)))
