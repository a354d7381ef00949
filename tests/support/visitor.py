"""A visitor without a browser: it speaks Streamlit's protocol, so thirty cost little to run."""

import random
import time
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import requests
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

PATIENCE = 300
"""Seconds after which a visitor gives up waiting for one page, with a TimeoutError."""


@dataclass(frozen=True)
class Wait:
    """Seconds until the page answered, perhaps with a progress bar, and until it was complete."""

    answered: float
    complete: float


class Visitor:
    """Opens pages, moves controls, fetches pictures and polls as a browser would."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.errors: list[str] = []
        self.page = self._query = self._page_hash = ""
        self._elements: dict[tuple[int, ...], tuple[str, Any, str]] = {}
        self._polls: dict[str, float] = {}
        self._fetched: set[str] = set()
        self._open = ExitStack()
        self._web = self._open.enter_context(requests.Session())
        self._web.trust_env = False
        self._web.get(url, timeout=PATIENCE).raise_for_status()
        cookies = "; ".join(f"{name}={value}" for name, value in self._web.cookies.items())
        self._socket = self._open.enter_context(
            connect(
                url.replace("http", "ws", 1) + "/_stcore/stream",
                additional_headers={"Cookie": cookies},
                proxy=None,
                max_size=None,
                open_timeout=PATIENCE,
                ping_interval=None,
            )
        )

    def close(self) -> None:
        """Leave."""
        self._open.close()

    def open(self, address: str) -> Wait:
        """Go to a page, such as "train?corpus=digits"."""
        self.page, _, self._query = address.partition("?")
        self._page_hash = ""
        return self._interact()

    def seen(self) -> str:
        """Everything that the page holds, as text."""
        return "".join(str(element) for _, element, _ in self._elements.values())

    def use(self, label: str, rng: random.Random) -> Wait:
        """Press a button, or set a slider or chooser to one of its values at random."""
        kind, widget, fragment = self._find(label)
        state = WidgetState(id=widget.id)
        if kind == "button":
            state.trigger_value = True
        elif kind == "button_group":
            state.string_array_value.data.append(rng.choice(widget.options).content)
        elif kind != "slider":
            state.string_value = rng.choice(widget.options)
        elif widget.options:
            state.string_array_value.data.append(rng.choice(widget.options))
        else:
            steps = round((widget.max - widget.min) / widget.step)
            values = (widget.min + widget.step * rng.randint(0, steps) for _ in widget.default)
            state.double_array_value.data.extend(sorted(values))
        return self._interact(state, fragment)

    def watch(self, seconds: float) -> None:
        """Touch nothing for a while. Whatever refreshes itself goes on doing so."""
        end = time.perf_counter() + seconds
        while self._polls and time.perf_counter() + min(self._polls.values()) < end:
            self._poll()
        time.sleep(max(0.0, end - time.perf_counter()))

    def _find(self, label: str) -> tuple[str, Any, str]:
        for kind, widget, fragment in self._elements.values():
            if getattr(widget, "label", None) == label and hasattr(widget, "id"):
                return kind, widget, fragment
        raise LookupError(f"The page “{self.page}” has no control “{label}”.")

    def _interact(self, state: WidgetState | None = None, fragment: str = "") -> Wait:
        start = time.perf_counter()
        self._run(state, fragment)
        answered = time.perf_counter() - start
        while any(
            getattr(w, "id", "").endswith("jobs:cancel") for _, w, _ in self._elements.values()
        ):
            if time.perf_counter() - start > PATIENCE:
                raise TimeoutError(f"The page “{self.page}” was not complete after {PATIENCE} s.")
            self._poll()
        return Wait(answered, time.perf_counter() - start)

    def _poll(self) -> None:
        fragment = min(self._polls, key=self._polls.__getitem__)
        time.sleep(self._polls[fragment])
        self._run(None, fragment, automatic=True)

    def _run(self, state: WidgetState | None, fragment: str, automatic: bool = False) -> None:
        request = BackMsg()
        rerun = request.rerun_script
        rerun.page_name, rerun.query_string = self.page, self._query
        rerun.page_script_hash = self._page_hash
        rerun.fragment_id, rerun.is_auto_rerun = fragment, automatic
        rerun.widget_states.widgets.extend([state] if state else [])
        self._socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(self._socket.recv(PATIENCE, decode=False))
            if not message.HasField("script_finished"):
                self._take(message)
            elif message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                break
        self._fetch_pictures()

    def _take(self, message: ForwardMsg) -> None:
        if message.HasField("new_session"):
            redrawn = message.metadata.run.fragment_ids
            kept = self._elements.items() if redrawn else ()
            self._elements = {path: one for path, one in kept if one[2] not in redrawn}
            self._polls = self._polls if redrawn else {}
        elif message.HasField("navigation"):
            self._page_hash = message.navigation.page_script_hash
        elif message.HasField("auto_rerun"):
            self._polls[message.auto_rerun.fragment_id] = message.auto_rerun.interval
        elif message.HasField("page_info_changed"):
            self._query = message.page_info_changed.query_string
        elif message.HasField("page_not_found"):
            self.errors.append(f"{self.page}: no such page")
        elif kind := message.delta.new_element.WhichOneof("type"):
            element = getattr(message.delta.new_element, kind)
            self._elements[*message.metadata.delta_path] = kind, element, message.delta.fragment_id
            if kind == "exception" or (kind == "alert" and element.format == Alert.ERROR):
                self.errors.append(f"{self.page}: {element}")

    def _fetch_pictures(self) -> None:
        for kind, element, _ in self._elements.values():
            for image in element.imgs if kind == "imgs" else ():
                if image.url.startswith("/") and image.url not in self._fetched:
                    self._fetched.add(image.url)
                    if not self._web.get(self.url + image.url, timeout=PATIENCE).ok:
                        self.errors.append(f"{self.page}: a picture is missing")
