"""The map and the dendrogram of a corpus's documents."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import leaves_list

from tdcore.analysis.paleography.comparison.kinship import Kinship
from tdcore.figures.paleography.names import shortened_apart
from tdcore.figures.style import INK, MUTED, RULE, SERIES, new_figure

_MARKERS = "osD^vP*X<>ph"
_NAMED_POINTS = 16
_FIRM = 0.7


def map_figure(kinship: Kinship, groups: Sequence[str]) -> Figure:
    """Documents on the two axes along which their letters differ most, by chosen group."""
    figure, places = new_figure(5.2, 4.8), kinship.places
    axes = figure.subplots()
    others = places[~places["group"].isin(groups)]
    handles = []
    axes.scatter(others["x"], others["y"], 22, RULE, edgecolors=MUTED, linewidths=0.4)
    for group, colour, marker in zip(groups, cycle(SERIES), cycle(_MARKERS)):
        own = places[places["group"] == group]
        handles.append(axes.scatter(own["x"], own["y"], 38, colour, marker=marker, linewidths=0))
    if len(places) <= _NAMED_POINTS:
        labels = shortened_apart(places["document"], 22)
        for label, x, y in zip(labels, places["x"], places["y"], strict=True):
            axes.annotate(label, (x, y), (0, 6), textcoords="offset points", ha="center", size=9)
    names = shortened_apart(groups, 24)
    figure.legend(handles, names, loc="outside upper left", ncols=3, fontsize=10, handletextpad=0)
    axes.set(xticks=[], yticks=[], xlabel="Chief difference in letter shapes", ylabel="The next")
    axes.margins(0.12)
    return figure


def tree_figure(kinship: Kinship, groups: Sequence[str]) -> Figure:
    """The dendrogram. A branch shows its support from 50% up, and is pale below 70%."""
    tree, count = kinship.tree, len(kinship.leaves)
    figure = new_figure(5.2, max(4.8, 0.17 * count + 0.7))
    axes, order = figure.subplots(), leaves_list(tree)
    heights, depths = np.argsort(order).astype(float).tolist(), [0.0] * count
    for number, (left, right, depth, _) in enumerate(tree):
        pair, support = (int(left), int(right)), kinship.support[number]
        ys, xs = [heights[end] for end in pair], [depths[end] for end in pair]
        root = number == len(tree) - 1  # every resample has the root, so it shows nothing
        colour = INK if support >= _FIRM and not root else "#b5ab9c"
        axes.plot([xs[0], depth, depth, xs[1]], np.repeat(ys, 2), color=colour, linewidth=1.1)
        heights.append(sum(ys) / 2)
        depths.append(depth)
        if support >= 0.5 and not root:
            axes.text(depth, heights[-1], f" {100 * support:.0f}", size=8, va="bottom")
    leaves, colours = kinship.leaves.iloc[order], dict(zip(groups, cycle(SERIES)))
    own_groups = leaves["group"].where(leaves["group"] != leaves["document"], "")
    parts = shortened_apart(leaves["document"], 26), shortened_apart(own_groups, 20)
    names = [", ".join(filter(None, pair)) for pair in zip(*parts, strict=True)]
    axes.set_yticks(range(count), names, size=9, color=INK)
    dots = [colours.get(group, RULE) for group in leaves["group"]]
    axes.scatter(np.zeros(count), range(count), 22, dots, zorder=3, clip_on=False)
    axes.set(xlim=(0, 1.08 * max(depths) + 1e-6), ylim=(count - 0.5, -1), xlabel="Unlikeness")
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0, pad=6)
    return figure
