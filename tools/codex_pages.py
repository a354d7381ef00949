"""Bare photographs of text blocks from the open manuscripts, to fit and test the search for hands.

A block is a run of lines from a page's first column, which is far quicker to cut than the page.
"""

from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from tdcore.arrays import Floats, Pixels
from tdcore.corpus.folio_order import folio_key
from tdcore.folios.io.transcriptions import read_layout
from tdcore.folios.layout import Page
from tdcore.imaging.decode import decode_image
from tools.manuscripts import Manuscript, TranscribedPage

_CHARACTERS = 800
_FEWEST_LINES, _MOST_LINES = 10, 26
_PITCH = 64  # pixels between lines, at most


@dataclass(frozen=True, eq=False)
class Block:
    """Part of a photograph, and the height of each of its baselines."""

    name: str
    pixels: Pixels
    baselines: Floats

    @property
    def pitch(self) -> float:
        """The distance between its lines."""
        return float(np.median(np.diff(self.baselines)))

    def resized(self, scale: float) -> Block:
        """The same block at another size."""
        image = Image.fromarray(self.pixels)
        size = round(image.width * scale), round(image.height * scale)
        pixels = np.asarray(image.resize(size, Image.Resampling.LANCZOS, reducing_gap=2))
        return Block(self.name, pixels, self.baselines * scale)

    def page(self, document: str) -> Page:
        """As a photograph with no transcription."""
        Image.fromarray(self.pixels).save(file := BytesIO(), "JPEG", quality=90)
        return Page(self.name, document, partial(bytes, file.getvalue()))


def text_block(page: TranscribedPage) -> Block | None:
    """The first lines of a page's main text, if enough of them stand in one column."""
    pixels = decode_image(page.image.read_bytes())
    lines = read_layout(page.alto.read_bytes()).lines_on(pixels.shape[1], pixels.shape[0])
    main = [line for line in lines if line.layer == "main" and line.baseline and line.text]
    if len(main) < _FEWEST_LINES:
        return None
    length = np.median([len(line.text) for line in main])
    ends = np.array([(*line.baseline[0], *line.baseline[-1]) for line in main])
    ends = ends[np.abs(ends[:, 2] - ends[:, 0]) > 0.6 * np.median(np.abs(ends[:, 2] - ends[:, 0]))]
    middles, width = (ends[:, 0] + ends[:, 2]) / 2, np.median(np.abs(ends[:, 2] - ends[:, 0]))
    column = ends[np.abs(middles - np.quantile(middles, 0.2)) < 0.3 * width]
    column = column[np.argsort(column[:, 1])]
    column = column[: int(np.clip(_CHARACTERS / length, _FEWEST_LINES, _MOST_LINES))]
    if len(column) < _FEWEST_LINES:
        return None
    baselines = column[:, 1::2].mean(axis=1)
    pitch = np.median(np.diff(baselines))
    left, top = max(column[:, ::2].min() - pitch / 2, 0), max(column[0, 1::2].min() - pitch, 0)
    right, bottom = column[:, ::2].max() + pitch / 2, column[-1, 1::2].max() + 0.35 * pitch
    part = pixels[int(top) : int(bottom), int(left) : int(right)]
    part = np.dstack([part] * 3) if part.ndim == 2 else part
    margin = int(pitch)
    framed = np.empty((len(part) + 2 * margin, part.shape[1] + 2 * margin, 3), np.uint8)
    framed[:] = np.quantile(part[::8, ::8], 0.65, axis=(0, 1))
    framed[margin:-margin, margin:-margin] = part
    block = Block(page.image.name, framed, baselines - int(top) + margin)
    return block.resized(_PITCH / pitch) if pitch > _PITCH else block


def first_blocks(book: Manuscript, count: int) -> list[Block]:
    """Blocks of a book's first pages, in order."""
    pages = sorted(book.pages, key=lambda page: folio_key(Path(page.image).name))
    return [block for page in pages[:count] if (block := text_block(page))]
