"""A fair queue for the processor: jobs take short turns, and each visitor has an equal share."""

import threading
import time
from collections import defaultdict
from dataclasses import dataclass

TURN_SECONDS = 0.25
LAPSE_SECONDS = 5.0
"""A turn held this long without a word no longer counts: its job may be waiting on another."""


class CancelledError(Exception):
    """Raised inside work that nobody wants any more."""


@dataclass(eq=False)
class Ticket:
    """One job's place in the queue."""

    owner: str
    cancelled: bool = False


class Turns:
    """Lets a few jobs run at once. The next turn goes to the owner who has waited longest."""

    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._changed = threading.Condition()
        self._running: dict[Ticket, float] = {}
        self._waiting: list[Ticket] = []
        self._served: defaultdict[str, float] = defaultdict(float)

    def take(self, ticket: Ticket) -> None:
        """Return when the job may run. A job calls this often, and so gives way to others."""
        with self._changed:
            if time.monotonic() - self._running.get(ticket, float("-inf")) > TURN_SECONDS:
                self.leave(ticket)
                self._waiting.append(ticket)
                while not (ticket.cancelled or self._is_next(ticket)):
                    self._changed.wait(TURN_SECONDS)
                self._waiting.remove(ticket)
                self._running[ticket] = self._served[ticket.owner] = time.monotonic()
                self._changed.notify_all()
        if ticket.cancelled:
            raise CancelledError

    def leave(self, ticket: Ticket) -> None:
        """Give up the turn."""
        with self._changed:
            self._running.pop(ticket, None)
            self._changed.notify_all()

    def _is_next(self, ticket: Ticket) -> bool:
        if ticket in self._running:  # another thread of the same job was let in
            return True
        since = time.monotonic() - LAPSE_SECONDS
        if sum(start > since for start in self._running.values()) >= self._at_once:
            return False
        return ticket is min(self._waiting, key=lambda waiting: self._served[waiting.owner])
