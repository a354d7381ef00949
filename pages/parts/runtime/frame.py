"""What surrounds every page: the menu, the style, the classroom's notice, and errors."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.scriptrunner import RerunData, get_script_run_ctx

from pages.parts.runtime import address, classroom, jobs, warming, workspace
from pages.parts.widgets.text import escape
from tdcore.cli import explain
from tdcore.errors import InputError
from tdcore.paths import assets_folder
lazy from pages.parts.widgets.corpora import chosen_name

_SIDEBAR_PIXELS = 215
_CALLBACK_ERROR = "frame:callback error"


def run(sections: Mapping[str, list[st.Page]]) -> None:
    """Draw the page that the address names, inside the frame."""
    warming.wait()
    page = st.navigation(sections, position="hidden")
    tab = address.current()
    tab.receive(page.url_path)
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
    tab.show_notices()
    if message := st.session_state.pop(_CALLBACK_ERROR, None):
        (tab.notice_place or st).error(message)
    jobs.page_begins()
    page.run()
    jobs.page_is_complete()
    warming.start(warming.FOR_THE_OTHERS)


def _menu(sections: Mapping[str, list[st.Page]], current: st.Page) -> None:
    """Links to the pages. Streamlit's own menu is a list that screen readers cannot follow."""
    # A page that is opened in a new tab knows only its address.
    corpus = {"corpus": name} if (name := chosen_name()) else {}
    with st.sidebar.container(key="menu", gap=None):
        st.html('<p class="wordmark">Tangent<br>Scriptorium</p>')
        for section, pages in sections.items():
            if section:
                st.html(f'<p class="section">{section}</p>')
            for page in pages:
                place = st.container(key="here") if page is current else st
                place.page_link(page, width="stretch", query_params=corpus)


@contextmanager
def panel() -> Iterator[None]:
    """A part of a page whose failure is shown in its place, while the rest is still drawn."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, InputError):
            logging.getLogger(__name__).exception("A panel failed")
        st.error(_message(error))


def show_error(error: Exception) -> bool:
    """Show one message in place of a traceback. Streamlit has already logged the details."""
    context = get_script_run_ctx()
    if context and context.script_requests and not context.cursors:
        # Nothing is drawn yet, so a callback failed, and Streamlit would skip the menu and page.
        is_first = _CALLBACK_ERROR not in st.session_state
        st.session_state[_CALLBACK_ERROR] = _message(error)
        if is_first:
            again = RerunData(context.query_string, page_script_hash=context.page_script_hash)
            context.script_requests.request_rerun(again)
            return True
    st.error(_message(error))
    return True


def _message(error: Exception) -> str:
    # An OSError names a path on the host, which is no business of a visitor's.
    if isinstance(error, InputError) or (
        isinstance(error, OSError | MemoryError) and not workspace.is_classroom()
    ):
        return escape(explain(error))
    return (
        "Something went wrong in the app itself. Your saved work is unharmed. "
        "The details are in the window where the app was started."
    )


def quieten_input_errors() -> None:
    """Keep a user's mistakes, which the page has explained, out of the terminal."""
    logging.getLogger("streamlit.error_util").addFilter(
        lambda record: not (record.exc_info and isinstance(record.exc_info[1], InputError))
    )
