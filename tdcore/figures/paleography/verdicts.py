"""Figures of an answer: where it falls, what each letter added, and the reference's own record."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from tdcore.analysis.paleography.attribution.answers import HandAnswer
from tdcore.analysis.paleography.dating import DateAnswer, Dater
from tdcore.analysis.paleography.trust import Answer, Trust
from tdcore.corpus.years import year_text
from tdcore.figures.paleography.captions import score_axis, signed
from tdcore.figures.paleography.names import shortened, shortened_apart
from tdcore.figures.style import ACCENT, BLUE, INK, MUTED, RULE, new_figure

_HALF = (5.0, 2.9)
_MOST_BARS = 24
_NAMED = 12
_RANKED = 7
_PALE = "#b5ab9c"


def _new_axes(characters: int = 8, lines: float = 0) -> tuple[Figure, Axes]:
    """Axes with room for labels so long on the left, and so many more lines beneath.

    Fixed margins draw in half the time that a solved layout takes.
    """
    figure, left, bottom = new_figure(*_HALF, layout=None), 0.03 + 0.016 * characters, 0.18
    bottom += 0.035 * lines
    axes = figure.add_axes((left, bottom, 0.97 - left, 0.98 - bottom))
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.yaxis.set_label_coords(1 - 0.92 / (0.97 - left), 0.5)
    axes.set_title("", y=1)  # a title with no place of its own is fitted round every tick
    return figure, axes


def _name_nearest(axes: Axes, names: pd.Series, years: pd.Series, heights: pd.Series) -> None:
    """Name the nearest documents, passing over any whose name would cover another."""
    labels = shortened_apart(names, 24)
    across = (years - years.min()) / max(np.ptp(years), 1)
    up, named = heights / max(np.ptp(heights), 1e-9), list[int]()
    for place in range(len(names) if len(names) <= _NAMED else 3):
        if all(
            abs(up[place] - up[n]) > 0.09 or abs(across[place] - across[n]) > 0.7 for n in named
        ):
            named.append(place)
            early = across[place] < 0.5
            axes.annotate(
                labels[place],
                (years[place], heights[place]),
                (5 if early else -5, 3),
                textcoords="offset points",
                ha="left" if early else "right",
                size=9,
                bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 0.5},
                zorder=2,
            )


def _mark_years(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda year, _: year_text(year)))


def answer_figure(answer: Answer) -> Figure | None:
    """The date among the reference's documents, or the hands' scores. None if there is neither."""
    if isinstance(answer, HandAnswer):
        return _ranking_figure(answer) if len(answer.ranking) else None
    if answer.nearest is not None:
        return _date_figure(answer)
    if answer.strangeness is None or answer.strangeness <= answer.dater.novelty.limit:
        return None
    return _strangeness_figure(answer.strangeness, answer.dater.novelty.limit)


def _date_figure(answer: DateAnswer) -> Figure:
    assert answer.nearest is not None
    assert answer.year is not None
    assert answer.low is not None
    assert answer.high is not None
    (figure, axes), documents = _new_axes(), answer.nearest
    middles = (documents["from"] + documents["to"]) / 2
    _mark_interval(axes, answer.low, answer.high, answer.open, answer.span)
    axes.axvline(answer.year, color=ACCENT)
    axes.hlines(documents["likeness"], documents["from"], documents["to"], MUTED, linewidth=0.6)
    axes.scatter(middles, documents["likeness"], 16, INK, linewidths=0, zorder=3)
    _name_nearest(axes, documents["document"], middles, documents["likeness"])
    interval = f"Reference documents, and the 80% interval: {answer.interval_text}"
    axes.set(xlabel=interval, ylabel="Likeness to the query")
    axes.margins(y=0.14)
    _mark_years(axes.xaxis)
    return figure


def _mark_interval(
    axes: Axes, low: int, high: int, opened: str | None, span: tuple[int, int]
) -> None:
    """Shade the interval. An open side runs on past the end of the reference, under an arrow."""
    margin = 0.06 * (span[1] - span[0])
    edges, ends = (span[0] - margin, span[1] + margin), [float(low), float(high)]
    for side, (name, arrow) in enumerate((("before", "<"), ("after", ">"))):
        if opened in (name, "both"):
            ends[side] = edges[side]
            axes.axvline(span[side], color=MUTED, linestyle=":", linewidth=1)
            at = (edges[side] + span[side]) / 2
            axes.plot(at, 0.5, arrow, color=ACCENT, transform=axes.get_xaxis_transform())
    axes.axvspan(ends[0], ends[1], color=ACCENT, alpha=0.14, linewidth=0)
    axes.set_xlim(edges)


def _strangeness_figure(strangeness: float, limit: float) -> Figure:
    figure, axes = _new_axes(0)
    axes.axvspan(-limit, limit, color=RULE, linewidth=0)
    axes.text(0, 0.5, "where the reference's own\ndocuments fall", ha="center", va="center")
    axes.scatter([strangeness], [0.5], 90, ACCENT)
    axes.text(strangeness, 0.58, "the query", ha="center", color=ACCENT)
    axes.set(xlim=(-limit - 0.5, 1.15 * strangeness + 0.5), ylim=(0, 1), yticks=[])
    axes.set_xlabel("Distance from the reference's letters, in standard errors")
    axes.spines["left"].set_visible(False)
    return figure


def _ranking_figure(answer: HandAnswer) -> Figure:
    """The best of the known hands and, hollow, of the library's that were only compared."""
    known = answer.ranking.head(_RANKED - min(len(answer.background), 2))
    best = pd.concat([known, answer.background.head(_RANKED - len(known))])
    names, compared = shortened_apart(best["hand"], 24), np.arange(len(best)) >= len(known)
    figure, axes = _new_axes(max(map(len, names)) + 2)
    colours = np.where(compared, "white", np.where(best["hand"] == answer.match, ACCENT, _PALE))
    edges = np.where(compared, MUTED, colours)
    bars = axes.barh(range(len(best)), best["score"], 0.7, color=colours, edgecolor=edges)
    axes.set_yticks(range(len(best)), names, color=INK)
    axes.axvline(0, color=MUTED, linewidth=0.8)
    keys = {"library manuscript": bars[-1]} if compared.any() else {}
    if answer.needed is not None:
        keys["a match needs"] = axes.axvline(answer.needed, color=INK, linestyle="--", linewidth=1)
    if keys:
        look = {"ncols": 2, "fontsize": 10, "columnspacing": 1, "borderaxespad": 0, "framealpha": 1}
        axes.legend(keys.values(), keys, loc="upper right", frameon=True, edgecolor="w", **look)
    axes.set(xlabel=score_axis(answer), ylim=(len(best) - 0.5, -1.6 if keys else -0.5))
    axes.xaxis.label.set(x=1, ha="right")
    axes.use_sticky_edges = False
    return figure


