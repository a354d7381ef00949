"""The five covariance structures side by side."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tdcore.analysis.structures import ERROR, EXAMPLES, LIKELIHOOD, ClassGaussians
from tdcore.figures.models import PictureRow
from tdcore.figures.pictures import data_uri, ink_picture, mosaic, signed_picture
from tdcore.figures.style import INK, MUTED, RULE, SERIES, new_chart

_MARKERS = ("circle", "square", "diamond", "x", "triangle-up")
_SAMPLES = 9
_MATRIX_PIXELS = 256


def correlation_chart(gaussians: ClassGaussians, row: int, column: int) -> go.Figure:
    """The mean letter, then what one pixel is correlated with under each structure.

    Every pixel carries an unseen marker, so that a click reports its column as x and row as y.
    """
    correlations = gaussians.correlations(row, column)
    panels = [("Mean letter", gaussians.mean, ink_picture(gaussians.mean), "ink")]
    panels += [
        (title, values, signed_picture(values, limit=1), "correlation")
        for title, values in correlations.items()
    ]
    side = len(gaussians.mean)
    rows, columns = np.indices((side, side)).reshape(2, -1) + 1
    traces, layout, titles = [], {}, []
    for index, (title, values, picture, quantity) in enumerate(panels):
        number = str(index + 1) if index else ""
        axes = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        traces += [
            go.Image(source=data_uri(picture), x0=1, y0=1, hoverinfo="skip", **axes),
            go.Scatter(
                x=columns,
                y=rows,
                mode="markers",
                marker={"symbol": "square", "size": 150 / side, "color": "rgba(0,0,0,0)"},
                text=[f"{value:.2f}" for value in values.ravel()],
                hovertemplate=f"row %{{y}}, column %{{x}}<br>{quantity} %{{text}}<extra></extra>",
                **axes,
            ),
            go.Scatter(
                x=column + 1 + np.array([-0.5, 0.5, 0.5, -0.5, -0.5]),
                y=row + 1 + np.array([-0.5, -0.5, 0.5, 0.5, -0.5]),
                mode="lines",
                line={"color": INK if index else SERIES[2], "width": 2},
                hoverinfo="skip",
                **axes,
            ),
        ]
        frame = {"showticklabels": False, "showgrid": False, "fixedrange": True, "ticks": ""}
        frame |= {"showline": True, "mirror": True, "linecolor": RULE, "constrain": "domain"}
        left, right = (index + 0.03) / len(panels), (index + 0.97) / len(panels)
        layout[f"xaxis{number}"] = frame | {
            "domain": (left, right),
            "range": (0.5, side + 0.5),
            "anchor": axes["yaxis"],
        }
        layout[f"yaxis{number}"] = frame | {"range": (side + 0.5, 0.5), "anchor": axes["xaxis"]}
        place = {"xref": f"x{number} domain", "yref": f"y{number} domain", "x": 0.5, "y": 1}
        titles.append({"text": title, "showarrow": False, "yanchor": "bottom", **place})
    margin = {"l": 1, "r": 1, "t": 26, "b": 2}
    return new_chart(
        *traces, **layout, annotations=titles, showlegend=False, height=185, margin=margin
    )


def matrix_rows(gaussians: ClassGaussians) -> list[PictureRow]:
    """Each covariance matrix above its inverse: Figure 2 of Dahmen et al., with real values.

    A row shares one scale. Colour follows the square root, so that weak entries show.
    """
    rows = []
    scale = max(1, _MATRIX_PIXELS // gaussians.mean.size)
    for title, matrices in (("Covariance", gaussians.matrices), ("Inverse", gaussians.inverses())):
        roots = [np.sign(own) * np.sqrt(np.abs(own)) for own in matrices.values()]
        limit = float(np.median([own.diagonal().mean() for own in roots]))
        crisp = [own.repeat(scale, axis=0).repeat(scale, axis=1) for own in roots]
        pictures = [signed_picture(own, limit=limit) for own in crisp]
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
