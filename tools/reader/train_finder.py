"""Train the line finder on random views of the stored pages."""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from tdcore.arrays import Floats, Pixels
from tdcore.folios.lines.maps import Map, network_input
from tdcore.imaging.polarity import to_grey
from tools.reader.networks import LineFinder, export, train
from tools.reader.prepare import Prepared, prepared

_SIDE, _BATCH = 192, 10
_CELLS = _SIDE // 2


class _Page:
    """A stored page, with its lines as arrays."""

    def __init__(self, stored: Prepared) -> None:
        self.pixels = stored.pixels
        self.bands = [np.array(line["band"]) for line in stored.lines]
        self.heights = np.array([line["height"] for line in stored.lines])
        self.layers = [line["layer"] for line in stored.lines]
        self.pictures = [np.array(zone) for zone in stored.pictures]
        self.unread = [np.array(zone) for zone in stored.unread]
        self.height = float(np.median(self.heights))
        self.boxes = np.array([[*band.min(0), *band.max(0)] for band in self.bands])
        # Where much lies outside the lines, a column or the facing page may not have been marked.
        low, high = self.boxes[:, :2].min(0), self.boxes[:, 2:].max(0)
        size = np.array(self.pixels.shape[1::-1])
        whole = (high - low > 0.55 * size).all()
        margin = 1e4 if whole else 3 * self.height
        self.marked = np.array([low, (high[0], low[1]), high, (low[0], high[1])])
        self.marked += margin * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


def _centre(page: _Page, rng: np.random.Generator) -> Floats:
    """Where to look. Pictures, glosses and the ends of lines get more than their share."""
    rare = [band for band, layer in zip(page.bands, page.layers, strict=True) if layer != "main"]
    choice = rng.random()
    if choice < 0.3 and page.pictures:
        areas = np.array([np.sqrt(np.ptp(zone, axis=0).prod()) + 1 for zone in page.pictures])
        zone = page.pictures[rng.choice(len(areas), p=areas / areas.sum())]
        return np.asarray(rng.uniform(zone.min(0), zone.max(0)))
    if choice < 0.7:
        bands = rare if rare and choice < 0.42 else page.bands
        return np.asarray(bands[rng.integers(len(bands))][-rng.integers(2)] + rng.normal(0, 60, 2))
    return np.asarray(rng.random(2) * page.pixels.shape[1::-1])


def _fixed(points: Floats) -> list[np.ndarray]:
    """Points of the view as OpenCV draws them on the maps, in sixteenths of a cell."""
    return [np.round((points / 2 - 0.5) * 16).astype(np.int32)]


