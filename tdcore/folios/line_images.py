"""Pictures of single lines. One line cannot teach a hand, so several are cut as one page."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from tdcore.arrays import Pixels
from tdcore.folios.alignment.fitting import align_page
from tdcore.folios.cutting.crops import upright_crops, whole_box
from tdcore.folios.cutting.page import cut_lines
from tdcore.folios.layout import Cut, Line, rectangle
from tdcore.imaging.polarity import to_grey

_TALLEST = 8  # letters' widths, from the top of a line's picture to its foot


def whole_line(pixels: Pixels, texts: Sequence[str]) -> Line | None:
    """The line that fills a picture, if its shape and its text say that it shows only one."""
    height, width = pixels.shape[:2]
    if len(texts) != 1 or height > _TALLEST * width / len(texts[0]):
        return None
    return Line(texts[0], rectangle(0, 0, width, height))


def _unmasked(grey: Pixels) -> Pixels:
    """Recognition software blacks out what lies beyond a line's outline. Make that ground."""
    black = grey < 8
    if black[[0, 0, -1, -1], [0, -1, 0, -1]].sum() < 2 or black.mean() > 0.6:
        return grey
    _, parts = cv2.connectedComponents(black.view(np.uint8))
    outside = black & np.isin(parts, parts[[0, -1]])
    outside = cv2.dilate(outside.view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    return np.where(outside, np.uint8(np.quantile(grey[~black], 0.6)), grey)


def _on_its_picture(cut: Cut, pixels: Pixels, left: int, top: int) -> Cut | None:
    """A cut from the common page, made again from the picture that lay at (left, top) of it."""
    x, y = cut.box.x - left, cut.box.y - top
    box = whole_box(np.array([x, y, x + cut.box.width, y + cut.box.height], float), pixels.shape)
    if box is None or cut.mask is None:
        return None
    part = np.rot90(cut.mask, -cut.turns)[box.y - y :, box.x - x :][: box.height, : box.width]
    crop, untouched, mask = upright_crops(pixels, box, part.copy(), cut.turns, cut.negative)
    return replace(cut, box=box, line=1, crop=crop, untouched=untouched, mask=mask)


def cut_line_images(
    pictures: Sequence[Pixels], lines: Sequence[Line]
) -> list[tuple[list[Cut], str]]:
    """For each picture and its `whole_line`, its cuts and what is wrong with it, if anything."""
    margin = int(np.median([len(picture) for picture in pictures])) // 2
    width = max(picture.shape[1] for picture in pictures) + 2 * margin
    rows, moved, tops = [], [], [margin]
    for picture, line in zip(pictures, lines, strict=True):
        grey = _unmasked(to_grey(picture))
        border = (margin, margin), (margin, width - margin - grey.shape[1])
        rows.append(np.pad(grey, border, constant_values=int(np.median(grey))))
        moved.append(line.moved(lambda x, y: (x + margin, y + tops[-1])))
        tops.append(tops[-1] + len(rows[-1]))
    page = np.vstack(rows)
    cuts, faults = cut_lines(page, align_page(page, moved).improved())
    own: list[list[Cut]] = [[] for _ in pictures]
    for cut in cuts:
        if remade := _on_its_picture(cut, pictures[cut.line - 1], margin, tops[cut.line - 1]):
            own[cut.line - 1].append(remade)
    return [(found, faults.get(number, "")) for number, found in enumerate(own, 1)]
