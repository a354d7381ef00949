"""Follow each line's band of small letters across the page, and measure its height."""

from dataclasses import dataclass, replace
from math import atan2, pi

import cv2
import numpy as np
lazy from scipy.ndimage import gaussian_filter1d

from tdcore.arrays import Floats
from tdcore.errors import InputError
from tdcore.folios.layout import Line
from tdcore.folios.lines.page_ink import PageInk

_FINE = 12  # samples to a letter's width, along the line and across it
_MOST_ROWS = 40 * _FINE
_DIRECTIONS = np.array([(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)])  # for each of the turns


@dataclass(frozen=True)
class Course:
    """Where a line runs, in its own axes: u along `direction`, and v at right angles, downwards.

    The middle of the small letters passes through (`u`, `v`), and they are `height` high.
    `outline` is the line's polygon in (u, v), which reaches from `start` for `length` along u.
    `pitch` is the width of an average letter. `either_way` says that the line's points do not tell
    whether it is upside down.
    """

    direction: tuple[float, float]
    outline: Floats
    start: float
    length: float
    u: Floats
    v: Floats
    pitch: float
    height: float = 0.0
    has_baseline: bool = False
    either_way: bool = False

    @property
    def turns(self) -> int:
        """The quarter turns, as by `numpy.rot90`, that bring the writing most nearly upright."""
        return round(2 * atan2(*self.direction[::-1]) / pi) % 4

    def reversed(self) -> Course:
        """The same course, for writing that is the other way up."""
        return replace(
            self,
            direction=(-self.direction[0], -self.direction[1]),
            outline=-self.outline,
            start=-self.start - self.length,
            u=-self.u[::-1],
            v=-self.v[::-1],
        )

    def to_page(self, u: Floats, v: Floats) -> tuple[Floats, Floats]:
        """Points in the line's axes, as x and y on the photograph."""
        cos, sin = self.direction
        return u * cos - v * sin, u * sin + v * cos

    @property
    def page_outline(self) -> Floats:
        """The polygon on the photograph, (n, 2)."""
        return np.column_stack(self.to_page(*self.outline.T))


def first_course(line: Line, units: float, shape: tuple[int, ...]) -> Course:
    """A course from the line's own points, clipped to a page of this shape.

    `units` is the length of its text, in average letters.
    """
    polygon, baseline = (
        np.clip(np.array(points, float).reshape(-1, 2), 0, (shape[1], shape[0]))
        for points in (line.polygon, line.baseline)
    )
    has_polygon = len(polygon) >= 2 and np.ptp(polygon, axis=0).min() >= 3
    has_baseline = len(baseline) >= 2 and np.hypot(*(baseline[-1] - baseline[0])) >= 3
    if has_polygon and has_baseline:  # a baseline far from its polygon is a slip, or in other units
        centre = (polygon.min(axis=0) + polygon.max(axis=0)) / 2
        has_baseline = (np.abs(baseline.mean(axis=0) - centre) <= np.ptp(polygon, axis=0)).all()
    if not has_polygon and not has_baseline:
        if len(set(line.polygon)) < 2 and len(set(line.baseline)) < 2:
            raise InputError("The line has no outline or baseline, or only one point.")
        raise InputError("The line lies off the photograph, or has no height or length.")
    direction = _DIRECTIONS[line.turns % 4]
    if has_baseline:
        drawn = (baseline[-1] - baseline[0]) / np.hypot(*(baseline[-1] - baseline[0]))
        either_way = drawn @ direction < 0.7
        direction = -drawn if drawn @ direction < -0.7 else drawn  # drawn from its far end
    else:
        length, height = np.ptp(polygon, axis=0)[:: -1 if line.turns % 2 else 1]
        either_way = height > 2 * length and units > 3
        direction = _DIRECTIONS[0 if line.turns % 2 else 3] if either_way else direction
    cos, sin = direction.tolist()
    axes = np.array([[cos, -sin], [sin, cos]])
    outline, guide = polygon @ axes, baseline @ axes
    along = outline[:, 0] if has_polygon else guide[:, 0]
    start, stop = float(along.min()), float(along.max())
    pitch = (stop - start) / units
    if pitch < 2:
        raise InputError("The line is too short for its text.")
    if has_baseline:
        u, v = guide[np.argsort(guide[:, 0])].T
    else:
        u, v = np.array([start, stop]), np.full(2, (outline[:, 1].min() + outline[:, 1].max()) / 2)
    if not has_polygon:
        above, below = np.column_stack([u, v - 1.9 * pitch]), np.column_stack([u, v + 0.7 * pitch])
        outline = np.concatenate([above, below[::-1]])
    elif len(outline) == 2:
        outline = np.array(
            [outline[0], (outline[1, 0], outline[0, 1]), outline[1], (outline[0, 0], outline[1, 1])]
        )
    known = bool(has_baseline), bool(either_way)
    return Course((cos, sin), outline, start, stop - start, u, v, pitch, 0.0, *known)


