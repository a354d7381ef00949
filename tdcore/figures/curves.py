"""Charts of training, of accuracy against size, and of errors against rejects."""

from collections.abc import Sequence
from typing import Any

import numpy as np
lazy import pandas as pd
lazy import plotly.graph_objects as go

from tdcore.figures.style import ACCENT, BLUE, INK, MUTED, new_chart
lazy from tdcore.models.td_neuron.construction import Snapshot


def _line(x: Any, y: Any, name: str, colour: str, **options: Any) -> dict[str, Any]:
    look = {"mode": "lines", "line": {"color": colour, "dash": options.pop("dash", "solid")}}
    return {"type": "scatter", "x": list(x), "y": list(y), "name": name, **look, **options}


def training_chart(snapshots: Sequence[Snapshot]) -> go.Figure:
    """Held-out accuracy above and loss below, step by step, with a dot where a stage froze."""
    steps = np.arange(len(snapshots))
    accuracy = np.array([100 * snapshot.accuracy for snapshot in snapshots])
    loss = np.array([snapshot.loss for snapshot in snapshots])
    joint = np.array([snapshot.stage == "joint" for snapshot in snapshots])
    frozen = np.array([snapshot.settled for snapshot in snapshots]) & ~joint
    every = 1 + frozen.sum() // 9
    counts = [str(count) if count % every == 0 else "" for count in range(frozen.sum())]
    dots = {"mode": "markers+text", "text": counts, "textposition": "top center"}
    across = {"range": [-1, max(30, len(steps) + 2)], "showgrid": False}
    scales: dict[str, dict[str, Any]]
    if np.isnan(accuracy[0]):  # too few letters to hold any out
        scales = {"yaxis": {"visible": False}, "yaxis2": {"domain": [0, 1], "title": "Loss"}}
    else:
        scales = {
            "yaxis": {"domain": [0.46, 1], "title": "Held-out accuracy, %"},
            "yaxis2": {"domain": [0, 0.38], "title": "Loss"},
        }
    return new_chart(
        _line(steps, accuracy, "Held-out accuracy", ACCENT),
        _line(steps[frozen], accuracy[frozen], "Frozen", ACCENT, cliponaxis=False, **dots),
        _line(steps[-1:], accuracy[-1:], "Now", ACCENT, mode="markers"),
        _line(steps[-1:], loss[-1:], "Now", BLUE, yaxis="y2", mode="markers"),
        _line(steps[~joint], loss[~joint], "Loss", BLUE, yaxis="y2"),
        _line(steps[joint], loss[joint], "Loss, joint pass", BLUE, yaxis="y2", dash="dot"),
        xaxis={**across, "title": "Step of the optimiser", "anchor": "y2"},
        yaxis=scales["yaxis"],
        yaxis2={**scales["yaxis2"], "gridcolor": "#ece6d9"},
        showlegend=False,
        height=350,
        margin={"t": 20},
    )


def size_chart(table: pd.DataFrame, hss_name: str, polished: float) -> go.Figure:
    """Table 1 as error against the number of tangents, with the error after the joint pass."""
    series = [
        ("HSS % wrong", hss_name, BLUE, "solid"),
        ("TD % wrong, none rejected", "TD-neuron", ACCENT, "solid"),
        ("TD % wrong", "TD-neuron, after rejects", ACCENT, "dot"),
    ]
    return new_chart(
        *(
            _line(table["Tangents"], table[column], name, colour, dash=dash, mode="lines+markers")
            for column, name, colour, dash in series
        ),
        _line(
            [table["Tangents"].max()],
            [polished],
            "TD-neuron, after the joint pass",
            ACCENT,
            mode="markers",
            marker={"symbol": "star", "size": 14, "color": ACCENT},
        ),
        xaxis={"title": "Tangents", "dtick": 1},
        yaxis={"title": "Wrong, %", "rangemode": "tozero"},
        height=350,
    )


def reject_chart(curve: pd.DataFrame, now: dict[str, float], fitted: dict[str, float]) -> go.Figure:
    """Errors against rejects, marking the thresholds as they are now and as they were fitted."""

    def point(rates: dict[str, float], name: str, **marker: Any) -> dict[str, Any]:
        where = [rates["rejected"]], [rates["wrong"]]
        return _line(*where, name, INK, mode="markers", marker=marker, cliponaxis=False)

    return new_chart(
        _line(curve["rejected"], curve["wrong"], "As more are rejected", MUTED),
        point(fitted, "Fitted in training", symbol="circle-open", size=18, color=INK),
        point(now, "Now", size=11, color=ACCENT),
        xaxis={"title": "Rejected, %", "range": [0, max(50, now["rejected"] + 5)]},
        yaxis={"title": "Wrong, %", "rangemode": "tozero"},
        height=300,
    )
