"""How many examples of each letter each document, hand or period has."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tdcore.analysis.curation.census import THIN
from tdcore.figures.style import FONT_STACK, PANEL, SEQUENTIAL, new_chart, plain

MOST_LETTERS = 40


def evidence_chart(counts: pd.DataFrame) -> go.Figure:
    """Counts as a grid, with thin cells tinted. Of many letters, the commonest are drawn."""
    columns = np.sort(np.argsort(-counts.sum(axis=0).to_numpy(), kind="stable")[:MOST_LETTERS])
    shown = counts.iloc[:, columns]
    cells = shown.to_numpy()
    grid = go.Heatmap(
        z=(cells > 0).astype(int) + (cells >= THIN),
        x=[plain(label) for label in shown.columns],
        y=[plain(group) for group in shown.index],
        text=cells,
        texttemplate="%{text}",
        hovertemplate="%{y}, %{x}: %{text}<extra></extra>",
        colorscale=[SEQUENTIAL[2], SEQUENTIAL[1], PANEL],
        zmin=0,
        zmax=2,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    axis = {
        "type": "category",
        "showgrid": False,
        "showline": False,
        "ticks": "",
        "automargin": True,
    }
    return new_chart(
        grid,
        height=70 + 24 * len(shown),
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
        xaxis={**axis, "side": "top", "tickfont": {"family": FONT_STACK, "size": 17}},
        yaxis={**axis, "autorange": "reversed"},
    )
