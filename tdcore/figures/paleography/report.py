"""The report on a date or a hand: the answer, its evidence, its validation and its settings."""

from collections.abc import Collection, Sequence

import pandas as pd

from tdcore import __version__
from tdcore.analysis.paleography.dating import DateAnswer
from tdcore.analysis.paleography.queries import document_names
from tdcore.analysis.paleography.trust import Answer, trust_in
from tdcore.corpus.datasets.library import library_rows
from tdcore.corpus.years import span_text
from tdcore.figures.origins import manuscript_sources
from tdcore.figures.paleography import captions, verdicts
from tdcore.figures.paleography import report_frame as frame
from tdcore.figures.paleography.exhibits import strokes_plate
from tdcore.figures.paleography.report_frame import Block, Section
from tdcore.imaging.ink import INK_VERSION
from tdcore.progress import Progress, silent

_LISTED = 6


def _nearest(answer: Answer) -> Block | None:
    caption = "Nearest in the reference"
    if not isinstance(answer, DateAnswer):
        return frame.table(answer.ranking, "ranked hands", caption, answer.ranking.head(_LISTED))
    if answer.nearest is None:
        return None
    best = answer.nearest.head(_LISTED)
    dates = list(map(span_text, best["from"], best["to"], strict=True))
    shown = best.assign(date=dates)[["document", "date", "likeness"]]
    return frame.table(answer.nearest, "nearest documents", caption, shown)


def _evidence(answer: Answer) -> list[Block | None]:
    """The deciding strokes and the tables, then the manuscripts whose letters these are."""
    query, known = answer.query, answer.reference.corpus
    manuscripts = manuscript_sources(query.corpus, query.rows)
    if answer.evidence is None:
        return [frame.sources(manuscripts)]
    letters, plate = answer.evidence.by_letter, strokes_plate(answer)
    largest = letters.loc[letters["contribution"].abs().nlargest(_LISTED).index]
    crops = pd.DataFrame([origin for _, origin in plate.crops]).drop(columns="on_folio")
    theirs = known.table["file"].isin(crops["file"][crops["corpus"] == known.name])
    shown = manuscript_sources(known, theirs.to_numpy().nonzero()[0])
    return [
        frame.heading("Evidence"),
        frame.figure(plate.figure(), "deciding strokes", captions.strokes_caption(answer)),
        frame.saved_table(crops, "crops shown"),
        frame.pair(
            _nearest(answer),
            frame.table(letters, "contributions by letter", "The largest contributions", largest),
        ),
        frame.saved_table(answer.evidence.by_crop(), "contributions by crop"),
        frame.sources(pd.concat([manuscripts, shown]).drop_duplicates("shelfmark")),
    ]


def _validation(answer: Answer, by_region: pd.DataFrame | None) -> list[Block | None]:
    trust = trust_in(answer, by_region)
    figures = [frame.figure(verdicts.controls_figure(trust), "controls")]
    tables = [frame.saved_table(trust.table, "controls")]
    if isinstance(answer, DateAnswer):
        figures.append(frame.figure(verdicts.held_out_figure(answer.dater), "held-out dates"))
        tables.append(frame.saved_table(answer.dater.held_out, "held-out dates"))
    return [frame.paragraph(trust.summary), frame.pair(*figures), *tables]


def _settings(answer: Answer, leave_out: Collection[str]) -> dict[str, str]:
    reference, query = answer.reference, answer.query
    averaged = library_rows(reference.corpus)[reference.shapes.rows]
    documents = document_names(reference.corpus)[reference.shapes.rows]
    own, library = (len(set(documents[kind])) for kind in (~averaged, averaged))
    books = "one document" if own == 1 else f"{own:,} documents"
    holdings = [
        f"{(~averaged).sum():,} crops of {reference.size} letters in {books}" * bool(own),
        f"the centroids of {library:,} manuscripts of the Latin library" * bool(library),
    ]
    dating = {}
    if isinstance(answer, DateAnswer):
        dating["Its span"] = span_text(*answer.span)
        dating["Set aside"] = ", ".join(answer.dater.suspects["document"]) or "nothing"
    return {
        "Query": f"{query.name}, in {query.corpus.name}: {answer.letters:,} crops",
        "Letters left out": ", ".join(leave_out) or "none",
        "Reference": f"{reference.corpus.name}: {', and '.join(filter(None, holdings))}",
        **dating,
        "Withheld from it": ", ".join(sorted(reference.withheld)) or "nothing",
        "Its fingerprint": reference.corpus.digest,
        "Software": f"Tangent Scriptorium {__version__}, ink normalisation {INK_VERSION}",
    }


def answer_section(
    answer: Answer,
    leave_out: Collection[str] = (),
    by_region: pd.DataFrame | None = None,
    validated_under: str = "",
    shown: Sequence[Block | None] = (),
) -> Section:
    """One answer's part of a report, with any blocks `shown` before its evidence.

    `validated_under` names an earlier part that gives the reference's record.
    """
    record = (
        [frame.paragraph(f"The reference's record is given under {validated_under}.")]
        if validated_under
        else _validation(answer, by_region)
    )
    bars = verdicts.contributions_figure(answer) if answer.evidence else None
    return Section(
        "When was it written?" if isinstance(answer, DateAnswer) else "Who wrote it?",
        answer.headline,
        [
            frame.paragraph(answer.advice),
            frame.notes([captions.catalogue_note(answer), *answer.query.notes, *answer.cautions]),
            frame.pair(
                frame.figure(verdicts.answer_figure(answer), "answer"),
                frame.figure(bars, "contributions"),
            ),
            *shown,
            *_evidence(answer),
            frame.together(frame.heading("How far to trust it"), *record),
            frame.heading("Settings"),
            frame.facts(_settings(answer, leave_out)),
        ],
    )


def _parts(answer: Answer) -> Sequence[Answer]:
    return [answer] if isinstance(answer, DateAnswer) else answer.parts or [answer]


def report_html(
    answers: Sequence[Answer],
    leave_out: Collection[str] = (),
    by_region: pd.DataFrame | None = None,
    progress: Progress = silent,
) -> str:
    """The answers, each with its evidence, validation and settings; then methods and credits."""
    sections = []
    answers = [one for whole in answers for one in _parts(whole)]
    validated: dict[object, str] = {}
    for number, answer in enumerate(answers):
        progress(number / len(answers), "Drawing the report")
        earlier = validated.get(answer.reference, "")
        sections.append(answer_section(answer, leave_out, by_region, earlier))
        validated.setdefault(answer.reference, answer.query.name)
    title = ", ".join(list(dict.fromkeys(answer.query.name for answer in answers))[:3])
    corpora = [answers[0].reference.corpus, answers[0].query.corpus]
    return frame.render_report(title, sections, captions.methods(answers), corpora)
