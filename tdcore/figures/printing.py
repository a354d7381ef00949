"""A Plotly chart drawn again in Matplotlib, so that it can be saved as PDF without a browser.

It knows what our charts use: scatter, bar and heatmap traces, lines and rectangles as shapes, and
linear, log or category axes, each pair in a domain of its own.
"""

import html
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Rectangle
from matplotlib.ticker import MultipleLocator
lazy import plotly.graph_objects as go
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from tdcore.figures.style import INK, SEQUENTIAL, SERIES, new_figure

_POINTS = 0.75
"""In a pixel."""
_DASHES = {"dot": ":", "dash": "--", "dashdot": "-."}
_MARKERS = {"square": "s", "diamond": "D", "x": "X", "triangle-up": "^", "star": "*"}


def chart_figure(chart: go.Figure) -> Figure:
    """The chart as a figure for print."""
    layout = chart.layout
    figure = new_figure(7.5, (layout.height or 450) / 96)
    traces = [
        trace for trace in chart.data if layout[_axis_name(trace.yaxis, "y")].visible is not False
    ]
    pairs = list(dict.fromkeys((trace.xaxis or "x", trace.yaxis or "y") for trace in traces))
    across = sorted({_domain(layout, x) for x, _ in pairs})
    down = sorted({_domain(layout, y) for _, y in pairs}, reverse=True)
    grid = figure.add_gridspec(len(down), len(across), height_ratios=[b - a for a, b in down])
    for x, y in pairs:
        axes = figure.add_subplot(
            grid[down.index(_domain(layout, y)), across.index(_domain(layout, x))]
        )
        for number, trace in enumerate(traces):
            if (trace.xaxis or "x", trace.yaxis or "y") == (x, y):
                _DRAW[trace.type](axes, trace, SERIES[number % len(SERIES)])
        for shape in layout.shapes:
            if (shape.xref or "x") in (x, "paper") and (shape.yref or "y") in (y, "paper"):
                _shape(axes, shape)
        _scale(
            axes, "x", layout[_axis_name(x, "x")], layout[_axis_name(x, "x")].anchor in (None, y)
        )
        _scale(axes, "y", layout[_axis_name(y, "y")], True)
    if layout.title.text:
        figure.suptitle(_text(layout.title.text))
    has_names = any(axes.get_legend_handles_labels()[0] for axes in figure.axes)
    if has_names and layout.showlegend is not False:
        figure.legend(loc="outside upper left", ncols=3)
    return figure


def _axis_name(reference: str | None, direction: str) -> str:
    return f"{direction}axis{(reference or '')[1:]}"


def _domain(layout: Any, reference: str) -> tuple[float, ...]:
    return tuple(layout[_axis_name(reference, reference[0])].domain or (0, 1))


def _text(markup: object) -> str:
    return html.unescape(re.sub("<[^>]*>", "", str(markup).replace("<br>", "\n")))


def _colour(colour: Any, usual: Any = INK) -> Any:
    if isinstance(colour, str) and colour.startswith("rgb"):
        numbers = [float(number) for number in re.findall(r"[\d.]+", colour)]
        return (*(number / 255 for number in numbers[:3]), *numbers[3:])
    return usual if colour is None else colour


def _values(values: Sequence[Any]) -> list[Any]:
    return [_text(value) if isinstance(value, str) else value for value in values]


def _label(trace: Any) -> str | None:
    return _text(trace.name) if trace.name and trace.showlegend is not False else None