def _view(page: _Page, rng: np.random.Generator) -> tuple[Pixels, Floats, Floats]:
    """A view, its true maps, and the weight of each cell of them in the loss."""
    usual = rng.random() < 0.72
    height = np.exp(rng.normal(1.7, 0.17) if usual else rng.uniform(0.7, 3.1))
    scale = height / page.height
    quarter = rng.choice(4, p=(0.72, 0.07, 0.14, 0.07))
    angle = np.radians(90 * quarter + rng.normal(0, 2 if rng.random() < 0.8 else 8))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = scale * turn @ np.diag([rng.uniform(0.85, 1.25) * rng.choice([1, 1, 1, -1]), 1])
    centre = _centre(page, rng)
    shift = _SIDE / 2 - linear @ centre
    over = max(1, round(0.8 / scale))
    matrix = np.c_[linear * over, (shift + linear.sum(1) / 2) * over - 0.5]
    border = cv2.BORDER_REPLICATE if rng.random() < 0.5 else cv2.BORDER_CONSTANT
    fill = (float(rng.choice([0, 30, 128, 255])),) * 3
    large = cv2.warpAffine(page.pixels, matrix, (_SIDE * over,) * 2, None, 1, border, fill)
    small = cv2.resize(large, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    view = np.asarray(small if small.ndim == 3 else np.dstack([small] * 3), np.uint8)

    maps = np.zeros((len(Map), _CELLS, _CELLS), np.float32)
    known = np.zeros((_CELLS, _CELLS), np.float32)
    cv2.fillPoly(known, _fixed(page.marked @ linear.T + shift), (1,), shift=4)
    for zones, canvas, value in ((page.unread, known, 0), (page.pictures, maps[Map.PICTURE], 1)):
        for zone in zones:
            cv2.fillPoly(canvas, _fixed(zone @ linear.T + shift), (value,), shift=4)
    near = np.maximum(page.boxes[:, :2] - centre, centre - page.boxes[:, 2:]).max(1)
    written = np.zeros((_CELLS, _CELLS), np.float32)
    rows = np.arange(_CELLS, dtype=np.float32)[:, None] * 2 + 1
    for index in np.flatnonzero(near < 0.65 * _SIDE / scale):
        band, size = page.bands[index] @ linear.T + shift, page.heights[index] * scale
        across, down = np.abs(band[-1] - band[0])
        thickness = max(1, round(0.8 * size))
        for canvas, value in ((written, 1), (maps[Map.HEIGHT], np.log(size / 5.5))):
            cv2.polylines(canvas, _fixed(band), False, (float(value),), thickness, shift=4)
        if down > across:
            cv2.polylines(maps[Map.SIDEWAYS], _fixed(band), False, (1,), thickness, shift=4)
            continue
        band = band[np.argsort(band[:, 0])]
        first, last = np.clip(np.round(band[[0, -1], 0] / 2), 0, _CELLS).astype(int)
        middle = np.interp(np.arange(first, last) * 2 + 1, *band.T).astype(np.float32)
        ridge = np.exp(-0.5 * np.minimum(((rows - middle) / max(0.3 * size, 1.1)) ** 2, 30))
        layer = {"gloss": [maps[Map.GLOSS]], "heading": [maps[Map.HEADING]]}
        for canvas in (maps[Map.BAND], *layer.get(page.layers[index], [])):
            np.maximum(canvas[:, first:last], ridge, out=canvas[:, first:last])
        for end in _fixed(band[[0, -1]])[0].tolist():
            cv2.circle(maps[Map.END], end, round(8 * max(0.6 * size, 2.5)), (1,), -1, shift=4)
    on_band = (maps[Map.BAND] > 0.4).astype(np.float32)
    maps[[Map.GLOSS, Map.HEADING]] = maps[[Map.GLOSS, Map.HEADING]] > 0.4
    maps[Map.PICTURE] *= 1 - written
    known = np.maximum(known, np.maximum(written, maps[Map.PICTURE]))
    weights = np.repeat(known[None], len(Map), 0)
    weights[[Map.GLOSS, Map.HEADING]], weights[Map.HEIGHT] = on_band, written
    if rng.random() < 0.3:
        _draw_on(view, maps, cv2.dilate(written, np.ones((5, 5), np.uint8)) + 1 - known, rng)
    return view, maps, weights


def _draw_on(view: Pixels, maps: Floats, taken: Floats, rng: np.random.Generator) -> None:
    """Fill bare parchment with a simulated drawing, ruler or colour chart."""
    drawn = view.copy()
    area = np.zeros((_SIDE, _SIDE), np.uint8)
    for _ in range(rng.integers(2, 9)):
        colour = rng.uniform(20, 220, 3).tolist()
        pen = (rng.uniform(0.2, 0.7) * np.array([160, 130, 100])).tolist()
        heading = rng.uniform(0, 6.3) + np.cumsum(rng.normal(0, rng.uniform(0.05, 0.7), 30))
        stride = rng.uniform(1, 6) * np.c_[np.cos(heading), np.sin(heading)]
        shape = rng.uniform(0, _SIDE, 2) + np.cumsum(stride, 0)
        kind = rng.integers(4)
        if kind == 0:
            shape = shape[0] + rng.uniform(3, 24, 2) * np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        elif kind == 1:
            shape = shape[0] + (shape[: rng.integers(2, 12)] - shape[0]) * rng.uniform(0.4, 1)
        gap = rng.uniform(2, 5 + np.ptp(shape[:, 0])) * np.array([1, rng.normal(0, 0.3)])
        for repeat in range(1 if kind == 3 else rng.integers(3, 20)):
            points = [np.round(shape + repeat * gap).astype(np.int32)]
            if kind != 1 and colour[0] > 90:
                cv2.fillPoly(drawn, points, rng.normal(colour, 25).tolist(), cv2.LINE_AA)
            cv2.polylines(drawn, points, kind == 0, pen, 1, cv2.LINE_AA)
            cv2.polylines(area, points, True, (1,), 8)
    free = cv2.resize((taken == 0).astype(np.uint8), (_SIDE, _SIDE)) > 0
    view[free] = cv2.addWeighted(drawn, 0.8, view, 0.2, 0)[free]
    np.maximum(maps[Map.PICTURE], (area * free)[::2, ::2], out=maps[Map.PICTURE])


def _photographed(view: Pixels, rng: np.random.Generator) -> Floats:
    """The view under other light, or on microfilm."""
    film = rng.random() < 0.4
    if film:
        view = np.dstack([to_grey(view)] * 3)
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.3))
    if film and rng.random() < 0.4:
        pivot = levels[int(0.85 * np.median(view[::8, ::8]))]
        levels = np.clip(0.7 + (levels - pivot) * rng.uniform(1.5, 3.5), 0, 1)
    low, high = rng.uniform(0, 0.6) ** 2, 1.15 - rng.uniform(0, 0.7) ** 2
    levels = (low + (high - low) * levels) * (np.ones(3) if film else rng.normal(1, 0.04, 3))
    if film and rng.random() < 0.2:
        levels = 1 - levels
    shot = cv2.LUT(view, (levels.clip(0, 1) * 255).astype(np.uint8)[:, None])
    if rng.random() < 0.3:
        shot = cv2.GaussianBlur(shot, (0, 0), rng.uniform(0.4, 1.0))
    noise = rng.standard_normal((_SIDE, _SIDE), np.float32) * np.float32(rng.random() ** 3 / 8)
    return network_input(np.asarray(shot, np.uint8)) + noise


