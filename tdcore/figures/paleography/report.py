"""A report in one HTML file, which prints on A4 and holds its own figures, tables and font."""

import base64
import io
from collections.abc import Collection, Sequence
from datetime import date
from typing import Any

import pandas as pd
from fontTools import subset
from fontTools.ttLib import TTFont
from jinja2 import Environment, StrictUndefined
from matplotlib.figure import Figure

from tdcore import __version__
from tdcore.analysis.paleography.dating.answers import DateAnswer
from tdcore.analysis.paleography.trust import Answer, trust_in
from tdcore.analysis.paleography.years import span_text
from tdcore.corpus.io.tables import csv_bytes
from tdcore.figures.export import MEDIA_TYPES, figure_bytes
from tdcore.figures.paleography import captions, verdicts
from tdcore.figures.paleography.exhibits import strokes_plate
from tdcore.figures.style import font_file
from tdcore.imaging.ink import INK_VERSION
from tdcore.paths import assets_folder
from tdcore.progress import Progress, silent

_LISTED = 6
_FONT_PLACE = "url(the-font)"


def _address(data: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode('ascii')}"


def _figure(figure: Figure, name: str) -> dict[str, Any]:
    files = {
        kind: _address(figure_bytes(figure, kind), media) for kind, media in MEDIA_TYPES.items()
    }
    return {"name": name, "files": files}


def _table(table: pd.DataFrame, name: str, shown: pd.DataFrame | None = None) -> dict[str, Any]:
    """A table for download in full, and `shown` in its place on the page if that is given."""
    shown = table if shown is None else shown
    return {
        "name": name,
        "files": {"csv": _address(csv_bytes(table), "text/csv")},
        "columns": list(shown.columns),
        "rows": shown.map(lambda cell: f"{cell:.2f}" if isinstance(cell, float) else cell).values,
    }


def _nearest(answer: Answer) -> dict[str, Any] | None:
    if not isinstance(answer, DateAnswer):
        ranking = answer.ranking
        return _table(ranking, "ranked hands", ranking.head(_LISTED)) if len(ranking) else None
    if answer.nearest is None:
        return None
    best = answer.nearest.head(_LISTED)
    dates = list(map(span_text, best["from"], best["to"]))
    shown = best.assign(date=dates)[["document", "date", "likeness"]]
    return _table(answer.nearest, "nearest documents", shown)


def _evidence(answer: Answer) -> dict[str, Any] | None:
    if answer.evidence is None:
        return None
    letters = answer.evidence.by_letter
    largest = letters.loc[letters["contribution"].abs().nlargest(_LISTED).index]
    return {
        "bars": _figure(verdicts.contributions_figure(answer), "contributions"),
        "strokes": _figure(strokes_plate(answer).figure(), "deciding strokes"),
        "caption": captions.strokes_caption(answer),
        "letters": _table(letters, "contributions by letter", largest),
        "crops": _table(answer.evidence.by_crop(), "contributions by crop", pd.DataFrame()),
    }


def _validation(answer: Answer, by_region: pd.DataFrame | None) -> dict[str, Any]:
    trust = trust_in(answer, by_region)
    figures = [_figure(verdicts.controls_figure(trust), "controls")]
    tables = [_table(trust.table, "controls")]
    if isinstance(answer, DateAnswer):
        figures.append(_figure(verdicts.held_out_figure(answer.dater), "held-out dates"))
        tables.append(_table(answer.dater.held_out, "held-out dates", pd.DataFrame()))
    return {"summary": trust.summary, "figures": figures, "tables": tables}


def _settings(answer: Answer, leave_out: Collection[str]) -> dict[str, str]:
    reference, query = answer.reference, answer.query
    return {
        "Query": f"{query.name}, in {query.corpus.name}: {answer.letters:,} crops",
        "Letters left out": ", ".join(leave_out) or "none",
        "Reference": f"{reference.corpus.name}: {len(reference.shapes):,} crops of "
        f"{reference.size} letters in {len(reference.documents):,} documents",
        "Withheld from it": ", ".join(sorted(reference.withheld)) or "nothing",
        "Its fingerprint": reference.corpus.digest,
        "Software": f"Tangent Scriptorium {__version__}, ink normalisation {INK_VERSION}",
    }


def _font(text: str) -> str:
    """Cardo cut down to this text, so that medieval signs print wherever the file is opened."""
    cutter, file = subset.Subsetter(subset.Options(layout_features=[], hinting=False)), io.BytesIO()
    cutter.populate(unicodes=set(map(ord, text)))
    with TTFont(font_file()) as font:
        cutter.subset(font)
        font.save(file)
    return _address(file.getvalue(), "font/ttf")


def report_html(
    answers: Sequence[Answer],
    leave_out: Collection[str] = (),
    by_region: pd.DataFrame | None = None,
    progress: Progress = silent,
) -> str:
    """The answers, each with its evidence, validation and settings; then methods and credits."""
    sections = []
    validated: dict[object, str] = {}
    for number, answer in enumerate(answers):
        progress(number / len(answers), "Drawing the report")
        figure, first = verdicts.answer_figure(answer), answer.reference not in validated
        validated.setdefault(answer.reference, answer.query.name)
        notes = (captions.catalogue_note(answer), *answer.query.notes, *answer.cautions)
        sections.append(
            {
                "question": "Date" if isinstance(answer, DateAnswer) else "Hand",
                "answer": answer,
                "notes": [note for note in notes if note],
                "figure": figure and _figure(figure, "answer"),
                "nearest": _nearest(answer),
                "evidence": _evidence(answer),
                "validation": _validation(answer, by_region) if first else None,
                "validated_under": validated[answer.reference],
                "settings": _settings(answer, leave_out),
            }
        )
    corpora = [answers[0].reference.corpus, answers[0].query.corpus]
    source = (assets_folder() / "report.html").read_text(encoding="utf-8")
    html = (
        Environment(autoescape=True, undefined=StrictUndefined)
        .from_string(source)
        .render(
            sections=sections,
            title=", ".join(list(dict.fromkeys(answer.query.name for answer in answers))[:3]),
            today=date.today().isoformat(),
            version=__version__,
            simulated=any(corpus.simulated for corpus in corpora),
            methods=captions.methods(answers),
            credits={corpus.name: corpus.credit for corpus in corpora},
        )
    )
    return html.replace(_FONT_PLACE, f"url({_font(html)})", 1)