def contributions_figure(answer: Answer) -> Figure:
    """Each letter's bar. If there are many, the smallest are added together in one."""
    evidence = answer.evidence
    assert evidence is not None
    table = evidence.by_letter
    shown = table.loc[table["contribution"].abs().nlargest(_MOST_BARS).index].sort_index()
    names, values = shortened_apart(shown["letter"], 9), list(shown["contribution"])
    if len(shown) < len(table):
        names, values = [*names, "…"], [*values, table["contribution"].sum() - sum(values)]
    longest = max(map(len, names))
    figure, axes = _new_axes(lines=longest if longest > 2 else 0)
    # One collection and plain texts draw in half the time that bars and ticks take.
    corners = np.array([(-0.4, 0), (-0.4, 1), (0.4, 1), (0.4, 0)])
    bars = [corners * (1, value) + (place, 0) for place, value in enumerate(values)]
    colours = [ACCENT if value > 0 else BLUE for value in values]
    axes.add_collection(PolyCollection(bars, facecolors=colours, linewidths=0))
    look = {"rotation": 90, "va": "top"} if longest > 2 else {"va": "baseline"}
    for place, name in enumerate(names):
        below = -0.02 if longest > 2 else -0.07
        axes.text(place, below, name, ha="center", transform=axes.get_xaxis_transform(), **look)
    axes.set_xticks([])
    axes.xaxis.labelpad = 18 + 7 * longest * (longest > 2)
    axes.axhline(0, color=MUTED, linewidth=0.8)
    axes.margins(x=0.02)
    if isinstance(answer, DateAnswer):
        start, end = year_text(evidence.start), year_text(evidence.total)
        total = f"The letters move the date from {start} to {end}"
        axes.set(ylabel="Years earlier or later", xlabel=total)
    else:
        against = int((table["contribution"] <= 0).sum())
        total = (
            f"{shortened(evidence.model_name, 20)} scores {signed(evidence.total, 2)}: "
            f"{len(table) - against} letters for, {against} against"
        )
        axes.set(ylabel="Against or for", xlabel=total)
    return figure


def held_out_figure(dater: Dater) -> Figure:
    """Each reference document's held-out date against its catalogue date."""
    (figure, axes), table = _new_axes(10), dater.held_out
    middles = (table["from"] + table["to"]) / 2
    axes.plot([middles.min(), middles.max()], [middles.min(), middles.max()], color=MUTED, lw=0.8)
    axes.vlines(middles, table["low"], table["high"], RULE)
    axes.hlines(table["year"], table["from"], table["to"], RULE)
    axes.scatter(middles, table["year"], 14, ACCENT, linewidths=0, zorder=3)
    axes.set(xlabel="Catalogue date", ylabel="Held-out date and interval")
    _mark_years(axes.xaxis)
    _mark_years(axes.yaxis)
    return figure


def controls_figure(trust: Trust) -> Figure | None:
    """The letters' record beside that of the controls. None if nothing could be tested."""
    if trust.table.empty:
        return None
    (figure, axes), (method, figures) = _new_axes(19), trust.table.columns
    names = [name.replace(", ", ",\n") for name in trust.table[method]]
    colours = [ACCENT if name.startswith("Letter") else _PALE for name in names]
    bars = axes.barh(range(len(names)), trust.table[figures], 0.6, color=colours)
    axes.bar_label(bars, fmt="%.0f", padding=4)
    axes.set_yticks(range(len(names)), names, color=INK)
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.set_xlabel(figures.capitalize())
    return figure
