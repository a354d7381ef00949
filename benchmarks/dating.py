"""Dating, with every document that is scored withheld from the reference.

`python -m benchmarks.dating [greek] [latin] [speed] [--photographs ROOT]`. ROOT holds the open
manuscripts, as for `tools.library.build`.
"""

import argparse
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageFilter
from sklearn.svm import SVR

from benchmarks.measure import data_folder, print_table, timed, timed_command
from tdcore.analysis.paleography.dating import DateAnswer, date_documents, prepare_dating
from tdcore.analysis.paleography.dating.dater import covered
from tdcore.analysis.paleography.dating.regions import regions_held_out
from tdcore.analysis.paleography.features import shape_features
from tdcore.analysis.paleography.queries import split_queries
from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.datasets.joining import join_corpora
from tdcore.corpus.datasets.library import latin_library
from tdcore.corpus.letters import Corpus
from tools.library.catalogue import dated_books
from tools.library.letters import read_page

Row = tuple[object, ...]
SCORES = ("Documents", "Count", "Mean error", "Median guess", "Bias", "Covered", "Median width")
ALTERED = {
    "grey, of low contrast": (lambda im: im.convert("L").point(lambda g: 40 + 0.7 * g), 95),
    "at half the resolution": (lambda im: im.reduce(2), 95),
    "at JPEG quality 20": (lambda im: im.convert("RGB"), 20),
    "grey, with thickened strokes": (
        lambda im: im.convert("L").filter(ImageFilter.MinFilter(3)),
        95,
    ),
}


def scores(name: str, table: pd.DataFrame) -> Row:
    """Errors from the middle of each range. A refusal is charged the median guess, and a miss."""
    middles = (table["from"] + table["to"]) / 2
    errors = table["year"].fillna(table["median guess"]) - middles
    return (
        name,
        len(table),
        f"{errors.abs().mean():.1f}",
        f"{(table['median guess'] - middles).abs().mean():.0f}",
        f"{errors.mean():+.0f}",
        f"{covered(table).where(table['year'].notna(), 0).mean():.0%}",
        f"{(table['high'] - table['low']).median():.0f}",
    )


def answered(answers: Iterable[DateAnswer], truth: Corpus) -> pd.DataFrame:
    """Each answer beside its document's true range."""
    lines = [
        {**answer.record(), "median guess": np.median(answer.reference.dates.mean(axis=1))}
        for answer in answers
    ]
    table = pd.DataFrame(lines).set_index("document").sort_index()
    ranges = truth.table.groupby("document")[["date_from", "date_to"]].first()
    table[["from", "to"]] = ranges.loc[table.index]
    return table.astype(dict.fromkeys(["year", "low", "high"], float))


def closed(table: pd.DataFrame) -> str:
    return f"{(table['year'].notna() & table['open'].isna()).sum()} of {len(table)}"


def greek() -> None:
    papyri, roman, books = map(load_dataset, ("hell-char", "palit-char", "med-char"))
    own = answered(date_documents(papyri, papyri), papyri)
    names, rng = papyri.column("document"), np.random.default_rng(0)
    tens = [np.isin(names, rng.permutation(np.unique(names))[:10]) for _ in range(6)]
    small = [answered(date_documents(papyri.take(t), papyri.take(~t)), papyri) for t in tens]
    mixed = prepare_dating(load_dataset("greek")).held_out
    rows = [
        scores("Hell-Char", own),
        scores("The half that chose no setting", own[1::2]),
        scores("Against ten papyri, six draws", pd.concat(small, ignore_index=True)),
        *(
            scores(f"{one.name} in `greek`", mixed[mixed["document"].isin(one.column("document"))])
            for one in (papyri, roman, books)
        ),
    ]
    print_table(SCORES, rows, "Greek")
    later = [answered(date_documents(papyri, one), one) for one in (roman, books)]
    facts = [
        ("Hell-Char within 50 years", f"{((own['year'] - own['from']).abs() <= 50).mean():.0%}"),
        (
            "Hell-Char with a closed interval; declined",
            f"{closed(own)}; {own['year'].isna().sum()}",
        ),
        ("Error by tone alone", f"{prepare_dating(papyri).errors['tone_error']:.1f}"),
        ("Error with whole regions held out", f"{regions_held_out(papyri)['error'].mean():.1f}"),
        ("PaLit-Char with a closed interval", closed(later[0])),
        ("Med-Char declined", f"{later[1]['year'].isna().sum()} of {len(later[1])}"),
    ]
    print_table(("Against Hell-Char", "Measured"), facts)


