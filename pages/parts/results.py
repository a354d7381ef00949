"""Finished work, kept within a budget of memory."""

import sys
import threading
import time
from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

# What a page is in the middle of using stays, however large: to drop it would be to compute it
# again and again.
_SPARED_NEWEST = 4
_SPARED_SECONDS = 10.0


@dataclass
class _Entry:
    value: Any
    size: int
    used: float


class Results:
    """Values by key. Past the budget, those unused for longest are dropped."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        """The value, or None."""
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            self._entries[key].used = time.monotonic()
            return self._entries[key].value

    def put(self, key: Hashable, value: Any, size: int) -> None:
        """Keep a value that takes `size` bytes."""
        with self._lock:
            self._entries[key] = _Entry(value, size, time.monotonic())
            self._entries.move_to_end(key)
            total = sum(entry.size for entry in self._entries.values())
            for old_key, old in list(self._entries.items())[:-_SPARED_NEWEST]:
                if total <= self._budget or time.monotonic() - old.used < _SPARED_SECONDS:
                    break
                total -= self._entries.pop(old_key).size

    def drop(self, key: Hashable) -> None:
        """Forget a value."""
        with self._lock:
            self._entries.pop(key, None)


def size_of(value: Any, seen: set[int] | None = None) -> int:
    """Roughly the bytes that a value keeps alive: its arrays, tables, containers and attributes.

    Pass the same `seen` for several values to count what they share once.
    """
    total, pending = 0, [value]
    seen = set() if seen is None else seen
    while pending:
        item = pending.pop()
        if id(item) in seen or isinstance(item, type | ModuleType | FunctionType):
            continue
        seen.add(id(item))
        total += sys.getsizeof(item)
        if hasattr(item, "__array_interface__") and hasattr(item, "base"):
            pending.append(item.base)  # a view owns no data, but keeps its base
        elif isinstance(item, dict):
            pending.extend(item.values())
        elif isinstance(item, list | tuple | set | frozenset):
            pending.extend(item)
        elif not hasattr(item, "memory_usage"):  # pandas has counted its own
            pending.extend(getattr(item, "__dict__", {}).values())
    return total
