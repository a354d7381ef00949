"""One cell of the confusion matrix, and one of its letters explained."""

import numpy as np
import streamlit as st

from pages.parts.widgets.picture_rows import picture_rows
from tdcore.analysis.evaluation import Evaluation, Outcome
from tdcore.analysis.explanation.nearest import likenesses
from tdcore.arrays import Floats
from tdcore.figures.models import PictureRow
from tdcore.figures.pictures import ink_picture, signed_picture

_MOST_LISTED = 300
_SIZE = 128


def _open(row: int, column: int) -> None:
    st.query_params["cell"] = f"{row}-{column}"


def on_cell_click() -> None:
    """Open the cell that was clicked in the chart."""
    for point in st.session_state["chart:confusion"].selection.points[:1]:
        _open(int(point["y"]), int(point["x"]))


def choose_cell(outcome: Outcome) -> tuple[int, int]:
    """The open cell's row and column, with a list to choose it by keyboard: worst errors first."""
    counts, classes = outcome.confusion(), outcome.classes
    rows, columns = np.nonzero(counts)
    order = np.lexsort((-counts[rows, columns], columns == len(classes), rows == columns))
    cells = {f"{rows[at]}-{columns[at]}": (int(rows[at]), int(columns[at])) for at in order}
    cell = cells.get(st.query_params.get("cell", ""), next(iter(cells.values())))

    def words(cell: tuple[int, int]) -> str:
        answer = "rejected" if cell[1] == len(classes) else f"read as {classes[cell[1]]}"
        return f"{classes[cell[0]]} {answer}: {counts[cell]}"

    st.session_state["errors:cell"] = cell
    st.selectbox(
        "Cell",
        list(dict.fromkeys([*list(cells.values())[:_MOST_LISTED], cell])),
        format_func=words,
        key="errors:cell",
        on_change=lambda: _open(*st.session_state["errors:cell"]),
        label_visibility="collapsed",
    )
    return cell


def explain_letter(evaluation: Evaluation, outcome: Outcome, at: int, image: Floats) -> None:
    """A test letter beside the winning model and the true one, or the runner-up if they agree."""
    winner, truth = outcome.predicted[at], outcome.truth[at]
    rival = truth if truth != winner else np.argsort(evaluation.costs[at], kind="stable")[1]
    roles = ("Winner", "True" if truth != winner else "Runner-up")
    found = likenesses(
        evaluation.recogniser.classifier, image, outcome.classes[[winner, rival]].tolist()
    )
    rows = []
    for role, one in zip(roles, found, strict=True):
        views = [ink_picture(image, _SIZE), ink_picture(one.nearest, _SIZE)]
        views.append(signed_picture(one.residual, _SIZE, limit=0.8))
        captions = ["", "", f"distance {one.distance:.3g}"]
        rows.append(PictureRow(f"{role}: {one.label}", views, captions))
    picture_rows(rows, ["The letter", "Model's nearest", "Residual"], "explanation", 92)
    st.caption("Red: ink that the model cannot account for. Blue: ink that it expected.")
