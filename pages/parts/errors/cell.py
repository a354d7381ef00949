"""One cell of the confusion matrix, and one of its letters explained."""

import re
from dataclasses import dataclass

import numpy as np
import streamlit as st

from pages.parts.runtime import state
from pages.parts.runtime.state import View, depends_on
from pages.parts.widgets.model_choice import ModelView
from pages.parts.widgets.paging import paged
from pages.parts.widgets.picture_rows import picture_rows
from pages.parts.widgets.sheet import letter_sheet
from tdcore.analysis.evaluation import Evaluation, Outcome
from tdcore.analysis.explanation.nearest import likenesses
from tdcore.corpus.letters import Corpus
from tdcore.figures.models import LIKENESS_HEADERS, likeness_row

RESIDUAL_KEY = "Red: ink that the model cannot account for. Blue: ink that it expected."
_MOST_LISTED = 300


@dataclass(frozen=True)
class Errors(ModelView):
    """The view of the Errors and rejects page."""

    model: str = "td-neuron"
    ambiguous: float | None = None
    unlike: float | None = None
    cell: str | None = depends_on("corpus")
    """The row and column in the matrix, as "0-10"."""
    page: int | None = depends_on("cell")
    row: int | None = depends_on("page")
    """The letter that is explained, by its row in the corpus."""
    drawing: str | None = None


def on_cell_click() -> None:
    """Open the cell that was clicked in the chart."""
    for point in st.session_state["chart:confusion"].selection.points[:1]:
        state.change(cell=f"{int(point['y'])}-{int(point['x'])}")


def choose_cell(view: View[Errors], outcome: Outcome) -> tuple[int, int]:
    """The open cell's row and column, with a list to choose it by keyboard: worst errors first."""
    counts, classes = outcome.confusion(), outcome.classes
    rows, columns = np.nonzero(counts)
    order = np.lexsort((-counts[rows, columns], columns == len(classes), rows == columns))
    worst = np.column_stack([rows, columns])[order[:_MOST_LISTED]].tolist()
    cells = {f"{row}-{column}": (row, column) for row, column in worst}
    if asked := re.fullmatch(r"([0-9]+)-([0-9]+)", view.state.cell or ""):
        row, column = int(asked[1]), int(asked[2])
        if row < len(classes) and column <= len(classes):  # it stays open even if it is empty
            cells[asked[0]] = row, column

    def words(name: str) -> str:
        row, column = cells[name]
        answer = "rejected" if column == len(classes) else f"read as {classes[column]}"
        return f"{classes[row]} {answer}: {counts[row, column]}"

    name = view.choose(
        st.selectbox, "Cell", "cell", cells, None, words, label_visibility="collapsed"
    )
    return int(cells[name][0]), int(cells[name][1])


def show_cell(
    view: View[Errors],
    letters: Corpus,
    evaluation: Evaluation,
    outcome: Outcome,
    cell: tuple[int, int],
) -> None:
    """A page of the cell's letters, and the chosen one explained. It is always on that page."""
    tested = evaluation.split.test
    inside = np.flatnonzero((outcome.truth == cell[0]) & (outcome.columns == cell[1]))
    rows = tested[inside].tolist()
    asked = view.among("row", [None, *tested.tolist()], None, _letter_words, "Letter")
    if not rows:
        view.settle("page", None)
        view.settle("row", None)
        st.info("No test letter falls in this cell.")
        return

    captions = [str(reason).split(" ")[0] for reason in outcome.reasons[inside]]
    size, per_page = (68, 5) if any(captions) else (52, 6)  # room for a reject's reason
    if asked is not None:  # a threshold may have moved it to another page, or out of the cell
        view.settle("page", 1 + rows.index(asked) // per_page if asked in rows else 1)
    sheet = st.container()
    part = paged(view, len(rows), per_page)
    row: int = next((one for one in rows[part] if one == asked), rows[part][0])

    # A sheet remembers its last click, so one whose letter was changed from elsewhere is replaced.
    number, last = st.session_state.get("errors:sheet", (0, row))
    number += row != last
    with sheet:
        picked = letter_sheet(
            letters, rows[part], f"cell-{number}", "one", captions[part], "crop", [row], size
        )
    row = picked[0] if picked else row
    st.session_state["errors:sheet"] = number, row
    view.settle("row", row)
    _explain(evaluation, outcome, letters, inside[rows.index(row)])


def _letter_words(row: int | None) -> str:
    return "" if row is None else str(row)


def _explain(evaluation: Evaluation, outcome: Outcome, letters: Corpus, at: int) -> None:
    """A test letter beside the winning model and the true one, or the runner-up if they agree."""
    winner, truth = outcome.predicted[at], outcome.truth[at]
    rival = truth if truth != winner else np.argsort(evaluation.costs[at], kind="stable")[1]
    roles = ("Winner", "True" if truth != winner else "Runner-up")
    image = letters.images[evaluation.split.test[at]]
    labels = outcome.classes[[winner, rival]].tolist()
    found = likenesses(evaluation.recogniser.classifier, image, labels)
    rows = [likeness_row(role, image, one) for role, one in zip(roles, found, strict=True)]
    picture_rows(rows, LIKENESS_HEADERS, "explanation", 92)
    st.caption(RESIDUAL_KEY)
