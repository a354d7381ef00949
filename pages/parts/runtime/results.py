"""Finished work, kept within a budget of memory."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Hashable
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakValueDictionary


class Results:
    """Objects by key. Past the budget, those unused for longest are let go.

    One that an open page still holds can be found even so. Otherwise a page that needs more than
    the budget would compute its first result again each time that it reached its last.
    """

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._kept: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._alive: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        """The object, or None."""
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
            return self._alive.get(key)

    def put(self, key: Hashable, value: Any, size: int) -> None:
        """Keep an object that takes `size` bytes. The newest is kept whatever its size."""
        with self._lock:
            self._alive[key], self._kept[key] = value, (value, size)
            self._kept.move_to_end(key)
            total = sum(size for _, size in self._kept.values())
            while total > self._budget and len(self._kept) > 1:
                total -= self._kept.popitem(last=False)[1][1]

    def drop(self, key: Hashable) -> None:
        """Forget an object."""
        with self._lock:
            self._kept.pop(key, None)
            self._alive.pop(key, None)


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
