"""What does each covariance structure assume, cost and gain?"""

from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from pages.parts.covariance.pixel_picker import pixel_picker
from pages.parts.runtime import jobs
from pages.parts.runtime.state import View, depends_on
from pages.parts.widgets import model_choice, show
from pages.parts.widgets.picture_rows import picture_rows
from pages.parts.widgets.text import escape
from tdcore.analysis.explanation.structures import (
    ERROR,
    EXAMPLES,
    LIKELIHOOD,
    compare_structures,
    describe_collapse,
    describe_winners,
    fit_every_class,
    fit_gaussians,
    prepare_material,
)
from tdcore.figures.covariances import learning_chart, likelihood_html, matrix_rows, sample_row
from tdcore.models.density.covariances import STRUCTURES


@dataclass(frozen=True)
class Structures:
    corpus: str | None = None
    size: int = 16
    class_: str | None = depends_on("corpus")
    examples: int | None = depends_on("corpus")
    floor: float = 0.1
    row: int | None = depends_on("corpus", "size", "class_")
    column: int | None = depends_on("corpus", "size", "class_")


view = View(Structures)
show.heading(
    "Covariance",
    "Which pixels of a letter vary together? None (**diagonal**), each with its four or eight "
    "neighbours (**bands N1** and **N2**), any (**full**), or those that move when the letter "
    "shifts, turns or thickens (**tangent**).",
)

controls = st.container(horizontal=True, gap="medium")
corpus, _ = model_choice.choose_letters(controls)
with controls:
    side = view.choose(st.selectbox, "Size", "size", (16, 8), None, "{0} x {0}".format, width=120)
chosen = ("covariance", corpus.digest, side)
material = jobs.compute(
    chosen, lambda _: prepare_material(corpus, side), "Resizing", corpus.built_in
)
with controls:
    label = view.choose(st.selectbox, "Class", "class_", material.training, width=120)
slider_place, collapse_place = st.columns([3, 2], gap="large")
count = material.counts[-1]
if len(material.counts) > 1:
    with slider_place:
        count = view.choose(
            st.select_slider,
            "Training examples a class",
            "examples",
            material.counts,
            count,
            lambda count: "all" if count == material.counts[-1] else str(count),
        )

pixel_place, sample_place, matrix_place = st.container(), st.container(), st.container()
with st.expander("The structures, and the variance floor"):
    st.markdown("\n".join(f"- **{s.title}.** {s.assumption}" for s in STRUCTURES.values()))
    st.markdown(
        "A band matrix Σ matches the data between neighbours, and Σ⁻¹ is zero elsewhere. The "
        "tangent matrix is a diagonal one, widened along the mean's seven tangents:"
    )
    st.latex(r"\hat\Sigma = \Sigma + \kappa \sum_l \frac{T_l T_l^t}{T_l^t \Sigma^{-1} T_l}")
    floor = view.choose(
        st.select_slider,
        "Variance floor, as a share of the mean variance",
        "floor",
        (0.003, 0.01, 0.03, 0.1, 0.3, 1.0),
        help="Added to every variance, under all five. A high floor hides a poor estimate.",
    )

ahead = (*chosen, floor, "every class")
known = jobs.finished(ahead, corpus.built_in) if count == material.counts[-1] else None
gaussians = jobs.compute(
    (*chosen, label, count, floor),
    # A copy, so that the matrices drawn from it are let go with it.
    lambda _: (
        replace(known[label])
        if known and label in known
        else fit_gaussians(material, label, count, floor)
    ),
    "Estimating",
    corpus.built_in,
)
titles = list(gaussians.covariances)

if len(material.held_out[label]):
    seen, unseen = map(gaussians.likelihoods, (gaussians.letters, material.held_out[label]))
    slider_place.markdown(describe_collapse(seen, unseen, len(gaussians.letters)))
    collapse_place.html(likelihood_html(seen, unseen))

with pixel_place:
    if len(gaussians.letters) == 1:
        st.info(
            f"{escape(label)} has one training example, so nothing varies. Choose another class."
        )
    pixel_picker(view, gaussians)

with sample_place:
    headers = ["Training letters", *titles]
    picture_rows([sample_row(gaussians)], headers, "letters-drawn-from-each-structure", 200)
    st.markdown(
        f"Letters drawn at random from each Gaussian, fitted to {len(gaussians.letters):,} "
        f"examples of {escape(label)}. Speckle is variation that the structure cannot explain."
    )

with matrix_place:
    st.subheader("The matrices", anchor=False)
    picture_rows(matrix_rows(gaussians), titles, "covariance-matrices-and-inverses", 200)
    st.markdown(
        "One row and one column for each pixel, in reading order. Red is positive, blue negative "
        "and white zero; weak entries are strengthened to be seen. The bands lie in the inverse."
    )

st.subheader("What each costs and gains", anchor=False)
table = jobs.compute(
    (*chosen, floor, "table"),
    lambda progress: compare_structures(material, floor, progress),
    "Fitting every class",
    corpus.built_in,
    keep=True,
)
st.markdown(describe_winners(table, count))
for place, measure, name in zip(
    st.columns(2), (LIKELIHOOD, ERROR), ("likelihood", "error"), strict=True
):
    with place:
        show.figure(learning_chart(table, measure, count), f"{name}-by-examples")
show.table(table[table[EXAMPLES] == count], "covariance-structures")
st.caption(
    "The likelihood says how well a structure describes letters that it has not seen: higher is "
    f"better. One Gaussian for each class; {escape(material.description)}."
)
# While the page is read, so that choosing another class has only to draw it.
jobs.begin(
    ahead, partial(fit_every_class, material, floor), "Fitting ahead", corpus.built_in, keep=True
)
