"""The frame of every report: one HTML file that prints on A4, with its figures, tables and fonts.

A report is a list of sections, and a section a list of the blocks that these functions make.
"""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import pandas as pd
from fontTools import subset
from fontTools.ttLib import TTFont
from jinja2 import Environment, StrictUndefined
from matplotlib.figure import Figure

from tdcore import __version__
from tdcore.corpus.io.tables import csv_bytes
from tdcore.corpus.letters import Corpus
from tdcore.figures.export import MEDIA_TYPES, figure_bytes
from tdcore.figures.pictures import file_uri
from tdcore.paths import assets_folder

Block = dict[str, Any]

_FONTS_PLACE = "/* fonts */"


@dataclass(frozen=True)
class Section:
    """A part that begins a new sheet. A block that is None is passed over."""

    title: str
    verdict: str
    blocks: Sequence[Block | None]


def heading(text: str) -> Block:
    """A heading within a section."""
    return {"kind": "heading", "text": text}


def paragraph(text: str) -> Block | None:
    """Plain text, if there is any."""
    return {"kind": "paragraph", "text": text} if text else None


def notes(texts: Iterable[str]) -> Block | None:
    """A list of the texts that are not empty."""
    listed = list(filter(None, texts))
    return {"kind": "notes", "texts": listed} if listed else None


def figure(drawn: Figure | None, name: str, caption: str = "") -> Block | None:
    """A figure, with links that save it in each format under `name`."""
    if drawn is None:
        return None
    files = {
        kind: file_uri(figure_bytes(drawn, kind), media) for kind, media in MEDIA_TYPES.items()
    }
    return {"kind": "figure", "name": name, "caption": caption, "files": files}


def table(whole: pd.DataFrame, name: str, caption: str, shown: pd.DataFrame | None = None) -> Block:
    """A table to save in full. `shown`, if it is given, is printed in its place."""
    shown = whole if shown is None else shown
    cells = shown.astype(object).where(shown.notna(), "")
    return {
        **saved_table(whole, name),
        "kind": "table",
        "caption": caption,
        "columns": list(shown.columns),
        "rows": cells.map(_printed).values,
    }


def _printed(cell: object) -> object:
    return f"{cell:.{3 if 0 < abs(cell) < 0.1 else 2}f}" if isinstance(cell, float) else cell


def saved_table(whole: pd.DataFrame, name: str) -> Block:
    """Only a link that saves a table, which is too long to print."""
    return {"kind": "files", "name": name, "files": {"csv": file_uri(csv_bytes(whole), "text/csv")}}


def facts(values: Mapping[str, str]) -> Block:
    """Names on the left and their values on the right."""
    return {"kind": "facts", "facts": values}


def pair(*blocks: Block | None) -> Block:
    """Blocks side by side, two to a row."""
    return {"kind": "pair", "blocks": blocks}


def together(*blocks: Block | None) -> Block:
    """Blocks that no page break parts."""
    return {"kind": "together", "blocks": blocks}


def sources(manuscripts: pd.DataFrame) -> Block | None:
    """A table from `origins.manuscript_sources`, less its empty columns, if it says anything."""
    known = manuscripts.loc[:, (manuscripts != "").any()]
    if len(known.columns) < 2:
        return None
    return table(manuscripts, "manuscripts", "The manuscripts shown", known)


def render_report(
    title: str, sections: Sequence[Section], methods: str, corpora: Sequence[Corpus]
) -> str:
    """The sections, then the methods and each corpus's credit."""
    source = (assets_folder() / "report.html").read_text(encoding="utf-8")
    html = (
        Environment(autoescape=True, undefined=StrictUndefined)
        .from_string(source)
        .render(
            sections=sections,
            title=title,
            today=date.today().isoformat(),
            version=__version__,
            simulated=any(corpus.simulated for corpus in corpora),
            methods=methods,
            credits=dict.fromkeys(
                corpus.credit or f"{corpus.name}: supplied by the user." for corpus in corpora
            ),
        )
    )
    return html.replace(_FONTS_PLACE, _font_faces(html), 1)


def _font_faces(text: str) -> str:
    """The fonts cut down to this text, so that its signs print wherever the file is opened."""
    faces, missing = [], set(map(ord, set(text)))
    for path in sorted((assets_folder() / "fonts").glob("*.ttf")):
        with TTFont(path) as font:
            if signs := missing & set(font.getBestCmap()):
                cutter = subset.Subsetter(subset.Options(layout_features=[], hinting=False))
                cutter.populate(unicodes=signs)
                cutter.subset(font)
                font.save(file := io.BytesIO())
                codes = ",".join(f"U+{sign:X}" for sign in sorted(signs))
                faces.append(
                    f"@font-face {{ font-family: Report; unicode-range: {codes}; "
                    f"src: url({file_uri(file.getvalue(), 'font/ttf')}); }}"
                )
                missing -= signs
    return "\n".join(faces)
