"""Simulated pages: other scripts and Latin set in distorted type, and the project's own scribes.

Latin is set in type too, so that the reader cannot take type itself for the mark of another
script. The fonts are those of the Debian packages in `assets/reader/CREDITS.md`.
"""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tdcore.arrays import Pixels
from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import write_page
from tdcore.folios.layout import Line, rectangle
from tools.reader.prepare import prepared, store
from tools.reader.truth import Truth

OTHER_SCRIPT = "other script"
"""The book to which the pages in other scripts belong."""


def _span(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


_GREEK = _span(0x3B1, 0x3C9) + "αεοιντυάέὸῶὶἐἀῆ"
_GREEK_FONTS = ("GFSGazis", "GFSPolyglot", "GFSPorson", "GFSSolomos", "FreeSerifItalic")
_SCRIPTS = (
    *((font, _GREEK) for font in _GREEK_FONTS * 2),
    ("FreeSerif", _span(0x391, 0x3A1) + _span(0x3A3, 0x3A9)),
    *((font, _span(0x430, 0x44F)) for font in ("FreeSerifBold", "NotoSerif-Regular")),
    *((font, _span(0x5D0, 0x5EA)) for font in ("SILEOT", "NotoRashiHebrew-Regular") * 2),
    ("NotoSerifHebrew-Bold", _span(0x5D0, 0x5EA)),
    *((font, _span(0x627, 0x63A) + _span(0x641, 0x64A)) for font in ("Amiri-Regular",) * 2),
    ("NotoSansSyriac-Regular", _span(0x712, 0x72C)),
    ("NotoSerifArmenian-Regular", _span(0x561, 0x586)),
    ("NotoSerifGeorgian-Regular", _span(0x10D0, 0x10F0)),
    ("NotoSerifGeorgian-Bold", _span(0x2D00, 0x2D25)),
    ("NotoSerifEthiopic-Regular", _span(0x1200, 0x1247)),
    ("NotoSansCoptic-Regular", _span(0x2C80, 0x2CB1)),
    ("NotoSansGlagolitic-Regular", _span(0x2C30, 0x2C5E)),
    ("NotoSerifDevanagari-Regular", _span(0x915, 0x939)),
    ("NotoSansRunic-Regular", _span(0x16A0, 0x16DF)),
    ("NotoSerifThai-Regular", _span(0xE01, 0xE2E)),
)
_LATIN_FONTS = (
    "FreeSerif",
    "FreeSerifItalic",
    "FreeSerifBold",
    "NotoSerif-Regular",
    "Blankenburg_UNZ1A",
    "JunicodeTwoBeta-Regular",
    "JunicodeTwoBeta-Italic",
)
_SIZE = 36


@cache
def _font(name: str) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(next(Path("/usr/share/fonts").rglob(f"{name}.?tf"))), _SIZE)


def _set_page(font: str, texts: list[str], rng: np.random.Generator) -> tuple[Pixels, list[Line]]:
    pitch = round(_SIZE * rng.uniform(1.1, 1.8))
    page = Image.new("L", (1300, pitch * (len(texts) + 4)))
    lines = []
    for number, whole in enumerate(texts):
        text, y = whole, (number + 3) * pitch
        while (length := _font(font).getlength(text)) > 1100:
            text = text[:-3].strip()
        ImageDraw.Draw(page).text((100, y), text, 255, _font(font), "ls")
        box = rectangle(100, y - 0.9 * _SIZE, length, 1.2 * _SIZE)
        lines.append(Line(text, box, ((100, y), (100 + length, y))))
    ink = np.asarray(page, np.float32) / 255

    def field(cell: int) -> np.ndarray:
        coarse = rng.normal(size=(ink.shape[0] // cell, ink.shape[1] // cell)).astype(np.float32)
        return cv2.resize(coarse, ink.shape[::-1], interpolation=cv2.INTER_CUBIC)

    down, across = np.indices(ink.shape, np.float32)
    bent = cv2.remap(
        ink, across + 1.2 * field(12), down + 0.9 * field(12) + field(40), cv2.INTER_LINEAR
    )
    nib = np.eye(int(rng.integers(1, 4)), dtype=np.uint8)[::-1]
    ink = cv2.GaussianBlur(cv2.dilate(bent, nib), (0, 0), 0.8) * (0.75 + 0.1 * field(15))
    light = (1 - ink) * (0.85 + 0.02 * field(60) + 0.015 * field(2))
    return (light[..., None] * (255, 235, 200)).clip(0, 255).astype(np.uint8), lines


def render(cache: Path) -> None:
    """Add the simulated pages to the stored ones, from which their Latin text is taken."""
    rng = np.random.default_rng(0)
    real = [line["text"] for page in prepared(cache) for line in page.lines]
    plain = [text for text in real if text.isascii() and len(text) > 30]
    for number, (font, letters) in enumerate([*_SCRIPTS, *((f, "") for f in _LATIN_FONTS * 2)]):
        texts = [str(text) for text in rng.choice(plain, 22)]
        if letters:
            signs = list(letters)
            texts = ["".join(c if c == " " else rng.choice(signs) for c in text) for text in texts]
        pixels, lines = _set_page(font, texts, rng)
        book = OTHER_SCRIPT if letters else "type"
        store(cache / f"type-{number}", book, pixels, Truth(lines, [], []))
    for document in documents()[1::3]:
        page = write_page(document, folio=9, x_height=16)
        lines = [Line(line.text, rectangle(*line.box), line.baseline) for line in page.lines]
        store(
            cache / f"simulated-{document.number}", "simulated", page.pixels, Truth(lines, [], [])
        )
