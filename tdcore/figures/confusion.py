"""Table 2 of Sona et al. as a chart whose cells can be clicked."""

import html

import numpy as np
lazy import plotly.graph_objects as go

from tdcore.arrays import Floats, Ints
from tdcore.figures.pictures import signed_picture
from tdcore.figures.style import INK, RULE, new_chart, plain
lazy from tdcore.analysis.evaluation import Outcome

_MOST_NUMBERED = 32
_MOST_CLICKED_EMPTY = 64
_SCALE = [(0, "#a9c6dc"), (0.5, "#ffffff"), (1, "#dc8a72")]


def _shades(counts: Ints) -> Floats:
    """From -1 to 1. Errors have a scale of their own, or the diagonal would drown them."""
    right = np.eye(len(counts), counts.shape[1], dtype=np.bool_)
    errors = np.sqrt(counts / counts[~right].max(initial=1))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return np.asarray(np.where(right, -shares, errors))


def confusion_html(outcome: Outcome) -> str:
    """The same matrix as a plain table, light enough to be drawn again at each step of a run."""
    counts = outcome.confusion()[:_MOST_CLICKED_EMPTY, : _MOST_CLICKED_EMPTY + 1]
    names = [html.escape(str(label)) for label in (*outcome.classes, "?")]
    colours = signed_picture(_shades(counts), limit=2)
    lines = ["<td></td>" + "".join(f"<th>{name}</th>" for name in names[: counts.shape[1]])]
    for name, row, shades in zip(names, counts, colours, strict=False):
        cells = (
            f'<td style="background:#{shade.tobytes().hex()}">{count or ""}</td>'
            for count, shade in zip(row, shades, strict=True)
        )
        lines.append(f"<th>{name}</th>{''.join(cells)}")
    return f'<table class="confusion"><tr>{"</tr><tr>".join(lines)}</tr></table>'


def confusion_chart(outcome: Outcome, chosen: tuple[int, int] | None = None) -> go.Figure:
    """True classes down, answers across, rejects last. A point's x and y are its column and row."""
    counts = outcome.confusion()
    size = len(counts)
    names = [plain(label) for label in outcome.classes]
    answers = [*(f"read as {name}" for name in names), "rejected"]
    # A click opens the nearest square, so an empty cell needs one too, unless they are too many.
    is_complete = size <= _MOST_CLICKED_EMPTY
    rows, columns = np.nonzero(counts + is_complete)
    cell = 400 / (size + 1)
    ticks = {"showgrid": False, "showline": False, "fixedrange": True, "tickangle": 0}
    ticks["tickfont"] = {"size": float(np.clip(cell, 7, 15))}  # type: ignore[assignment]
    outlines = [(size - 0.5, size + 0.5, -0.5, size - 0.5, RULE)]
    if chosen:
        outlines.append((chosen[1] - 0.5, chosen[1] + 0.5, chosen[0] - 0.5, chosen[0] + 0.5, INK))
    return new_chart(
        {
            "type": "heatmap",
            "z": _shades(counts).round(2).tolist(),
            "zmin": -1,
            "zmax": 1,
            "colorscale": _SCALE,
            "showscale": False,
            "xgap": 1,
            "ygap": 1,
            "hoverinfo": "skip",
        },
        # Plotly reports no click on a heatmap, so clear squares lie over it.
        {
            "type": "scatter",
            "x": columns.tolist(),
            "y": rows.tolist(),
            "mode": "markers+text" if size <= _MOST_NUMBERED else "markers",
            "text": [str(count or "") for count in counts[rows, columns]],
            "textfont": {"size": float(np.clip(0.7 * cell, 9, 15)), "color": INK},
            "marker": {"symbol": "square", "size": 3, "color": "rgba(0,0,0,0)"},
            "unselected": {"textfont": {"color": INK}},
            "hovertext": [
                f"{names[row]} {answers[column]}: {counts[row, column]}"
                for row, column in zip(rows, columns, strict=True)
            ],
            "hoverinfo": "text",
        },
        xaxis={
            **ticks,
            "title": "Read as",
            "side": "top",
            "range": [-0.5, size + 0.5],
            "tickvals": list(range(size + 1)),
            "ticktext": [*names, "?"],
        },
        yaxis={
            **ticks,
            "title": "True letter",
            "range": [size - 0.5, -0.5],
            "tickvals": list(range(size)),
            "ticktext": names,
        },
        shapes=[
            {"type": "rect", "x0": x0, "x1": x1, "y0": y0, "y1": y1, "line": {"color": colour}}
            for x0, x1, y0, y1, colour in outlines
        ],
        hoverdistance=-1 if is_complete else 2,
        height=470,
        dragmode=False,
    )
