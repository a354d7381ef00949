"""A small app that uses each shared part, for test_parts.py."""

import time
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pages.parts.runtime import frame, jobs, server
from pages.parts.runtime.state import View, depends_on
from pages.parts.widgets import corpora, sheet, show
from pages.parts.widgets.text import escape
from tdcore.errors import InputError
from tdcore.figures import pictures, style
from tdcore.paths import cache_folder

LABELS = [
    *("ꝛ", "ꝯ", "\uf1ac", "α", "אלף", "*a*", "$x$", "<b>", "![](x)", "=1+1"),
    *(":red[a]", ":smile:", ":material/home:", "a -> b", "www.a.test", "a@b.test", "1. a"),
]
started = []


def figures():
    show.heading("Figures", "Each of these has its downloads.")
    left, right = st.columns(2)
    with left:
        bars = go.Bar(x=[style.plain(label) for label in LABELS[:10]], y=list(range(10)))
        show.figure(style.new_chart(bars, height=220), "bars")
        show.table(pd.DataFrame({"letter": LABELS[:10]}), "labels", height=180)
    with right:
        figure = style.new_figure(5, 2)
        figure.subplots().bar(LABELS[:10], range(10))
        show.figure(figure, "printed bars")
        ramp = np.linspace(-1, 1, 64).reshape(8, 8)
        show.picture(pictures.signed_picture(ramp, 96), "ramp")
    with st.container(key="labels"):
        for label in LABELS:
            st.markdown(escape(label))


def letters():
    corpus = corpora.load_corpus(corpora.choose_name(default="digits"))
    corpora.show_credit(corpus)
    rows = sheet.letter_sheet(corpus, np.arange(100, 200), "letters", "many", show="both")
    st.text(f"Rows {rows}")


def slow():
    def work(progress):
        started.append(name)
        jobs.publish(f"A draft of {name}")
        while not (cache_folder().parent / name).exists():  # the test says when to finish
            progress(0.5, "counting")
            time.sleep(0.1)
        return f"{name} was started {started.count(name)} times"

    name, shared = st.query_params["name"], "shared" in st.query_params
    st.text(jobs.compute(("slow", name), work, "Slow work", shared, True, st.text))


def mistake():
    def work(progress):
        raise InputError("The label *a* is wrong.")

    jobs.compute("mistake", work, "Doomed work")


@dataclass(frozen=True)
class Controls:
    size: int = 16
    script: str = "Latin"
    letter: str | None = depends_on("script")
    without: tuple[str, ...] = depends_on("script", default=())
    share: float | None = None
    count: int = 3
    bold: bool = False


def controls():
    view = View(Controls)
    view.choose(st.radio, "Size", "size", (16, 8), format_func="{0} x {0}".format)
    script = view.choose(st.segmented_control, "Script", "script", ("Latin", "Greek"))
    alphabet = list("abc" if script == "Latin" else "αβγ")
    count = view.enter(st.slider, "Count", "count", min_value=1, max_value=12)
    counted = lambda letter: f"{letter}: {count}"  # noqa: E731
    view.choose(st.selectbox, "Letter", "letter", alphabet, alphabet[1], counted)
    view.choose_many(st.multiselect, "Without", "without", alphabet)
    time.sleep(0.1)  # so that quick input cuts runs short
    view.choose(st.select_slider, "Share", "share", (0.0, None, 0.5, 2.0))
    view.enter(st.toggle, "Bold", "bold")
    st.button("Count one", on_click=view.set, kwargs={"count": 1})
    st.button("Fail", on_click=view.set, kwargs={"count": Unwritable()})
    with frame.panel():
        if count == 12:
            raise InputError("Twelve is too many.")
    st.text(view.state)


class Unwritable:
    def __str__(self):
        raise InputError("That cannot be done.")


def main():
    frame.run({"": [st.Page(page) for page in (figures, letters, slow, mistake, controls)]})


app = st.App(
    main,
    routes=server.routes(),
    middleware=server.middleware(),
    lifespan=server.lifespan,
    on_script_error=frame.show_error,
)
