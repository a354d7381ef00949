"""Training a model that the project keeps, and labelling new crops with it."""

import hashlib
from functools import partial

import streamlit as st

from pages.parts.letters.editing import PER_PAGE, SIZE, Letters, edits, finish, read_only_note
from pages.parts.runtime import jobs, workspace
from pages.parts.widgets.sheet import letter_sheet
from pages.parts.widgets.text import escape
from tdcore.analysis.curation import census
from tdcore.errors import InputError
from tdcore.project.corrections import apply_reading
from tdcore.project.file import Project
lazy from tdcore.analysis.curation.labelling import read_unlabelled, train_and_store, unlabelled


def draw(letters: Letters) -> None:
    """The stored models, and the chosen one's reading of the crops that have no label."""
    project = letters.project
    if project is None:
        st.markdown(
            "A project can keep a model trained on its letters, and use it to label new crops. "
            "Those that the model declines wait for you under **Review**."
        )
        _alphabet(letters)
        read_only_note()
        return
    _train_if_asked(project)
    model = _choose_model(letters, project)
    waiting = len(unlabelled(letters.corpus))
    if not waiting:
        st.info("Every crop has a label. Bring in new ones, with none, under **Add letters**.")
        _alphabet(letters)
    elif model is None:
        st.markdown(f"{waiting:,} crops have no label. Train a model, or open one, to label them.")
        rows = letters.corpus.table.index[letters.corpus.labels == ""]
        letter_sheet(letters.corpus, rows, "unlabelled", show="both", size=SIZE, per_page=PER_PAGE)
    else:
        _label(letters, project, model)


def _alphabet(letters: Letters) -> None:
    overview = letters.compute(
        "alphabet", lambda _: census.overview(letters.corpus, "letter"), "Counting"
    )
    captions = [f"{label}\n{count:,}" for label, count in overview["letters"].items()]
    letter_sheet(letters.corpus, overview["typical"], "alphabet", captions=captions, size=SIZE)


def _train_if_asked(project: Project) -> None:
    asked = st.session_state.get("letters:training")
    if not asked or asked[0] != project.path:
        return
    name, neurons = asked[1:3]
    if st.button("Back", icon=":material/arrow_back:"):
        del st.session_state["letters:training"]
        finish()
    jobs.compute(asked, partial(train_and_store, project, name, neurons), f"Training {name}")
    del st.session_state["letters:training"]
    st.session_state.pop("letters:model", None)
    finish(f"The model “{name}” is stored in the project.")


def _choose_model(letters: Letters, project: Project) -> bytes | None:
    models = {model.name: model for model in project.models()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Model", list(models), key="letters:model", width=240) if models else ""
        with st.popover("Train a model"), st.form("train", border=False):
            new_name = st.text_input("Name of the model", name or project.name)
            neurons = st.number_input(
                "Neurons a label (more where labels hold several forms)", 1, 4
            )
            if st.form_submit_button("Train and store", type="primary"):
                st.session_state["letters:training"] = (
                    project.path,
                    new_name,
                    neurons,
                    letters.version,
                )
                st.rerun()
        with st.popover("Use a model file"):
            upload = st.file_uploader("A model file", key=f"letters:model file:{edits()}")
        if name:
            data = partial(project.model_bytes, name)
            st.download_button("Download", data, f"{name}.tdmodel", on_click="ignore")
    if upload:
        st.caption(f"Using {escape(upload.name)}.")
        return upload.getvalue()
    if not name:
        return None
    model = models[name]  # it learnt from the whole project, of which a part may be shown
    if letters.compute(model, lambda p: model.is_stale(project.corpus(progress=p)), "Checking"):
        st.warning("The letters have changed since this model was trained. Train it again.")
    else:
        st.caption(f"Trained on the {models[name].letter_count:,} letters as they are now.")
    return project.model_bytes(name)


def _label(letters: Letters, project: Project, model: bytes) -> None:
    reading = letters.compute(
        ("reading", hashlib.sha1(model).hexdigest()),
        partial(read_unlabelled, model, letters.corpus),
        "Reading the new crops",
    ).sort_values(["rejected", "predicted"])
    declined = int(reading["rejected"].sum())
    with st.container(horizontal=True, vertical_alignment="center"):
        confirmed = st.button(f"Label {len(reading):,} crops", type="primary")
        st.markdown(
            f"The model names {len(reading) - declined:,}, which will be marked as model-labelled. "
            f"It declines {declined:,}, which will wait for you under **Review**."
        )
    if confirmed:
        try:
            workspace.current().check_room()
            labelled, left = apply_reading(project, reading)
        except InputError as error:
            st.error(escape(error))
        else:
            finish(f"{labelled:,} crops were labelled, and {left:,} wait under Review.")
    captions = reading["predicted"].mask(
        reading["rejected"], reading["predicted"] + "?\n" + reading["reason"]
    )
    letter_sheet(
        letters.corpus,
        reading.index,
        "reading",
        "none",
        captions.tolist(),
        "both",
        (),
        SIZE,
        PER_PAGE,
    )
