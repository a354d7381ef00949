"""The five covariance structures side by side."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from PIL import Image, ImageDraw

from tdcore.analysis.explanation.structures import ERROR, EXAMPLES, LIKELIHOOD, ClassGaussians
from tdcore.arrays import Pixels
from tdcore.figures.models import PictureRow
from tdcore.figures.pictures import ink_picture, mosaic, signed_picture
from tdcore.figures.style import MUTED, SERIES, new_chart

_MARKERS = ("circle", "square", "diamond", "x", "triangle-up")
_SAMPLES = 9
_MATRIX_PIXELS = 256


def _enlarged(picture: Pixels, scale: int) -> Pixels:
    return picture.repeat(scale, axis=0).repeat(scale, axis=1)


def correlation_row(gaussians: ClassGaussians, row: int, column: int) -> PictureRow:
    """The mean letter, then what one pixel, which is outlined, correlates with under each."""
    maps = gaussians.correlations(row, column).values()
    pictures = [ink_picture(gaussians.mean), *(signed_picture(own, limit=1) for own in maps)]
    scale = _MATRIX_PIXELS // len(gaussians.mean)
    box = np.array([column, row, column + 1, row + 1]) * scale - [0, 0, 1, 1]
    outlined = []
    for picture in pictures:
        image = Image.fromarray(_enlarged(picture, scale))
        ImageDraw.Draw(image).rectangle(box.tolist(), outline=SERIES[2], width=3)
        outlined.append(np.asarray(image))
    return PictureRow("", outlined, [""] * len(outlined))


def matrix_rows(gaussians: ClassGaussians) -> list[PictureRow]:
    """Each covariance matrix above its inverse: Figure 2 of Dahmen et al., with real values.

    A row shares one scale. Colour follows the square root, so that weak entries show.
    """
    rows = []
    scale = max(1, _MATRIX_PIXELS // gaussians.mean.size)
    for title, matrices in (("Covariance", gaussians.matrices), ("Inverse", gaussians.inverses())):
        roots = [np.sign(own) * np.sqrt(np.abs(own)) for own in matrices.values()]
        limit = float(np.median([own.diagonal().mean() for own in roots]))
        pictures = [_enlarged(signed_picture(own, limit=limit), scale) for own in roots]
        rows.append(PictureRow(title, pictures, [""] * len(pictures)))
    return rows


def sample_row(gaussians: ClassGaussians) -> PictureRow:
    """Some training letters, and letters drawn at random from each structure's Gaussian."""
    sheets = []
    for letters in (gaussians.letters[:_SAMPLES], *gaussians.samples(_SAMPLES).values()):
        pictures = [ink_picture(letter, 64) for letter in letters]
        sheets.append(mosaic([*pictures, *[None] * (_SAMPLES - len(pictures))], columns=3, gap=10))
    return PictureRow("", sheets, [""] * len(sheets))


def learning_chart(table: pd.DataFrame, count: int) -> go.Figure:
    """Likelihood and error against the number of examples, with a line at `count`."""
    traces = []
    for index, (title, rows) in enumerate(table.groupby("Structure", sort=False)):
        style = {
            "x": rows[EXAMPLES],
            "name": title,
            "legendgroup": title,
            "mode": "lines+markers",
            "line": {"color": SERIES[index]},
            "marker": {"symbol": _MARKERS[index], "size": 8},
        }
        traces += [
            go.Scatter(y=rows[LIKELIHOOD], **style),
            go.Scatter(y=rows[ERROR], xaxis="x2", yaxis="y2", showlegend=False, **style),
        ]
    across = {"type": "log", "title": EXAMPLES, "tickvals": table[EXAMPLES].unique()}
    line = {"type": "line", "x0": count, "x1": count, "y0": 0, "y1": 1, "yref": "paper"}
    return new_chart(
        *traces,
        xaxis=across | {"domain": (0, 0.45)},
        xaxis2=across | {"domain": (0.55, 1), "anchor": "y2"},
        yaxis={"title": "Log likelihood a pixel"},
        yaxis2={"title": ERROR, "anchor": "x2", "rangemode": "tozero"},
        shapes=[
            line | {"xref": axis, "line": {"color": MUTED, "dash": "dot"}} for axis in ("x", "x2")
        ],
        height=360,
    )
