"""One browser tab's view as text, kept in step with its address and its controls.

Pages use this through `state.View`. The server holds the view, because the address that comes
with a click may be older than one that is on its way to the browser. Controls have no callbacks:
each is asked what it shows, so a run that is cut short loses nothing.
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

Parameters = dict[str, list[str]]

CARRIED = ("corpus", "features", "objective", "tangents", "sides")
"""A page whose link does not give these takes them from the last page that had them."""


def as_texts(value: Any) -> list[str]:
    """A value as an address writes it. None is left out, and an empty tuple is an empty text."""
    if isinstance(value, tuple | list):
        return [text for item in value for text in as_texts(item)] or [""]
    if isinstance(value, bool):
        return [str(value).lower()]
    if isinstance(value, float):
        return [str(value).removesuffix(".0")]
    return [] if value is None else [str(value)]


@dataclass
class Control:
    """A widget on the screen, what it was built from, and the value last seen in it."""

    key: str
    build: object
    shown: list[str]
    texts: Mapping[str, list[str]] | None = None
    """What each of its options stands for, if it has options."""

    def read(self) -> list[str]:
        """The value that the browser has reported."""
        if self.key not in st.session_state:
            return self.shown
        value = st.session_state[self.key]
        if self.texts is None or isinstance(value, list):
            return as_texts(value)
        return self.texts.get(value, self.shown)


@dataclass
class Address:
    """The parameters of the view that a tab shows."""

    page: str | None = None
    view: Any = None
    parameters: Parameters = field(default_factory=dict)
    defaults: Parameters = field(default_factory=dict)
    """Each field of the page's state, in order. Empty until the page has opened its view."""
    causes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    carried: Parameters = field(default_factory=dict)
    controls: dict[str, Control] = field(default_factory=dict)
    controls_made: int = 0
    notices: list[str] = field(default_factory=list)
    notice_place: DeltaGenerator | None = None
    received: Parameters | None = None
    written: deque[Parameters] = field(default_factory=lambda: deque(maxlen=64))

    def receive(self, page: str) -> None:
        """Take in what the browser has sent: a new address, or else its controls' values."""
        received = {name: st.query_params.get_all(name) for name in st.query_params}
        context = get_script_run_ctx()
        went_back = bool(context and context.is_history_navigation)
        is_echo = received == self.received or received in self.written
        if page != self.page:
            self.page, self.defaults, self.causes, self.controls = page, {}, {}, {}
            self.written.clear()
            is_echo = False
        self.read_controls()
        if went_back or not is_echo:
            self.parameters, self.notices = {**self.carried, **received}, []
            self._complete()
        self.received, self.view = received, None
        self._carry()

    def read_controls(self) -> None:
        """Apply what the user has changed since the controls were last read."""
        values = {name: control.read() for name, control in self.controls.items()}
        changes = {name: new for name, new in values.items() if new != self.controls[name].shown}
        for name, texts in changes.items():
            self.controls[name].shown = texts
        if changes:
            self.change(changes)

    def change(self, changes: Parameters) -> None:
        """Set these parameters, and put those that depend on them back to their defaults."""
        changed = {name for name in changes if changes[name] != self.parameters.get(name, [])}
        for name, causes in self.causes.items():  # a field comes after its causes
            if name not in changes and changed.intersection(causes):
                self.parameters[name] = self.defaults.get(name, [])
                changed.add(name)
        self.parameters.update(changes)
        if changed:
            self.notices = []
        self._carry()

    def whole(self) -> Parameters:
        """Every field that has a value."""
        named = {name.removesuffix("_"): self.parameters[name] for name in self.defaults}
        return {name: texts for name, texts in named.items() if texts}

    def write(self) -> None:
        """Send the whole view to the browser's address bar."""
        self._complete()
        self._carry()
        if not self.written or self.whole() != self.written[-1]:
            self.written.append(self.whole())
        st.query_params.from_dict(self.whole())

    def show_notices(self) -> None:
        """Keep a place for what there is to say about the link, and say it."""
        self.notice_place = st.container(key="notices")
        for notice in self.notices:
            self.notice_place.warning(notice)

    def notify(self, markdown: str) -> None:
        """Say something about the link, until the user next changes the view."""
        if markdown not in self.notices:
            self.notices.append(markdown)
            (self.notice_place or st).warning(markdown)

    def _complete(self) -> None:
        for name, default in self.defaults.items():
            self.parameters.setdefault(name, self.parameters.get(name.removesuffix("_"), default))

    def _carry(self) -> None:
        self.carried.update(
            {name: self.parameters[name] for name in CARRIED if self.parameters.get(name)}
        )


def current() -> Address:
    """The address of the tab for which the page is being drawn."""
    return st.session_state.setdefault("view:address", Address())
