"""Long work for pages: done in the background, in fair turns, and kept across reloads.

Work runs in a thread of its own, so it must call nothing of Streamlit's, nor `current()`.
A key is anything hashable that changes whenever the result would: a name for the work, the
corpus's digest and the settings. Results are shared, not copied: do not change them.
"""

import os
import threading
import time
import uuid
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NoReturn, cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
lazy from matplotlib.figure import Figure

from pages.parts.runtime import stored
from pages.parts.runtime.results import Results, size_of
from pages.parts.runtime.streams import Stream
from pages.parts.runtime.turns import CancelledError, Ticket, Turns
from pages.parts.runtime.workspace import Workspace, current
from pages.parts.widgets.text import escape
from tdcore.figures.export import screen_png
from tdcore.progress import Progress

RESULT_BYTES = 300 * 1024**2
_CANVAS_BYTES = 5 * 1024**2
"""About what a drawn figure keeps in Matplotlib's renderer, where `size_of` cannot see."""
_EVERYONE = "everyone"
_POLL_SECONDS = 0.25
_PATIENCE_SECONDS = 1.0
"""A page waits in place for so long. After that it gives way to a progress bar with Cancel."""
_FAILURE_SECONDS = 5.0
"""A failure is repeated for so long after it is first shown. Then the work is tried again."""

