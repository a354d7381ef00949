"""Attribution on Hell-Char and on the four scribes of VLO 41, with all that is scored withheld.

    python -m benchmarks.attribution [--codex FOLDER] [--bare] [--only papyri|codex|speed]

FOLDER holds VLO 41's photographs and ALTO; by default, the twelve pages in TDCORE_DATA.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.svm import SVC

from benchmarks.measure import data_folder, print_table, timed
from tdcore.analysis.paleography.attribution.answers import (
    attribute_documents,
    attribution_queries,
    prepare_attribution,
)
from tdcore.analysis.paleography.attribution.parts import query_parts
from tdcore.analysis.paleography.queries import Query
from tdcore.arrays import Ints
from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.letters import Corpus
from tdcore.imaging.ink import normalise_crop
from tdcore.imaging.strokes import stroke_directions
from tests.support.scribes import labelled_codex

Row = tuple[str, str]
DRAWS = 3


def share(outcomes: pd.Series) -> str:
    """A rate with its count."""
    return f"{outcomes.sum()} of {len(outcomes)} ({outcomes.mean():.0%})"


def retoned(corpus: Corpus, rng: np.random.Generator) -> Corpus:
    """The same crops, each under another brightness and contrast."""
    images = []
    for row in range(len(corpus)):
        pixels = corpus.crop(row).astype(float)
        changed = (pixels - pixels.mean()) * rng.uniform(0.6, 1.3) + pixels.mean()
        images.append(normalise_crop(np.clip(changed + rng.uniform(-40, 40), 0, 255).astype("u1")))
    return replace(corpus, images=np.stack([crop.image for crop in images]))


def ten_each(papyri: Corpus, rng: np.random.Generator) -> Ints:
    """Ten rows of each of the 133 papyri that have sixty letters or more."""
    groups = papyri.table.groupby("document").indices.values()
    return np.concatenate([rng.permutation(rows)[:10] for rows in groups if len(rows) >= 60])


def attributed(reference: Corpus, query: Corpus) -> pd.DataFrame:
    """For each of the query's documents, whether it was named as itself."""
    lines = {
        answer.query.name: {
            "first": answer.ranking["hand"].iat[0] == answer.query.name,
            "right": answer.match == answer.query.name,
            "named": answer.match is not None,
        }
        for answer in attribute_documents(reference, query)
    }
    return pd.DataFrame.from_dict(lines, orient="index")


def papyrus_rows(papyri: Corpus) -> Iterator[Row]:
    """Settings were chosen on every other papyrus by name, so the rest are also given apart."""
    rng, documents = np.random.default_rng(100), papyri.column("document")
    present, changed, absent = [], [], []
    for _ in range(DRAWS):
        rows = ten_each(papyri, rng)
        names = rng.permutation(np.unique(documents[rows]))
        kept = np.isin(documents, names) & ~np.isin(np.arange(len(papyri)), rows)
        reference, query = papyri.take(kept), papyri.take(rows)
        present.append(attributed(reference, query))
        changed.append(attributed(reference, retoned(query, rng)))
        for group in np.array_split(names, 6):
            others = papyri.take(kept & ~np.isin(documents, group))
            absent.append(attributed(others, query.take(np.isin(documents[rows], group))))
    found, faded, lacking = (pd.concat(tables) for tables in (present, changed, absent))
    for what, outcomes in {
        "The right papyrus first of 133": found["first"],
        "The same, brightness and contrast changed": faded["first"],
        "The right match, papyrus present": found["right"],
        "A match named, papyrus absent": lacking["named"],
    }.items():
        untuned = outcomes[outcomes.index.isin(np.unique(documents)[1::2])]
        yield what, f"{share(outcomes)}; untuned half {untuned.mean():.0%}"
    yield "Control: tone alone", f"{prepare_attribution(reference).validation['tone_first']:.0%}"


@cache
def page_query(codex: Corpus, page: str) -> tuple[Query, list[Query]]:
    """A page as a query, and its parts if its hand seems to change."""
    rows = np.flatnonzero(codex.column("page") == page)
    query = Query(page, codex, rows, codex.labels[rows])
    return query, query_parts(query)


