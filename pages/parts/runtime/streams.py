"""Work that yields snapshots, run in the background so that a page can watch, pause and rewind."""

import threading
from collections.abc import Callable, Iterator

from pages.parts.runtime.results import size_of
from pages.parts.runtime.turns import Ticket, Turns


class Stream[T]:
    """The frames of one generator, computed once and only as far as somebody has asked.

    `frames` only ever grows. It holds nobody's place, so any number of browsers can share it.
    """

    def __init__(self, steps: Callable[[], Iterator[T]], turns: Turns, owner: str) -> None:
        self.frames: list[T] = []
        self.size = 0
        self.finished = False
        """The steps ended or failed: there will be no more frames."""
        self.error: Exception | None = None
        self._counted: set[int] = set()
        self._steps = _lazily(steps)
        self._turns, self._ticket = turns, Ticket(owner)
        self._wanted, self._running = 0, False
        self._changed = threading.Condition()

    def compute_to(self, index: int, patience: float) -> bool:
        """Ask for the frames up to this one, and wait a while. False if they are still to come."""
        with self._changed:
            self._wanted = max(self._wanted, index + 1)
            if not self._running and not self._has(index):
                self._running = True
                threading.Thread(target=self._advance, daemon=True).start()
            return self._changed.wait_for(lambda: self._has(index), patience)

    def _has(self, index: int) -> bool:
        return self.finished or index < len(self.frames)

    def _advance(self) -> None:
        while True:
            self._turns.take(self._ticket)
            try:
                self.frames.append(next(self._steps))
                self.size += size_of(self.frames[-1], self._counted)
            except StopIteration:
                self.finished = True
            except Exception as error:  # noqa: BLE001 (the page shows it)
                self.error, self.finished = error, True
            with self._changed:
                self._changed.notify_all()
                if self._has(self._wanted - 1):
                    self._turns.leave(self._ticket)
                    self._running = False
                    return


def _lazily[T](steps: Callable[[], Iterator[T]]) -> Iterator[T]:
    yield from steps()
