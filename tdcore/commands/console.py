"""What commands print: results on standard output, all else on standard error."""

import json
import math
import shutil
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

lazy import pandas as pd

from tdcore.progress import Progress
lazy from tdcore.corpus.letters import Corpus, Skipped

_BAR_WIDTH = 20
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(10), *range(11, 32), *range(127, 160))}


def add_selection(parser: ArgumentParser) -> None:
    """The options that choose among a corpus's letters, for `open_corpus`."""
    parser.add_argument(
        "--layers",
        nargs="+",
        choices=("main", "gloss", "heading", "initial"),
        default=("main",),
        help="the parts of the page to use (default: the main text)",
    )
    parser.add_argument("--documents", nargs="+", metavar="NAME", help="use only these documents")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that redraws itself on a terminal; in a log, a line every few seconds."""
    terminal = sys.stderr.isatty()
    interval = 0.1 if terminal else 5.0
    width = shutil.get_terminal_size().columns - 1
    last = time.monotonic()

    def report(fraction: float, message: str) -> None:
        nonlocal last
        if time.monotonic() - last < interval:
            return
        last = time.monotonic()
        line = _inert(f"{fraction:4.0%} {message}")
        if terminal:
            bar = ("#" * round(fraction * _BAR_WIDTH)).ljust(_BAR_WIDTH, ".")
            line = "\r" + f"[{bar}] {line}"[:width].ljust(width)
        print(line, end="" if terminal else "\n", file=sys.stderr, flush=True)

    try:
        yield report
    finally:
        if terminal:
            print("\r" + " " * width, end="\r", file=sys.stderr, flush=True)


def warn(message: str) -> None:
    """Say something that is not the result."""
    print(_inert(message), file=sys.stderr)


def warn_skipped(skipped: Skipped) -> None:
    """Name a file that was left out."""
    warn(f"Skipped {skipped.file}: {skipped.reason}")


def report_skipped(corpus: Corpus) -> None:
    """Name each file that was left out of a corpus, and pass on its notes."""
    for skipped in corpus.skipped:
        warn_skipped(skipped)
    for note in corpus.notes:
        warn(f"Note: {note}")


def print_table(table: pd.DataFrame, index: bool = False) -> None:
    """Print every row and column, aligned for reading."""
    if table.empty:
        print("(none)")
    else:
        text = table.to_string(index=index, na_rep="", float_format=lambda x: f"{round(x, 3):.10g}")
        print(_inert(text))


def print_json(value: Any) -> None:
    """Print strict JSON: NumPy values as plain ones, and NaN as null."""
    print(json.dumps(_plain(value), ensure_ascii=False, indent=2))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _inert(text: str) -> str:
    """Spell out control characters, so that a file's name cannot drive the terminal."""
    return text.translate(_CONTROLS)