def usual_pitch(courses: list[Course]) -> float:
    """The width of the page's average letter: a median that counts long lines for more."""
    pitches = np.array([course.pitch for course in courses])
    letters = np.array([course.length for course in courses]) / pitches
    return _weighted_median(pitches, letters)


def _weighted_median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values)
    return float(values[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)])


@dataclass(frozen=True)
class _Survey:
    """Upright strokes near a line: (rows, columns) at offsets `dv` from the guide (`u`, `v`)."""

    strokes: Floats
    inside: Floats
    u: Floats
    v: Floats
    dv: Floats


def _survey(page: PageInk, course: Course, pitch: float) -> _Survey:
    start, stop = course.start, course.start + course.length
    columns = int(np.clip(round((stop - start) / pitch), 1, 2000))
    u = start + (np.arange(columns * _FINE) + 0.5) * (stop - start) / (columns * _FINE)
    v = np.interp(u, course.u, course.v)
    offsets = course.outline[:, 1] - np.interp(course.outline[:, 0], course.u, course.v)
    top, bottom = float(offsets.min()) - pitch / 2, float(offsets.max()) + pitch / 2
    step = max(pitch / _FINE, (bottom - top) / _MOST_ROWS)
    dv = np.arange(top, bottom, step)
    ink = page.sample(*course.to_page(u.astype(np.float32), (v + dv[:, None]).astype(np.float32)))
    edges = np.abs(cv2.Sobel(ink, cv2.CV_32F, 1, 0, scale=0.25)) + 0.3 * ink
    strokes = cv2.resize(edges, (columns, len(dv)), interpolation=cv2.INTER_AREA)

    mask = np.zeros(ink.shape, np.uint8)
    corners = np.column_stack(
        [(course.outline[:, 0] - start) / (stop - start) * len(u), (offsets - top) / step]
    )
    cv2.fillPoly(mask, [np.round(corners).astype(np.int32)], (1,))
    middles = slice(_FINE // 2, None, _FINE)
    inside = mask[:, middles].astype(np.float32)
    return _Survey(np.asarray(strokes, np.float32), inside, u[middles], v[middles], dv)


def _along(survey: _Survey, path: Floats, offsets: Floats, image: Floats) -> Floats:
    """A survey's image at row offsets from a path through its columns."""
    rows = (path + offsets[:, None]).astype(np.float32)
    columns = np.broadcast_to(np.arange(len(survey.u), dtype=np.float32), rows.shape).copy()
    return np.asarray(cv2.remap(image, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE))


_SLOPES = np.linspace(-0.1, 0.1, 41)


def _sharpness(survey: _Survey) -> Floats:
    """How sharply the ink falls into rows when it is summed along each of `_SLOPES`."""
    height, width = survey.strokes.shape
    ramp = (np.arange(width) - (width - 1) / 2) * _FINE
    path = (_SLOPES[:, None] * ramp)[:, None, :] + np.arange(height)[:, None]
    rows = np.clip(np.round(path).astype(int), 0, height + 1)
    centred = np.zeros((height + 2, width), np.float32)
    centred[1:-1] = survey.strokes - survey.strokes.mean(axis=0)
    return np.asarray((centred[rows, np.arange(width)].sum(axis=2) ** 2).sum(axis=1))


def _best_path(gain: Floats, stiffness: float) -> Floats:
    """The rows, one for each column, of greatest total gain less a price for each step."""
    height, width = gain.shape
    moves = np.arange(-2, 3)
    sources = np.clip(np.arange(height) + moves[:, None], 0, height - 1)
    price = stiffness * moves[:, None] ** 2.0
    totals = np.empty((width, height))
    totals[0] = gain[:, 0]
    for column in range(1, width):
        totals[column] = (totals[column - 1][sources] - price).max(axis=0) + gain[:, column]
    path = [int(totals[-1].argmax())]
    for column in range(width - 2, -1, -1):
        options = sources[:, path[-1]]
        path.append(options[(totals[column][options] - price[:, 0]).argmax()])
    return np.array(path[::-1], float)


def _band_path(survey: _Survey, course: Course, slope: float) -> Floats:
    """The row of the band of small letters in each column of a survey."""
    height, width = survey.strokes.shape
    tilt = slope * (np.arange(width) - (width - 1) / 2) * _FINE
    rows = np.arange(height, dtype=float)
    strokes = _along(survey, tilt, rows, survey.strokes)
    inside = _along(survey, tilt, rows, survey.inside)
    band = np.asarray(cv2.GaussianBlur(strokes, (0, 0), sigmaX=1.2, sigmaY=0.33 * _FINE), float)
    band = band / max(float((band * inside).max(axis=0).mean()), 1e-6)
    # A line's own band lies wholly in its outline, and near the middle; its neighbours' do not.
    room = cv2.GaussianBlur(inside, (0, 0), sigmaX=2, sigmaY=0.4 * _FINE)
    if course.has_baseline:
        expected = -survey.dv[0] / (survey.dv[1] - survey.dv[0]) - 0.5 * _FINE
    else:
        share = gaussian_filter1d(survey.inside + 1e-6, 3, axis=1)
        expected = (rows @ share / share.sum(axis=0)) + 0.1 * _FINE
    pull = 0.12 * ((rows[:, None] - expected) / _FINE) ** 2
    path = _best_path(band * np.minimum(1, 1.25 * room) - pull, 0.12)
    return np.asarray(gaussian_filter1d(path, 2.0, mode="nearest") + tilt)


def _band_edges(profile: Floats) -> tuple[float, float]:
    """Where a profile, centred on its band, falls halfway to its floor on either side."""
    middle = len(profile) // 2
    peak = profile[middle - 3 : middle + 4].mean()
    edges = []
    for side in (profile[middle::-1], profile[middle:]):
        level = (peak + side[: 3 * _FINE // 2].min()) / 2
        index = max(1, int(np.argmax(side <= level)))
        drop = max(side[index - 1] - side[index], 1e-9)
        edges.append(max(2.0, index - float(np.clip((level - side[index]) / drop, 0, 1))))
    return -edges[0], edges[1]


def follow_lines(page: PageInk, courses: list[Course]) -> list[Course]:
    """Move each course on to its line's band of small letters, and give it the letters' size.

    Lines share the page's size of letter unless they are both higher and wider, as a heading is,
    or both lower and narrower, as a gloss is.
    """
    usual = usual_pitch(courses)
    tall = np.array(
        [np.ptp(c.outline[:, 1] - np.interp(c.outline[:, 0], c.u, c.v)) for c in courses]
    )
    pitches = np.array([course.pitch for course in courses])
    scales = usual * _agreed(pitches / usual, tall / max(np.median(tall), 1), 1.3)
    surveys = [_survey(page, *pair) for pair in zip(courses, scales, strict=True)]

    boxed = [s for s, c in zip(surveys, courses, strict=True) if not c.has_baseline]
    sample = boxed[:: max(1, len(boxed) // 12)]
    slope = _SLOPES[np.sum([_sharpness(s) for s in sample], axis=0).argmax()] if boxed else 0.0
    offsets = np.arange(-2 * _FINE, 2 * _FINE + 1.0)
    paths, edges = [], []
    for survey, course in zip(surveys, courses, strict=True):
        paths.append(_band_path(survey, course, 0.0 if course.has_baseline else slope))
        edges.append(_band_edges(_along(survey, paths[-1], offsets, survey.strokes).mean(axis=1)))
    steps = np.array([survey.dv[1] - survey.dv[0] for survey in surveys])
    heights = np.ptp(edges, axis=1) * steps
    height = _weighted_median(heights, np.array([len(survey.u) for survey in surveys], float))
    sizes = _agreed(pitches / usual, heights / height, 1.15)

    followed = []
    for index, (survey, course) in enumerate(zip(surveys, courses, strict=True)):
        middle = np.clip(np.mean(edges[index]), -2, 2)
        v = survey.v + survey.dv[0] + (paths[index] + middle) * steps[index]
        size = float(sizes[index])
        followed.append(replace(course, u=survey.u, v=v, pitch=usual * size, height=height * size))
    return followed


def shorter_courses(course: Course, units: float) -> list[Course]:
    """The start and the end of a followed course, if it is far too long for `units` letters."""
    length = 1.1 * units * course.pitch
    if course.length < 1.2 * length:
        return []
    starts = course.start, course.start + course.length - length
    return [replace(course, start=start, length=length) for start in starts]


def other_courses(page: PageInk, course: Course) -> list[Course]:
    """The bands just above and below a followed course, where a box has room for them."""
    if course.has_baseline:
        return []
    survey = _survey(page, course, course.pitch)
    band = gaussian_filter1d((survey.strokes * survey.inside).mean(axis=1), 0.33 * _FINE)
    peaks = 1 + np.flatnonzero((band[1:-1] > band[:-2]) & (band[1:-1] >= band[2:]))
    peaks = peaks[(band[peaks] > 0.4 * band.max()) & (np.abs(survey.dv[peaks]) > course.height)]
    nearest = sorted(survey.dv[peaks], key=abs)[:2]
    return [replace(course, v=course.v + offset) for offset in nearest]


def _agreed(first: Floats, second: Floats, margin: float) -> Floats:
    """Of two ratios the one nearer to 1, where both pass the margin on the same side; else 1."""
    low, high = np.minimum(first, second), np.maximum(first, second)
    return np.where(low > margin, low, np.where(high < 1 / margin, high, 1.0))
