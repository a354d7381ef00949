"""Labels that may hold two forms: a model of each, to name or refuse."""

import streamlit as st

from pages.parts.letters.editing import SIZE, Letters, read_only_note, save
from pages.parts.runtime import state
from pages.parts.widgets import show
from pages.parts.widgets.sheet import letter_sheet
from pages.parts.widgets.text import escape
from tdcore.figures.pictures import ink_picture, mosaic
from tdcore.project import corrections
lazy from tdcore.analysis.curation.allographs import FEWEST, Form, Proposal, propose_splits


def draw(letters: Letters) -> None:
    """The clearest split first; any other label's best split on request."""
    found = letters.compute(
        "allographs", lambda progress: propose_splits(letters.corpus, progress), "Allographs"
    )
    if not found:
        st.info(
            "Allographs are distinct forms of one letter, such as ſ and s. "
            f"No label has the {FEWEST} accepted letters that it takes to look for two forms."
        )
        return
    refused = corrections.refused_splits(letters.project) if letters.project else set()
    proposals = {each.label: each for each in sorted(found, key=lambda p: p.label in refused)}
    proposed = [label for label, each in proposals.items() if each.clear and label not in refused]
    with st.container(horizontal=True, vertical_alignment="center"):
        label = state.current().choose(
            st.selectbox, "Label", "split", proposals, width=150, label_visibility="collapsed"
        )
        st.markdown(
            f"Two forms are proposed for {escape(', '.join(proposed))}."
            if proposed
            else "No label clearly holds two forms."
        )
    proposal = proposals[label]
    st.markdown(escape(_verdict(proposal, label in refused)))
    for number, (column, form) in enumerate(zip(st.columns(2), proposal.forms, strict=True), 1):
        with column:
            _form(letters, form, f"{label}-form-{number}")
    if letters.project:
        _decide(letters, proposal)
    else:
        read_only_note()


def _verdict(proposal: Proposal, refused: bool) -> str:
    if refused:
        return "You have kept this label as one form."
    if not proposal.clear:
        return (
            "No split is proposed: these letters shade into each other, or differ only from hand "
            "to hand. This is the best cut."
        )
    words = "These letters fall into two distinct forms."
    if proposal.documents > 1:
        words += f" Both occur in {proposal.documents_with_both} of {proposal.documents} documents."
    return words


def _form(letters: Letters, form: Form, name: str) -> None:
    steps = [ink_picture(form.centroid + step * form.tangent, 88) for step in (-1.5, 0, 1.5)]
    show.picture(
        mosaic(steps),
        name,
        alt="The form's centroid, between two steps along its first tangent",
        caption=f"The centroid of {len(form.rows):,} letters, between steps along its tangent",
    )
    letter_sheet(
        letters.corpus, form.rows, name, "none", [""] * len(form.rows), size=SIZE, per_page=7
    )


def _decide(letters: Letters, proposal: Proposal) -> None:
    assert letters.project is not None
    with st.form(f"split:{proposal.label}", border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        left = row.text_input("Name of the left form", proposal.label, width=200)
        right = row.text_input("Name of the right form", width=200)
        split = row.form_submit_button("Split", type="primary")
        refuse = row.form_submit_button("Keep as one form")
    if split:
        files = (letters.files(form.rows.tolist()) for form in proposal.forms)
        names = dict(zip((left, right), files, strict=True))
        save(corrections.split_label, letters.project, proposal.label, names, then={"split": None})
    if refuse:
        save(corrections.refuse_split, letters.project, proposal.label)
