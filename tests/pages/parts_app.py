"""A small app that uses each shared part, for test_parts.py."""

import time

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pages.parts.runtime import frame, jobs, server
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
    corpus = corpora.choose_corpus(default="digits")
    rows = sheet.letter_sheet(corpus, np.arange(100, 200), "letters", "many", show="both")
    st.text(f"Rows {rows}")


def slow():
    def work(progress):
        started.append(name)
        while not (cache_folder().parent / name).exists():  # the test says when to finish
            progress(0.5, "counting")
            time.sleep(0.1)
        return f"{name} was started {started.count(name)} times"

    name = st.query_params["name"]
    st.text(jobs.compute(("slow", name), work, "Slow work", shared="shared" in st.query_params))


def mistake():
    def work(progress):
        raise InputError("The label *a* is wrong.")

    jobs.compute("mistake", work, "Doomed work")


def main():
    frame.run({"": [st.Page(page) for page in (figures, letters, slow, mistake)]})


app = st.App(
    main,
    routes=server.routes(),
    middleware=server.middleware(),
    lifespan=server.lifespan,
    on_script_error=frame.show_error,
)
