"""What every benchmark needs: a stopwatch, a memory gauge and a Markdown table."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import psutil


def timed[T](work: Callable[[], T], repeats: int = 1) -> tuple[T, float]:
    """The result of the work, and its shortest wall time in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return result, min(times)


def megabytes_in_use(pid: int) -> float:
    """The resident memory of a process and its children."""
    total = 0
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for member in (process, *process.children(recursive=True)):
            total += member.memory_info().rss
    return total / 1e6


@dataclass(frozen=True)
class CommandRun:
    """What one run of `tdcore` printed and cost."""

    output: str
    seconds: float
    megabytes: float


def timed_command(*args: object) -> CommandRun:
    """Run `tdcore ARGS`, start-up included, sampling its memory for the peak."""
    command = [sys.executable, "-m", "tdcore", *map(str, args)]
    with TemporaryFile() as output, TemporaryFile() as errors:
        start, peak = time.perf_counter(), 0.0
        with subprocess.Popen(command, stdout=output, stderr=errors) as process:
            while process.poll() is None:
                peak = max(peak, megabytes_in_use(process.pid))
                time.sleep(0.02)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command} failed: {errors.read().decode()}")
        return CommandRun(output.read().decode(), seconds, peak)


def data_folder() -> Path:
    """The folder of real data sets, for a benchmark that reads their files directly."""
    if not os.environ.get("TDCORE_DATA"):
        raise SystemExit("Set TDCORE_DATA to the folder of real data sets.")
    return Path(os.environ["TDCORE_DATA"])


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]], title: str = "") -> None:
    """Print a Markdown table, each row as soon as it is ready."""
    if title:
        print(f"### {title}\n")
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
    print()
