"""Books whose hands are known because they were put together here."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from tdcore.arrays import Pixels
from tdcore.corpus.teaching.codex import NAME, codex_files
from tdcore.corpus.teaching.hands import Document, documents
from tdcore.corpus.teaching.pages import write_page
from tdcore.folios.harvest import harvest_page
from tdcore.folios.io.discovery import discover_pages
from tdcore.folios.layout import Page
from tdcore.project.descriptions import ensure_document
from tdcore.project.file import Project
from tdcore.project.pictures import store_content
from tdcore.project.rows import insert
from tdcore.project.stored_cuts import prepare_cuts, store_cuts
from tdcore.project.stored_pages import page_row, update_page
from tools.codex_pages import Block


def _matched(block: Block, model: Block) -> Block:
    """A block at another's spacing of lines, and with its colours of ground and ink."""
    block = block.resized(model.pitch / block.pitch)
    (ink, ground), (dark, light) = (
        np.quantile(each.pixels[::3, ::3], [0.02, 0.65], axis=(0, 1)) for each in (model, block)
    )
    shade = (block.pixels.mean(axis=2, keepdims=True) - dark.mean()) / (light - dark).mean()
    return replace(block, pixels=np.clip(ink + shade * (ground - ink), 0, 255).astype(np.uint8))


def spliced(upper: Block, lower: Block, share: float) -> tuple[Block, float]:
    """One block that the other takes over from, and the height of the new hand's first line."""
    lower = _matched(lower, upper)
    line = round(share * min(len(upper.baselines), len(lower.baselines)))
    stop = round(upper.baselines[line - 1] + 0.3 * upper.pitch)
    start = round(lower.baselines[line] - 0.7 * upper.pitch)
    parts = upper.pixels[:stop], lower.pixels[start:]
    pixels = np.empty((sum(map(len, parts)), max(part.shape[1] for part in parts), 3), np.uint8)
    pixels[:] = upper.pixels[0, 0]
    pixels[:stop, : parts[0].shape[1]], pixels[stop:, : parts[1].shape[1]] = parts
    baselines = np.r_[upper.baselines[:line], lower.baselines[line:] + stop - start]
    return Block(upper.name, pixels, baselines), float(baselines[line])


def rephotographed(block: Block) -> Block:
    """As another camera might show it: smaller, blurred, grey and darker."""
    block = block.resized(0.7)
    grey = cv2.GaussianBlur(block.pixels.mean(axis=2), (0, 0), block.pitch / 45)
    return replace(block, pixels=np.dstack([255 * (grey / 255) ** 1.5] * 3).astype(np.uint8))


def _illustrated_page(scribe: Document, number: int, rng: np.random.Generator) -> Pixels:
    """Two short paragraphs in mirror writing round a plant, 1,500 pixels high."""
    pen = replace(scribe.style, weight=scribe.style.weight * rng.normal(1, 0.06))
    page = np.full((1500, 1100, 3), scribe.ground, np.uint8)
    for part, top in enumerate((40, 1020)):
        lines, size = int(rng.integers(4, 8)), 13 * rng.normal(1, 0.05)
        written = write_page(replace(scribe, style=pen), 2 * number + part, lines, size)
        pixels = written.pixels[:470, ::-1]
        left = int(rng.integers(40, 400))
        page[top : top + len(pixels), left : left + pixels.shape[1]] = pixels
    for _ in range(14):
        x, y, wide, tall, turn = map(
            int, rng.uniform((200, 600, 40, 15, 0), (900, 930, 110, 45, 180))
        )
        cv2.line(page, (550, 1000), (x, y), scribe.ink, 2, cv2.LINE_AA)
        for colour, width in (((84, 128, 92), -1), (scribe.ink, 2)):
            cv2.ellipse(page, (x, y), (wide, tall), turn, 0, 360, colour, width, cv2.LINE_AA)
    return np.asarray(cv2.GaussianBlur(page, (0, 0), rng.uniform(0.4, 0.9)), np.uint8)


def illustrated(leaves: Sequence[int], script: int) -> Iterator[Page]:
    """A simulated herbal. `leaves` gives each leaf's scribe, among the four of one script."""
    rng = np.random.default_rng(script)
    scribes = documents()[12 * script + 1 : 12 * script + 12 : 3]
    for number in range(2 * len(leaves)):
        own, first = scribes[leaves[number // 2]], scribes[0]
        scribe = replace(own, ground=first.ground, ink=first.ink, wear=first.wear)
        name = f"f{number // 2 + 1}{'rv'[number % 2]}.jpg"
        yield Block(name, _illustrated_page(scribe, number, rng), np.empty(0)).page("herbal")


def long_project(path: Path, size: int) -> Project:
    """A project of so many pages, already cut: each of the simulated codex's, many times over."""
    project = Project.create(path)
    cut = [harvest_page(page) for page in discover_pages(codex_files()).pages if page.read_layout]
    letters = [prepare_cuts(each.cuts) for each in cut]
    with project.change("Add pages") as db:
        document = ensure_document(db, NAME)["id"]
        for number in range(size):
            source, name = number * len(cut) // size, f"{number // 2 + 1}{'rv'[number % 2]}.jpg"
            row = {"document": document, "name": name, "width": 1, "height": 1, "folder": NAME}
            insert(db, "pages", row | {"photograph": store_content(db, name.encode())})
            update_page(db, f"{NAME}/{name}", lines=cut[source].lines)
            store_cuts(db, page_row(db, f"{NAME}/{name}"), letters[source])
    return project