def train_finder(cache: Path, path: Path, steps: int = 2750) -> None:
    """Train from the stored pages, and write the network to `path`."""
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    stored = list(prepared(cache))
    pages = [_Page(page) for page in stored]
    _, books, counts = np.unique([p.book for p in stored], return_inverse=True, return_counts=True)
    shares = np.array([1.5 if page.pictures else 1 for page in pages]) / np.sqrt(counts[books])
    network = LineFinder(len(Map))
    worth = torch.tensor([4.0, 4.0, 0.4, 0.3, 0.7, 0.5, 1.0])

    def losses() -> torch.Tensor:
        chosen = rng.choice(len(pages), _BATCH, p=shares / shares.sum())
        views, maps, weights = zip(*(_view(pages[index], rng) for index in chosen), strict=True)
        images = torch.from_numpy(np.array([_photographed(view, rng) for view in views]))
        truth, weight = torch.from_numpy(np.array(maps)), torch.from_numpy(np.array(weights))
        logits = network(images.contiguous(memory_format=torch.channels_last)).contiguous()
        cost = functional.binary_cross_entropy_with_logits(
            logits[:, :-1], truth[:, :-1], reduction="none"
        )
        cost = torch.cat([cost, (logits[:, -1:] - truth[:, -1:]).abs()], 1)
        return worth * (cost * weight).sum((0, 2, 3)) / (weight.sum((0, 2, 3)) + 500)

    train(network, losses, steps, lambda: export(network, torch.zeros(1, 3, 64, 64), path))
