"""How long work reports on itself. A caller cancels the work by raising from the callback."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the fraction done, from 0 to 1, and a few words on what is being done."""


def silent(fraction: float, message: str) -> None:
    """Report nothing."""


def part(progress: Progress, start: float, stop: float) -> Progress:
    """Report one piece of work as the stretch from `start` to `stop` of a longer one."""
    return lambda fraction, message: progress(start + (stop - start) * fraction, message)