def codex_trials(codex: Corpus, known: pd.Series, asked: pd.Series) -> pd.DataFrame:
    """The `asked` pages against the `known` ones. Both give each page's hand."""
    pages, lines = codex.column("page"), []
    attributor = prepare_attribution(codex.take(np.isin(pages, known.index)))
    for page, hand in asked.items():
        query, parts = page_query(codex, str(page))
        answer = attributor.attribute(query, parts=parts)
        first, grade = answer.ranking["hand"].iat[0], answer.likeness and answer.likeness.grade
        lines.append((hand, first == hand, answer.match == hand, answer.match is not None, grade))
    return pd.DataFrame(lines, columns=["hand", "first", "right", "named", "grade"])


def codex_rows(codex: Corpus) -> Iterator[Row]:
    """Two known pages a hand, drawn at random; every other page of one hand is a query."""
    hands = codex.table.groupby("page")["hand"].first().loc[lambda hand: hand != ""]
    rng, present, absent, alone = np.random.default_rng(0), [], [], []
    for _ in range(DRAWS):
        known = hands.groupby(hands).sample(2, random_state=rng)
        asked = hands.drop(known.index)
        present.append(codex_trials(codex, known, asked))
        for hand in known.unique():
            absent.append(codex_trials(codex, known[known != hand], hands[hands == hand]))
            alone.append(codex_trials(codex, known[known == hand], asked).assign(known=hand))
    found, lacking, single = (pd.concat(tables) for tables in (present, absent, alone))
    yield "The right hand first", share(found["first"])
    yield "The right match", share(found["right"])
    yield "A wrong match", share(found["named"] & ~found["right"])
    yield "A match named, true hand removed", share(lacking["named"])
    for hand, own in found.groupby("hand"):
        false = share(lacking["named"][lacking["hand"] == hand])
        yield f"{hand}: right; false when removed", f"{share(own['right'])}; {false}"
    for same, pages in single.groupby(single["hand"] == single["known"]):
        grades = ", ".join(f"{grade} {n}" for grade, n in pages["grade"].value_counts().items())
        whose = "its own" if same else "a colleague's"
        yield f"One known hand, {whose} page matched", f"{share(pages['named'])}: {grades}"


def speed_rows(papyri: Corpus, codex: Corpus) -> Iterator[Row]:
    """Beside an SVM on stroke directions, which neither validates nor explains."""
    pages, hands = codex.column("page"), codex.table.groupby("page")["hand"].first()
    known = hands[hands != ""].groupby(hands).head(2).index
    rest = pages == hands[hands != ""].drop(known).index[0]
    first = papyri.column("document") == papyri.column("document")[0]
    cases = {
        "One papyrus against the rest of Hell-Char": (papyri.take(~first), papyri.take(first)),
        "One page against eight of VLO 41": (codex.take(np.isin(pages, known)), codex.take(rest)),
    }
    for name, (reference, query) in cases.items():
        yield from _against_peer(name, reference, query)


def _against_peer(name: str, reference: Corpus, query: Corpus) -> Iterator[Row]:
    def peer() -> object:
        model = SVC(C=10).fit(stroke_directions(reference.images), reference.column("hand"))
        return model.predict(stroke_directions(query.images))

    (answer,), ours = timed(lambda: list(attribute_documents(reference, query)))
    yield name, f"{ours:.2f} s, {timed(peer)[1] / ours:.1f} times as fast as the SVM"
    (asked,) = attribution_queries(reference, query)
    yield "The same, prepared", f"{timed(lambda: answer.attributor.attribute(asked), 3)[1]:.3f} s"


def main() -> None:
    """Print the tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--codex", type=Path)
    parser.add_argument("--bare", action="store_true", help="do without the transcriptions")
    parser.add_argument("--only", choices=("papyri", "codex", "speed"))
    args, header, shared = parser.parse_args(), ("What", "Measured"), data_folder() / "codex"
    if args.only in (None, "papyri"):
        print_table(header, papyrus_rows(load_dataset("hell-char")), "Hell-Char")
    if args.only == "papyri":
        return
    photographs = sorted((args.codex or shared).rglob("*.jpg"))
    codex = labelled_codex(photographs, shared / "hands.csv", args.bare)
    if args.only != "speed":
        print_table(header, codex_rows(codex), "VLO 41")
    if args.only != "codex":
        print_table(header, speed_rows(load_dataset("hell-char"), codex), "Speed")


if __name__ == "__main__":
    main()
