"""The app's peak memory while it opens Hell-Char and trains both models on it."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import data_folder, megabytes_in_use, print_table
from tests.support.serving import serve
from tests.support.visitor import Visitor

PAGES = ("", "letters", "train", "compare", "errors")


def main() -> None:
    data_folder()
    rows = []
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as home,
        serve(Path(home)) as app,
        closing(Visitor(app.url)) as visitor,
        ThreadPoolExecutor(1) as pool,
    ):
        for page in PAGES:
            opening, peak = pool.submit(visitor.open, f"{page}?corpus=hell-char"), 0.0
            while not opening.done():
                wait([opening], timeout=0.05)
                peak = max(peak, megabytes_in_use(app.pid))
            opening.result()
            rows.append([page or "start", "under 1,000", f"{peak:,.0f}"])
            if visitor.errors:
                raise SystemExit("\n".join([*visitor.errors, app.log()]))
    print_table(["Page, in the order opened", "Target, MB", "Peak, MB"], rows, "Memory, Hell-Char")


if __name__ == "__main__":
    main()
