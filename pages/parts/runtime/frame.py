"""What surrounds every page: the menu, the style, the classroom's notice, and errors."""

import logging
from collections.abc import Mapping

import streamlit as st

from pages.parts.runtime import classroom, jobs, warming, workspace
from pages.parts.widgets.text import escape
from tdcore.cli import explain
from tdcore.errors import InputError
from tdcore.paths import assets_folder

_SIDEBAR_PIXELS = 215


def run(sections: Mapping[str, list[st.Page]]) -> None:
    """Draw the page that the address names, inside the frame."""
    warming.wait()
    page = st.navigation(sections, position="hidden")
    st.set_page_config(
        page_title=f"{page.title} · Tangent Scriptorium",
        page_icon=assets_folder() / "icon.svg",
        layout="wide",
        initial_sidebar_state=_SIDEBAR_PIXELS,
    )
    st.html(assets_folder() / "app.css")
    _menu(sections, page)
    if workspace.is_classroom():
        classroom.notice()
    jobs.page_begins()
    page.run()
    jobs.page_is_complete()
    warming.start(warming.FOR_THE_OTHERS)


def _menu(sections: Mapping[str, list[st.Page]], current: st.Page) -> None:
    """Links to the pages. Streamlit's own menu is a list that screen readers cannot follow."""
    from pages.parts.widgets.corpora import chosen_name

    # Were the next page to add this to the address, the Back button would need two presses.
    corpus = {"corpus": name} if (name := chosen_name()) else {}
    with st.sidebar.container(key="menu", gap=None):
        st.html('<p class="wordmark">Tangent<br>Scriptorium</p>')
        for section, pages in sections.items():
            if section:
                st.html(f'<p class="section">{section}</p>')
            for page in pages:
                place = st.container(key="here") if page is current else st
                place.page_link(page, width="stretch", query_params=corpus)


def show_error(error: Exception) -> bool:
    """Show one message in place of a traceback. Streamlit has already logged the details."""
    # An OSError names a path on the host, which is no business of a visitor's.
    if isinstance(error, InputError) or (
        isinstance(error, OSError | MemoryError) and not workspace.is_classroom()
    ):
        st.error(escape(explain(error)))
    else:
        st.error(
            "Something went wrong in the app itself. Your saved work is unharmed. "
            "The details are in the window where the app was started."
        )
    return True


def quieten_input_errors() -> None:
    """Keep a user's mistakes, which the page has explained, out of the terminal."""
    logging.getLogger("streamlit.error_util").addFilter(
        lambda record: not (record.exc_info and isinstance(record.exc_info[1], InputError))
    )