def _scatter(axes: Axes, trace: Any, usual: str) -> None:
    mode, marker, x, y = (
        trace.mode or "lines+markers",
        trace.marker,
        _values(trace.x),
        _values(trace.y),
    )
    colour = _colour(trace.line.color, _colour(marker.color, usual))
    ink = _colour(marker.color, colour)
    symbol = marker.symbol or "circle"
    axes.plot(
        x,
        y,
        color=colour,
        linestyle=_DASHES.get(trace.line.dash, "-") if "lines" in mode else "",
        marker=_MARKERS.get(symbol.removesuffix("-open"), "o") if "markers" in mode else "",
        markersize=_POINTS * (marker.size or 6),
        markeredgecolor=ink,
        markerfacecolor="none" if symbol.endswith("-open") else ink,
        label=_label(trace),
    )
    if trace.error_x.array is not None:
        axes.errorbar(x, y, xerr=trace.error_x.array, fmt="none", color=colour)
    if "text" in mode:
        rise = 9 if "top" in (trace.textposition or "") else 0
        look: dict[str, Any] = {
            "ha": "center",
            "va": "center",
            "size": _POINTS * (trace.textfont.size or 13),
        }
        for text, point in zip(trace.text, zip(x, y, strict=True), strict=True):
            axes.annotate(_text(text), point, (0, rise), textcoords="offset points", **look)


def _bar(axes: Axes, trace: Any, usual: str) -> None:
    x, y = _values(trace.x), _values(trace.y)
    look = {"color": _colour(trace.marker.color, usual), "label": _label(trace)}
    axes.barh(y, x, **look) if trace.orientation == "h" else axes.bar(x, y, **look)


def _heatmap(axes: Axes, trace: Any, usual: str) -> None:
    cells = np.asarray(trace.z, float)
    stops = [(at, _colour(colour)) for at, colour in trace.colorscale or ()] or SEQUENTIAL
    rows, columns = (np.arange(count + 1) - 0.5 for count in cells.shape)
    colours = LinearSegmentedColormap.from_list("", stops)
    axes.pcolormesh(columns, rows, cells, cmap=colours, vmin=trace.zmin, vmax=trace.zmax)
    for axis, names in ((axes.xaxis, trace.x), (axes.yaxis, trace.y)):
        if names is not None:
            axis.set_ticks(range(len(names)), _values(names))
    if trace.texttemplate:
        for (row, column), text in np.ndenumerate(trace.text):
            axes.text(column, row, _text(text), ha="center", va="center", size=7)


_DRAW = {"scatter": _scatter, "bar": _bar, "heatmap": _heatmap}


def _shape(axes: Axes, shape: Any) -> None:
    look = {"color": _colour(shape.line.color), "linestyle": _DASHES.get(shape.line.dash, "-")}
    if shape.yref == "paper":
        look["transform"] = axes.get_xaxis_transform()
    elif shape.xref == "paper":
        look["transform"] = axes.get_yaxis_transform()
    if shape.type == "line":
        axes.plot([shape.x0, shape.x1], [shape.y0, shape.y1], **look)
    else:
        size = shape.x1 - shape.x0, shape.y1 - shape.y0
        axes.add_patch(Rectangle((shape.x0, shape.y0), *size, fill=False, **look))


def _scale(axes: Axes, direction: str, given: Any, is_labelled: bool) -> None:
    """Set one axis as Plotly's layout describes it."""
    axis = axes.xaxis if direction == "x" else axes.yaxis
    if given.type == "log":
        axes.set(**{f"{direction}scale": "log"})
        axes.minorticks_off()
    if given.tickvals is not None:
        names = given.tickvals if given.ticktext is None else given.ticktext
        size = _POINTS * (given.tickfont.size or 14)
        axis.set_ticks(given.tickvals, [_text(name) for name in names], size=size)
    elif given.dtick and given.type != "category":
        axis.set_major_locator(MultipleLocator(given.dtick))
    if given.range:
        axes.set(**{f"{direction}lim": given.range})
    elif given.rangemode == "tozero":
        axes.set(**{f"{direction}lim": (0, None)})
    if given.autorange == "reversed":
        axis.set_inverted(True)
    if given.side == "top":
        axes.xaxis.tick_top()
        axes.xaxis.set_label_position("top")
    if given.title.text and is_labelled:
        axis.set_label_text(_text(given.title.text))
