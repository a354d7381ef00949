"""The five covariance structures side by side."""

import numpy as np
from PIL import Image, ImageDraw
lazy import pandas as pd
lazy import plotly.graph_objects as go
lazy from matplotlib.figure import Figure

from tdcore.analysis.explanation.structures import ERROR, EXAMPLES, ClassGaussians
from tdcore.arrays import Floats, Pixels
from tdcore.figures.models import PictureRow, rows_figure
from tdcore.figures.pictures import ink_picture, mosaic, signed_picture
from tdcore.figures.style import MUTED, SERIES, new_chart

_MARKERS = ("circle", "square", "diamond", "x", "triangle-up")
_SAMPLES = 9
_MATRIX_PIXELS = 256


def _enlarged(picture: Pixels, scale: int) -> Pixels:
    return picture.repeat(scale, axis=0).repeat(scale, axis=1)


def correlation_pictures(maps: dict[str, Floats]) -> list[Pixels]:
    """The mean letter, which comes first, and then each map of correlations, pixel for pixel."""
    mean, *correlations = maps.values()
    return [ink_picture(mean), *(signed_picture(own, limit=1) for own in correlations)]


def correlation_figure(maps: dict[str, Floats], row: int, column: int) -> Figure:
    """The same for print, with the chosen pixel outlined."""
    outlined = []
    for picture in correlation_pictures(maps):
        scale = _MATRIX_PIXELS // len(picture)
        box = np.array([column, row, column + 1, row + 1]) * scale - [0, 0, 1, 1]
        image = Image.fromarray(_enlarged(picture, scale))
        ImageDraw.Draw(image).rectangle(box.tolist(), outline=SERIES[2], width=3)
        outlined.append(np.asarray(image))
    return rows_figure([PictureRow("", outlined, [""] * len(outlined))], list(maps))


def likelihood_html(seen: dict[str, float], unseen: dict[str, float]) -> str:
    """For each structure, a line from its likelihood on its examples to that on unseen letters."""
    low, high = min(*seen.values(), *unseen.values()), max(*seen.values(), *unseen.values())
    cells = ["<p>Log likelihood a pixel: ○ of its own examples, ● of unseen letters</p>"]
    for title in seen:
        left, right = sorted(100 * (one[title] - low) / (high - low or 1) for one in (seen, unseen))
        kind = "rising" if unseen[title] > seen[title] else ""
        line = f'<i class="{kind}" style="left:{left:.1f}%;width:{right - left:.1f}%"></i>'
        cells.append(f"<span>{title}</span><div>{line}</div><span>{unseen[title]:+.2f}</span>")
    return f'<div class="likelihoods">{"".join(cells)}</div>'


def matrix_rows(gaussians: ClassGaussians) -> list[PictureRow]:
    """Each covariance matrix above its inverse: Figure 2 of Dahmen et al., with real values.

    A row shares one scale. Colour follows the square root, so that weak entries show.
    """
    rows = []
    scale = max(1, _MATRIX_PIXELS // gaussians.mean.size)
    for title, matrices in (("Covariance", gaussians.matrices), ("Inverse", gaussians.inverses)):
        roots = [np.sign(own) * np.sqrt(np.abs(own)) for own in matrices.values()]
        limit = float(np.median([own.diagonal().mean() for own in roots]))
        pictures = [_enlarged(signed_picture(own, limit=limit), scale) for own in roots]
        rows.append(PictureRow(title, pictures, [""] * len(pictures)))
    return rows


def sample_row(gaussians: ClassGaussians) -> PictureRow:
    """Some training letters, and letters drawn at random from each structure's Gaussian."""
    sheets = []
    for letters in (gaussians.letters[:_SAMPLES], *gaussians.samples(_SAMPLES).values()):
        pictures = [ink_picture(letter, 32) for letter in letters]
        sheets.append(mosaic([*pictures, *[None] * (_SAMPLES - len(pictures))], columns=3, gap=5))
    return PictureRow("", sheets, [""] * len(sheets))


def learning_chart(table: pd.DataFrame, measure: str, count: int) -> go.Figure:
    """One column of the table against the number of examples, with a line at `count`."""
    traces = [
        {
            "type": "scatter",
            "x": rows[EXAMPLES].tolist(),
            "y": rows[measure].tolist(),
            "name": title,
            "mode": "lines+markers",
            "line": {"color": SERIES[index]},
            "marker": {"symbol": _MARKERS[index], "size": 8},
        }
        for index, (title, rows) in enumerate(table.groupby("Structure", sort=False))
    ]
    line = {"type": "line", "x0": count, "x1": count, "y0": 0, "y1": 1, "yref": "paper"}
    return new_chart(
        *traces,
        xaxis={"type": "log", "title": EXAMPLES, "tickvals": table[EXAMPLES].unique().tolist()},
        yaxis={"title": measure, "rangemode": "tozero" if measure == ERROR else "normal"},
        shapes=[line | {"line": {"color": MUTED, "dash": "dot"}}],
        height=360,
    )
