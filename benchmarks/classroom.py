"""Thirty simulated visitors take a lesson at once, on loopback."""

import argparse
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from benchmarks.measure import megabytes_in_use, print_table
from tests.support.serving import serve
from tests.support.visitor import Visitor, Wait

# Each page of the lesson, and the controls that a visitor then uses on it.
LESSON = {
    "": (),
    "letters": (),
    "train": ("Start", "Pause", "Step"),
    "compare": ("Tangent", "How far"),
    "errors": ("Reject as ambiguous, % of letters", "Reject as unlike any class, % of letters"),
    "covariance": ("Class",),
    "hands": ("Compare by",),
    "date": ("Document",),
}
PAUSE_SECONDS = (3, 9)
"""How long a visitor looks at the page between one interaction and the next."""


@dataclass(frozen=True)
class Visit:
    """What one visitor waited for, and what went wrong."""

    waits: list[tuple[str, Wait]]
    errors: list[str]


def take_lesson(url: str, seed: int, pause: tuple[float, float]) -> Visit:
    """Go once through the lesson, choosing values of one's own."""
    rng, waits = random.Random(seed), []
    time.sleep(rng.uniform(0, pause[1]))
    with closing(Visitor(url)) as visitor:
        for page, controls in LESSON.items():
            waits.append((f"{page or 'start'}: open", visitor.open(page)))
            visitor.watch(rng.uniform(*pause))
            for label in controls:
                try:
                    waits.append((f"{page}: {label}", visitor.use(label, rng)))
                except (LookupError, TimeoutError) as failure:
                    visitor.errors.append(str(failure))
                visitor.watch(rng.uniform(*pause))
    return Visit(waits, visitor.errors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30, choices=range(1, 61), metavar="1..60")
    parser.add_argument("--cold", action="store_true", help="the teacher does not go first")
    args = parser.parse_args()

    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as home,
        serve(Path(home), "--classroom", "--address", "127.0.0.1") as app,
        ThreadPoolExecutor(args.visitors) as pool,
    ):
        if not args.cold:
            take_lesson(app.url, -1, pause=(1, 1))
        server, start = psutil.Process(app.pid), time.perf_counter()
        processor = -sum(server.cpu_times()[:2])
        lessons = [
            pool.submit(take_lesson, app.url, seed, PAUSE_SECONDS) for seed in range(args.visitors)
        ]
        peak = 0.0
        while not all(lesson.done() for lesson in lessons):
            peak = max(peak, megabytes_in_use(app.pid))
            time.sleep(0.5)
        processor += sum(server.cpu_times()[:2])
        seconds, tracebacks = time.perf_counter() - start, app.log().count("Traceback")
        visits = [lesson.result() for lesson in lessons]

    waits = [wait for visit in visits for wait in visit.waits]
    errors = [error for visit in visits for error in visit.errors]
    answered, complete = np.array([(wait.answered, wait.complete) for _, wait in waits]).T
    print_table(
        ["What", "Target", "Measured"],
        [
            ["Errors", 0, len(errors) + tracebacks],
            [
                "Answered within 2 s, if only with a progress bar",
                "95%",
                f"{np.mean(answered < 2):.1%}",
            ],
            ["Complete within 2 s", "95%", f"{np.mean(complete < 2):.1%}"],
            ["Median wait until complete", "", f"{np.median(complete):.2f} s"],
            ["Server's processor time", "", f"{processor:.0f} s in {seconds:.0f} s"],
            ["Server's peak memory", "", f"{peak:.0f} MB"],
        ],
        f"{args.visitors} visitors, {len(waits)} interactions"
        + ("" if args.cold else ", after the teacher has gone once through the lesson"),
    )
    steps = np.array([step for step, _ in waits])
    print_table(
        ["Step", "Median, s", "95th percentile, s"],
        [
            [step, *np.percentile(complete[steps == step], [50, 95])]
            for step in dict.fromkeys(steps)
        ],
    )
    print(*sorted(set(errors)), sep="\n")


if __name__ == "__main__":
    main()
