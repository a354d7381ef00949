"""How each command's time grows with its input, on simulated letters and pages."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import print_table, timed_command
from tests.support.material import write_letters, write_pages

LETTERS_A_PAGE = 650
QUERY_LETTERS = 200


def commands(folder: Path, count: int) -> Iterator[tuple[str, float]]:
    """Seconds for each command, start-up included, and then the most memory that any took."""
    folder.mkdir()
    letters = write_letters(folder / "letters.zip", count, range(1, 48))
    query = write_letters(folder / "query.zip", QUERY_LETTERS, range(1))
    pages = write_pages(folder / "pages", min(48, count // LETTERS_A_PAGE))
    model, peak = folder / "model", 0.0
    for command in (
        ("inspect", letters, "--json"),
        ("train", letters, "-o", model),
        ("classify", model, letters),
        ("evaluate", letters, "--json"),
        ("date", letters, query, "--json"),
        ("attribute", letters, query, "--json"),
        ("harvest", pages, "-o", folder / "harvest"),
    ):
        run = timed_command(*command)
        peak = max(peak, run.megabytes)
        yield f"`tdcore {command[0]}`", run.seconds
    yield "Peak memory, GB", peak / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--letters", type=int, default=1300, help="against ten times as many")
    counts = [factor * parser.parse_args().letters for factor in (1, 10)]
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        small, large = (dict(commands(Path(scratch, str(count)), count)) for count in counts)
    print_table(
        ["Seconds", *(f"{count:,} letters" for count in counts), "Ratio"],
        ([name, one, large[name], large[name] / one] for name, one in small.items()),
    )
    print(f"`tdcore --help`: {min(timed_command('--help').seconds for _ in range(5)):.3f} s")


if __name__ == "__main__":
    main()
