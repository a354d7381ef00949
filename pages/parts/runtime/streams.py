"""Work that yields snapshots, run in the background so that a page can watch, pause and rewind."""

import threading
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from pages.parts.runtime.results import size_of
from pages.parts.runtime.turns import Ticket, Turns

T = TypeVar("T")


class Source(Generic[T]):
    """The frames of one generator, each computed when it is first asked for."""

    def __init__(self, steps: Callable[[], Iterator[T]]) -> None:
        self.frames: list[T] = []
        self.size = 0
        self.exhausted = False
        self.error: Exception | None = None
        self._counted: set[int] = set()
        self._steps = _lazily(steps)
        self._lock = threading.Lock()

    def reach(self, index: int) -> bool:
        """Compute the frame at this place if need be. False if the steps end before it."""
        if index < len(self.frames):
            return True
        with self._lock:
            if index == len(self.frames) and not self.exhausted:
                try:
                    self.frames.append(next(self._steps))
                    self.size += size_of(self.frames[-1], self._counted)
                except StopIteration:
                    self.exhausted = True
                except Exception as error:  # noqa: BLE001 (the page shows it)
                    self.error, self.exhausted = error, True
        return index < len(self.frames)


def _lazily(steps: Callable[[], Iterator[T]]) -> Iterator[T]:
    yield from steps()


class Stream(Generic[T]):
    """One visitor's way through a source. `frames` only ever grows."""

    def __init__(self, source: Source[T], turns: Turns, owner: str) -> None:
        self.source = source
        self.frames: list[T] = []
        self.running = False
        self.finished = False
        """The steps ended, failed or were stopped: there will be no more frames."""
        self.stopped = False
        self.error: Exception | None = None
        self._until: Callable[[T], bool] | None = None
        self._turns, self._ticket = turns, Ticket(owner)
        self._lock = threading.RLock()
        self._has_thread = False

    def run(self, until: Callable[[T], bool] | None = None) -> None:
        """Go on to the end, or pause after the first new frame for which `until` is true."""
        with self._lock:
            if self.finished:
                return
            self._until, self.running = until, True
            if not self._has_thread:
                self._has_thread = True
                threading.Thread(target=self._advance, daemon=True).start()

    def pause(self) -> None:
        """Add no frame until `run` is called again."""
        with self._lock:
            self.running = False

    def stop(self) -> None:
        """End the run here, keeping its frames."""
        with self._lock:
            self.stopped = self.stopped or not self.finished
            self.running, self.finished = False, True

    def _advance(self) -> None:
        while True:
            index = len(self.frames)
            if index >= len(self.source.frames):
                self._turns.take(self._ticket)
            found = self.source.reach(index)
            with self._lock:
                if self.running and not found:
                    self.error, self.finished, self.running = self.source.error, True, False
                elif self.running:
                    self.frames.append(self.source.frames[index])
                    self.running = not (self._until and self._until(self.frames[-1]))
                if not self.running:
                    self._turns.leave(self._ticket)
                    self._has_thread = False
                    return
