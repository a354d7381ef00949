"""The Start page's picture. It is drawn without Matplotlib, which is slow to load."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tdcore.analysis.explanation.sketch import Sketch
from tdcore.arrays import Pixels
from tdcore.figures.pictures import fitted, ink_picture, mosaic, signed_picture
from tdcore.figures.style import INK, font_file

# Streamlit resamples, and so blurs, a picture of more than 1,460 pixels across.
_WIDTH, _MARGIN, _HEAD, _GAP = 1440, 184, 30, 3
_SPREADS = 1.5
"""How far the last two rows move along the tangent."""


def sketch_picture(sketch: Sketch, examples_title: str) -> Pixels:
    """A column a letter: an example, the centroid, the tangent, and the centroid moved each way."""
    count = len(sketch.letters)
    size = (_WIDTH - _MARGIN) // count - _GAP
    step = _SPREADS * sketch.tangents
    rows = {
        examples_title: [fitted(crop, size) for crop in sketch.examples],
        "Centroid": [ink_picture(image, size) for image in sketch.centroids],
        "Tangent": [signed_picture(image, size) for image in sketch.tangents],
        "Centroid + tangent": [ink_picture(image, size) for image in sketch.centroids + step],
        "Centroid − tangent": [ink_picture(image, size) for image in sketch.centroids - step],
    }
    grid = mosaic([picture for row in rows.values() for picture in row], count, _GAP)
    edge = 3 * _GAP
    padding = ((_HEAD, edge), (_MARGIN + edge, edge), (0, 0))
    sheet = Image.fromarray(np.pad(grid, padding, constant_values=255))
    pen, font = ImageDraw.Draw(sheet), ImageFont.truetype(font_file(), 21)
    for place, title in enumerate(rows):
        pen.text((_MARGIN, _HEAD + (place + 0.5) * (size + _GAP)), title, INK, font, "rm")
    for place, letter in enumerate(sketch.letters):
        pen.text((_MARGIN + edge + (place + 0.5) * (size + _GAP), 22), letter, INK, font, "ms")
    return np.asarray(sheet)
