"""Published error rates beside measured ones."""

import plotly.graph_objects as go

from tdcore.analysis.papers.results import MEASURED, OURS, PUBLISHED, STANDARD_ERROR, SYSTEM, Result
from tdcore.figures.style import ACCENT, BLUE, INK, new_chart


def reproduction_chart(result: Result) -> go.Figure:
    """One line a system. The bar on a measured figure spans two standard errors each way."""
    table = result.table()
    markers = {
        PUBLISHED: {"symbol": "circle-open", "size": 12, "color": INK, "line": {"width": 2}},
        MEASURED: {"symbol": "circle", "size": 9, "color": ACCENT},
        OURS: {"symbol": "diamond", "size": 9, "color": BLUE},
    }
    traces = {
        name: go.Scatter(
            x=table[name],
            y=table[SYSTEM],
            name=name,
            mode="markers",
            marker=marker,
            hovertemplate="%{y}: %{x:.2f}%",
        )
        for name, marker in markers.items()
        if name in table
    }
    if MEASURED in traces:
        traces[MEASURED].error_x = {"array": 2 * table[STANDARD_ERROR], "width": 0, "color": ACCENT}
    return new_chart(
        *traces.values(),
        xaxis={"title": "% wrong", "rangemode": "tozero"},
        yaxis={"type": "category", "range": (len(table) - 0.5, -0.5), "dtick": 1},
        showlegend=True,
        height=110 + min(32 * len(table), 340),
    )