def latin() -> None:
    table = prepare_dating(load_dataset("latin")).held_out
    books = latin_library().manuscripts.set_index("document")
    middles = (table["from"] + table["to"]) / 2
    parts = {
        "All": middles > 0,
        "Those that the reader never saw": table["document"].map(books["unread"]),
        "Dated to within 50 years": table["to"] - table["from"] < 50,
        "Before 1100": middles < 1100,
        "1100 to 1500": middles.between(1100, 1500),
        **{f"{n + 1}th century": middles // 100 == n for n in range(11, 16)},
    }
    print_table(SCORES, (scores(name, table[mask]) for name, mask in parts.items()), "Latin")


def photographs(root: Path) -> None:
    """A page that neither the reader nor the library has seen, of each book that has one."""
    library, reference = latin_library(), load_dataset("latin")
    read = set(zip(library.pages["document"], library.pages["page"], strict=True))
    fresh = {
        book.entry.shelfmark: unseen[len(unseen) // 2]
        for book in dated_books(root)
        if book.unread and book.entry.shelfmark in set(library.manuscripts["document"])
        if (unseen := [p for p in book.images if (book.entry.shelfmark, p.name) not in read])
    }
    pages = {name: read_page(path.read_bytes(), path.name, name) for name, path in fresh.items()}
    pages = {name: page for name, page in pages.items() if len(page)}

    def dated(page: Corpus) -> DateAnswer:
        return next(date_documents(reference, page))

    table = answered(map(dated, pages.values()), reference)
    print_table(SCORES, [scores("One bare photograph", table)], "Photographs")
    print_table(("Photographs", "Measured"), _photograph_facts(fresh, pages, table))


def _photograph_facts(
    paths: dict[str, Path], pages: dict[str, Corpus], table: pd.DataFrame
) -> Iterator[Row]:
    reference = load_dataset("latin")
    yield "With no letters; declined", f"{len(paths) - len(pages)}; {table['year'].isna().sum()}"
    early, late = (table.index[mask] for mask in (table["to"] <= 1300, table["from"] // 100 == 14))
    narrow, asked = (join_corpora("", [pages[name] for name in names]) for names in (early, late))
    for column, end in (("date_from", "from"), ("date_to", "to")):
        narrow.table[column] = narrow.table["document"].map(table[end])
    yield (
        f"15th-century pages with a closed interval, against {len(early)} from before 1300",
        closed(answered(date_documents(narrow, asked), reference)),
    )
    for words, (alter, quality) in ALTERED.items():
        moves = []
        for name in table.dropna(subset="year").index[::5]:
            alter(Image.open(paths[name])).save(saved := BytesIO(), "jpeg", quality=quality)
            page = read_page(saved.getvalue(), "altered.jpg", name)
            year = next(date_documents(reference, page)).year if len(page) else None
            moves.append(np.nan if year is None else abs(year - table.at[name, "year"]))
        lost = f"{np.isnan(moves).sum()} of {len(moves)} lost"
        yield f"Mean move in years, {words}", f"{np.nanmean(moves):.0f} ({lost})"


def speed() -> None:
    papyri, roman, library = map(load_dataset, ("hell-char", "palit-char", "latin"))
    one = roman.take(roman.column("document") == roman.column("document")[0])
    image = data_folder() / "latin-pages/data/Latin8236/f145.jpeg"
    page = read_page(image.read_bytes(), image.name, "Leaf")
    features = shape_features(papyri, np.arange(0, len(papyri), 2))
    _, peer = timed(lambda: SVR().fit(features, papyri.table["date_from"][::2]))
    (query,) = split_queries(papyri, one, for_dating=True)
    _, fitting = timed(lambda: prepare_dating(papyri).date(query).record(), 2)
    dater = prepare_dating(papyri)
    _, asking = timed(lambda: dater.date(query).record(), 2)
    _, first = timed(lambda: next(date_documents(library, page)).record())
    run = timed_command("date", "hell-char", "med-char", "--json")
    rows = [
        (
            "Fitting Hell-Char, with validation and a first query",
            f"{fitting:.2f} s, {peer / fitting:.0f} times as fast as one RBF SVR on half",
        ),
        ("A query against it", f"{asking:.2f} s"),
        (f"A page of {len(page):,} letters against `latin`, fitting included", f"{first:.2f} s"),
        ("`tdcore date hell-char med-char`", f"{run.seconds:.1f} s, {run.megabytes:.0f} MB"),
    ]
    print_table(("What", "Measured"), rows, "Speed")


if __name__ == "__main__":
    sections = {section.__name__: section for section in (greek, latin, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*")
    parser.add_argument("--photographs", type=Path, metavar="ROOT")
    args = parser.parse_args()
    for chosen in args.sections or ([] if args.photographs else sections):
        sections[chosen]()
    if args.photographs:
        photographs(args.photographs)
