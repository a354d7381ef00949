"""What does each covariance structure assume, cost and gain?"""

import streamlit as st

from pages.parts import model_choice, show
from pages.parts.jobs import compute
from pages.parts.picture_rows import picture_rows
from pages.parts.text import escape
from tdcore.analysis.structures import (
    EXAMPLES,
    ClassGaussians,
    compare_structures,
    describe_winners,
    fit_gaussians,
    prepare_material,
)
from tdcore.figures.covariances import (
    correlation_chart,
    learning_chart,
    matrix_rows,
    sample_row,
)
from tdcore.models.covariances import STRUCTURES

PIXEL_CHART = "what-a-pixel-correlates-with"


def pick_pixel() -> None:
    for point in st.session_state[f"chart:{PIXEL_CHART}"]["selection"]["points"][-1:]:
        st.session_state.update(row=round(point["y"]), column=round(point["x"]))


@st.fragment
def correlations(gaussians: ClassGaussians) -> None:
    chart_place = st.container()
    words, numbers = st.columns([5, 2], vertical_alignment="center")
    words.markdown(
        "**Click a pixel.** Red pixels gain ink when it does, and blue ones lose it. Under a band, "
        "a pixel reaches distant ones only by way of its neighbours."
    )
    side = len(gaussians.mean)
    with numbers.container(horizontal=True):
        row, column = (
            st.number_input(
                name.title(), 1, side, first + 1, key=name, bind="query-params", width=125
            )
            for name, first in zip(("row", "column"), gaussians.liveliest_pixel(), strict=True)
        )
    with chart_place:
        show.figure(
            correlation_chart(gaussians, row - 1, column - 1),
            PIXEL_CHART,
            on_select=pick_pixel,
            selection_mode="points",
        )


show.heading(
    "Covariance",
    "Which pixels of a letter vary together? None (**diagonal**), each with its four or eight "
    "neighbours (**bands N1** and **N2**), any (**full**), or those that move when the letter "
    "shifts, turns or thickens (**tangent**).",
)

controls = st.container(horizontal=True, gap="medium")
corpus, _ = model_choice.choose_letters(controls)
with controls:
    side = st.selectbox(
        "Size", (16, 8), format_func="{0} x {0}".format, key="size", bind="query-params", width=120
    )
chosen = ("covariance", corpus.digest, side)
material = compute(chosen, lambda _: prepare_material(corpus, side), "Resizing", corpus.built_in)
with controls:
    label = st.selectbox("Class", material.training, key="class", bind="query-params", width=120)
    count = material.counts[-1]
    if len(material.counts) > 1:
        count = st.select_slider(
            "Training examples a class",
            material.counts,
            material.counts[-1],
            format_func=lambda count: "all" if count == material.counts[-1] else str(count),
            key="examples",
            bind="query-params",
            width=280,
        )

pixel_place, sample_place, matrix_place = st.container(), st.container(), st.container()
with st.expander("The structures, and the variance floor"):
    st.markdown("\n".join(f"- **{s.title}.** {s.assumption}" for s in STRUCTURES.values()))
    st.markdown(
        "A band matrix Σ matches the data between neighbours, and Σ⁻¹ is zero elsewhere. The "
        "tangent matrix is a diagonal one, widened along the mean's seven tangents:"
    )
    st.latex(r"\hat\Sigma = \Sigma + \kappa \sum_l \frac{T_l T_l^t}{T_l^t \Sigma^{-1} T_l}")
    floor = st.select_slider(
        "Variance floor, as a share of the mean variance",
        (0.003, 0.01, 0.03, 0.1, 0.3, 1.0),
        0.1,
        key="floor",
        bind="query-params",
        help="Added to every variance, under all five. A high floor hides a poor estimate.",
    )

fitted = (*chosen, label, count, floor)
gaussians = compute(
    fitted, lambda _: fit_gaussians(material, label, count, floor), "Estimating", corpus.built_in
)

titles = list(gaussians.covariances)

with pixel_place:
    if len(gaussians.letters) == 1:
        st.info(
            f"{escape(label)} has one training example, so nothing varies. Choose another class."
        )
    correlations(gaussians)

with sample_place:
    samples = compute(
        (*fitted, "samples"), lambda _: sample_row(gaussians), "Sampling", corpus.built_in
    )
    picture_rows([samples], ["Training letters", *titles], "letters-drawn-from-each-structure", 200)
    st.markdown(
        f"Letters drawn at random from each Gaussian, fitted to {len(gaussians.letters):,} "
        f"examples of {escape(label)}. Speckle is variation that the structure cannot explain."
    )

with matrix_place:
    st.subheader("The matrices", anchor=False)
    matrices = compute(
        (*fitted, "matrices"), lambda _: matrix_rows(gaussians), "Drawing", corpus.built_in
    )
    picture_rows(matrices, titles, "covariance-matrices-and-inverses", 200)
    st.markdown(
        "One row and one column for each pixel, in reading order. Red is positive, blue negative "
        "and white zero; weak entries are strengthened to be seen. The bands lie in the inverse."
    )

st.subheader("What each costs and gains", anchor=False)
table = compute(
    (*chosen, floor, "table"),
    lambda progress: compare_structures(material, floor, progress),
    "Fitting every class",
    corpus.built_in,
)
st.markdown(describe_winners(table, count))
show.figure(learning_chart(table, count), "likelihood-and-error-by-examples")
show.table(table[table[EXAMPLES] == count], "covariance-structures")
st.caption(
    "The likelihood says how well a structure describes letters that it has not seen: higher is "
    f"better. One Gaussian for each class; {escape(material.description)}."
)
