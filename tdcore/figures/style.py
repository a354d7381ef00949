"""One look for every figure: ink on a pale ground, one accent, colour-blind-safe scales."""

import html
from functools import cache
from pathlib import Path
from typing import Any

lazy import matplotlib as mpl
lazy import plotly.graph_objects as go
lazy from matplotlib import font_manager
lazy from matplotlib.figure import Figure
lazy from matplotlib.rcsetup import cycler

from tdcore.paths import assets_folder

INK = "#26211c"
MUTED = "#6b6258"
RULE = "#ddd5c7"
GROUND = "#fcfaf5"
PANEL = "#f3eee3"
ACCENT = "#9c2f1f"
"""The red of a rubric. On the diverging scale it means more ink."""
BLUE = "#1f5c8f"
"""The accent's opposite: less ink, or the second of two things compared."""

SERIES = (ACCENT, BLUE, "#c98a00", "#3d9c8a", INK, "#b07aa8", "#6fb1dd", "#8c8378")
DIVERGING = (BLUE, "#8fb4d1", "#ffffff", "#dc9a85", ACCENT)
SEQUENTIAL = ("#ffffff", "#ecc9b5", "#cf7f63", ACCENT, "#4d130b")

FONT = "Cardo"
OTHER_SCRIPTS = ("Noto Sans Coptic", "Noto Sans Glagolitic")
FONT_STACK = ", ".join((FONT, *OTHER_SCRIPTS, "Georgia", "serif"))


def font_file() -> Path:
    """Cardo, which has the medieval Latin, Greek and Hebrew signs that labels use."""
    return assets_folder() / "fonts" / "Cardo104s.ttf"


def plain(text: object) -> str:
    """A user's text, made literal for Plotly. Matplotlib text under `new_figure` needs nothing."""
    return html.escape(str(text), quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def new_figure(width: float = 7.0, height: float = 4.0, **options: Any) -> Figure:
    """A Matplotlib figure of this size in inches, free of pyplot and so safe in any thread."""
    set_up_matplotlib()
    return Figure(figsize=(width, height), **{"layout": "constrained", **options})


def new_chart(*traces: Any, **layout: Any) -> go.Figure:
    """A Plotly figure of these traces."""
    return go.Figure(list(traces), {"template": plotly_template(), **layout})


@cache
def set_up_matplotlib() -> None:
    """Give Matplotlib the font and colours, and stop it reading `$x$` as mathematics."""
    for path in font_file().parent.glob("*.ttf"):
        font_manager.fontManager.addfont(path)
    mpl.rcParams.update(
        {
            "font.family": [FONT, *OTHER_SCRIPTS, "DejaVu Sans"],
            "font.size": 11,
            "text.parse_math": False,
            "text.color": INK,
            "axes.labelcolor": INK,
            "axes.edgecolor": MUTED,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.prop_cycle": cycler(color=SERIES),
            "xtick.color": MUTED,
            "ytick.color": MUTED,
            "grid.color": RULE,
            "legend.frameon": False,
            "pdf.fonttype": 42,
        }
    )


@cache
def plotly_template() -> go.layout.Template:
    """The same look for Plotly."""
    axis = {
        "automargin": True,
        "gridcolor": "#ece6d9",
        "linecolor": MUTED,
        "zeroline": False,
        "title": {"standoff": 8},
    }
    return go.layout.Template(
        layout={
            "font": {"family": FONT_STACK, "size": 15, "color": INK},
            "title": {"x": 0, "xref": "paper", "font": {"size": 17}, "automargin": True},
            "colorway": SERIES,
            "colorscale": {"sequential": SEQUENTIAL, "diverging": DIVERGING},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
            "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
            "hoverlabel": {"bgcolor": "white", "font": {"family": FONT_STACK, "color": INK}},
            "xaxis": axis,
            "yaxis": axis,
        }
    )