_turns = Turns(at_once=max(2, (os.cpu_count() or 2) // 2))
_results = Results(RESULT_BYTES)
_running: dict[Hashable, Job[Any]] = {}
_lock = threading.RLock()
_thread = threading.local()


class Job[T]:
    """One piece of work, its progress and its outcome."""

    result: T

    def __init__(self, name: Hashable, work: Callable[[Progress], T], asker: Workspace) -> None:
        self.name = name
        self.ticket = Ticket(asker.id)
        self.watchers: set[tuple[str, str, str]] = set()  # workspace, browser tab, label
        self.done = threading.Event()
        self.draft: Any = None
        self.has_news = threading.Event()
        """Set by the first draft, or failing that by the end."""
        self.error: Exception | None = None
        self.error_shown: float | None = None
        self.fraction, self.message = 0.0, "waiting for a turn"
        self.started = self._room_checked = time.monotonic()
        # Only work that fills a workspace is stopped by a full one.
        self._asker, self._bytes_before = asker, asker.bytes_used() if asker.classroom else 0
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[[Progress], T]) -> None:
        size, _thread.job = 0, self
        try:
            self._report(0.0, "")
            self.result = work(self._report)
            if hasattr(self.result, "savefig"):  # drawing is the slow half of making a figure
                self._report(1.0, "drawing")
                size = len(screen_png(cast("Figure", self.result))) + _CANVAS_BYTES
            size += size_of(self.result)
        except Exception as error:  # noqa: BLE001 (raised again in the page)
            self.error = error
        finally:
            _turns.leave(self.ticket)
        with _lock:
            if _running.get(self.name) is self:
                del _running[self.name]
                if not isinstance(self.error, CancelledError):
                    _results.put(self.name, self, size)
            self.draft = None
            self.done.set()
            self.has_news.set()

    def _report(self, fraction: float, message: str) -> None:
        _turns.take(self.ticket)
        self.fraction, self.message = min(max(0.0, float(fraction)), 1.0), message
        if self._asker.classroom and time.monotonic() - self._room_checked > 0.5:
            self._room_checked = time.monotonic()
            if self._asker.bytes_used() > self._bytes_before:
                self._asker.check_room()

    def lose(self, watchers: set[tuple[str, str, str]]) -> None:
        """Strike these watchers off, and cancel the work if they were the last."""
        with _lock:
            self.watchers -= watchers
            if watchers and not self.watchers and _running.get(self.name) is self:
                self.ticket.cancelled = True
                del _running[self.name]


def compute[T](
    key: Hashable,
    work: Callable[[Progress], T],
    label: str,
    shared: bool = False,
    keep: bool = False,
    preview: Callable[[Any], object] | None = None,
) -> T:
    """The result of the work. Until there is one, show its progress and stop the page here.

    `shared` is for work on built-in data alone, which is done once for all visitors. Asking for
    another key under the same label, as when a slider moves on, cancels the earlier work.
    With `keep`, a shared result also stays on disk between launches (see `stored`).
    `preview` draws, beneath the progress bar, what the work last gave to `publish`, or None.
    """
    visitor = current()
    name = (_EVERYONE if shared else visitor.id, key)
    cancelled = st.session_state.setdefault("jobs:cancelled", set())
    if name in cancelled:
        _offer_restart(name, label)
    job = _watch(name, _kept(key, work) if keep and shared else work, visitor, label)
    st.session_state.setdefault("jobs:in use", set()).add(job)

    place = st.empty()
    if preview:
        job.has_news.wait(_POLL_SECONDS)
    if not job.done.wait(0.05 if preview else _POLL_SECONDS):
        _wait_in(place, job, visitor.id, label, preview)
    if isinstance(job.error, CancelledError):
        _offer_restart(name, label)
    if job.error:
        job.error_shown = job.error_shown or time.monotonic()
        raise job.error
    return job.result


def begin[T](
    key: Hashable,
    work: Callable[[Progress], T],
    label: str,
    shared: bool = False,
    keep: bool = False,
) -> None:
    """Start work that `compute` or `finished` will ask for later, and do not wait for it."""
    visitor = current()
    name = (_EVERYONE if shared else visitor.id, key)
    if name not in st.session_state.get("jobs:cancelled", ()):
        _watch(name, _kept(key, work) if keep and shared else work, visitor, label)


def finished(key: Hashable, shared: bool = False) -> Any:
    """The result of work that has been done, or else None."""
    return getattr(_results.get((_EVERYONE if shared else current().id, key)), "result", None)


def publish(draft: object) -> None:
    """Called inside work: offer what it has so far, for the page's `preview`."""
    _thread.job.draft = draft
    _thread.job.has_news.set()


def page_begins() -> None:
    """Note that the page is being drawn afresh, and follows no work until it says so."""
    st.session_state["jobs:followed"] = None


def page_is_complete() -> None:
    """Hold on to the results that the page has just used, and let go of those before."""
    st.session_state["jobs:last used"] = st.session_state.pop("jobs:in use", None)


def is_known(key: Hashable, shared: bool = False) -> bool:
    """Whether this work is under way or done: for work that waits for a button to start it."""
    name = (_EVERYONE if shared else current().id, key)
    with _lock:
        return name in _running or _results.get(name) is not None


def forget(key: Hashable, shared: bool = False) -> None:
    """Drop a result or failure, so that the work is done again when next asked for."""
    _results.drop((_EVERYONE if shared else current().id, key))


def stream[T](key: Hashable, steps: Callable[[], Iterator[T]], shared: bool = False) -> Stream[T]:
    """The frames of these steps, the same after a reload, and with `shared` for all visitors."""
    owner = _EVERYONE if shared else current().id
    with _lock:
        run = _results.get(("stream", owner, key))
        if run is None or run.error:
            run = Stream(steps, _turns, owner)
        _results.put(("stream", owner, key), run, run.size)
    return run


def _kept[T](key: Hashable, work: Callable[[Progress], T]) -> Callable[[Progress], T]:
    def recall_or_do(progress: Progress) -> T:
        result: T | None = stored.load(key)
        if result is None:
            result = work(progress)
            stored.save(key, result)
        return result

    return recall_or_do


def _watch[T](
    name: Hashable, work: Callable[[Progress], T], visitor: Workspace, label: str
) -> Job[T]:
    """Find the job or start it, and note that this tab now waits for it and for no earlier one."""
    watcher = (visitor.id, st.session_state.setdefault("jobs:tab", uuid.uuid4().hex), label)
    with _lock:
        job: Job[T] | None = _running.get(name) or _results.get(name)
        if job is None or (
            job.error_shown and time.monotonic() - job.error_shown > _FAILURE_SECONDS
        ):
            for other in list(_running.values()):
                other.lose(other.watchers & {watcher})
            job = _running[name] = Job(name, work, visitor)
        job.watchers.add(watcher)
    return job


def _wait_in(
    place: DeltaGenerator,
    job: Job[Any],
    owner: str,
    label: str,
    preview: Callable[[Any], object] | None,
) -> None:
    while not preview and time.monotonic() - job.started < _PATIENCE_SECONDS:
        place.progress(job.fraction, _words(job, label))
        if job.done.wait(_POLL_SECONDS):
            place.empty()
            return
    # A crowd that asked four times a second would take the processor from the work it awaits.
    interval = min(2.0, _POLL_SECONDS * max(1, len(_running) / 3))
    st.session_state["jobs:followed"] = job
    with place.container():
        st.fragment(_follow, run_every=interval)(job, owner, label, preview)
    st.stop()


def _follow(job: Job[Any], owner: str, label: str, preview: Callable[[Any], object] | None) -> None:
    # A poll that was on its way as the page moved on must not draw over what is there now.
    if job.done.is_set() or st.session_state["jobs:followed"] is not job:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom", key="job-progress"):
        st.progress(job.fraction, _words(job, label))
        if st.button("Cancel", key="jobs:cancel"):
            st.session_state["jobs:cancelled"].add(job.name)
            job.lose({watcher for watcher in job.watchers if watcher[0] == owner})
            st.rerun()
    if preview:
        with st.container(key="preview"):
            preview(job.draft)


def _offer_restart(name: Hashable, label: str) -> NoReturn:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(f"{escape(label)}: cancelled.")
        st.button("Start again", on_click=st.session_state["jobs:cancelled"].discard, args=(name,))
    st.stop()


def _words(job: Job[Any], label: str) -> str:
    return escape(f"{label}: {job.message}" if job.message not in ("", label) else label)
