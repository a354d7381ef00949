"""Tangent Scriptorium's pages, and the way between them."""

from pathlib import Path

import streamlit as st

from pages.parts.runtime import frame, server

PAGES = {
    "": {"start": "Start"},
    "Material": {"letters": "Letters", "folios": "Folios"},
    "Models": {
        "train": "Train",
        "compare": "Compare models",
        "errors": "Errors and rejects",
        "covariance": "Covariance",
        "papers": "The papers",
    },
    "Paleography": {
        "identify": "Identify",
        "codex": "Codex",
        "hands": "Hands",
        "date": "Date and attribute",
    },
}


def main() -> None:
    folder = Path(__file__).resolve().parent / "pages"
    frame.run(
        {
            section: [st.Page(folder / f"{name}.py", title=title) for name, title in titles.items()]
            for section, titles in PAGES.items()
        }
    )


app = st.App(
    main,
    routes=server.routes(),
    middleware=server.middleware(),
    lifespan=server.lifespan,
    on_script_error=frame.show_error,
)
