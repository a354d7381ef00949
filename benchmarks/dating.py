"""Dating and attribution on Hell-Char, with everything that is scored withheld from the reference.

The settings were developed by scoring every other papyrus, in order of name. Each rate is given
for all papyri and then for the other half, which chose nothing.
"""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.svm import SVR

from benchmarks.measure import print_table, timed, timed_command
from tdcore.analysis.paleography.attribution.answers import attribute_documents, prepare_attribution
from tdcore.analysis.paleography.dating.answers import Dater, date_documents, prepare_dating
from tdcore.analysis.paleography.dating.regions import regions_held_out
from tdcore.analysis.paleography.features import shape_features
from tdcore.analysis.paleography.queries import split_queries
from tdcore.arrays import Ints
from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.letters import Corpus
from tdcore.imaging.ink import normalise_crop

Row = tuple[str, str, str]
DRAWS = 3


def halves(corpus: Corpus, values: pd.Series, form: str = ".0%") -> str:
    """The mean of values indexed by papyrus, over all and over the other half."""
    other = values.index.isin(np.unique(corpus.column("document"))[1::2])
    return f"{values.mean():{form}} ({values[other].mean():{form}})"


def dated(reference: Corpus, query: Corpus) -> pd.DataFrame:
    """Each query document's answer and error. A refusal is charged the median guess's error."""
    table = pd.DataFrame([answer.record() for answer in date_documents(reference, query)])
    table = table.set_index("document").sort_index()[["year", "low", "high"]].astype(float)
    truth = query.table.groupby("document")["date_from"].first()
    guess = reference.table.groupby("document")["date_from"].first().median()
    return table.assign(
        error=(table["year"].fillna(guess) - truth).abs(),
        median=(guess - truth).abs(),
        covered=(table["low"] <= truth) & (truth <= table["high"]),
    )


def dating_rows(papyri: Corpus, dater: Dater) -> Iterator[Row]:
    table = dated(papyri, papyri)
    yield "Mean dating error, years", "23", halves(papyri, table["error"], ".1f")
    yield "Within 50 years", "90%", halves(papyri, table["error"] <= 50)
    yield "The 80% interval covers", "72 to 90%", halves(papyri, table["covered"])
    yield "Its median width, years", "at most 80", f"{(table['high'] - table['low']).median():.0f}"
    yield "Papyri declined", "", f"{table['year'].isna().sum()} of {len(table)}"
    yield "Control: the median guess, years", "", f"{dater.errors['median_guess_error']:.1f}"
    yield "Control: tone alone, years", "", f"{dater.errors['tone_error']:.1f}"
    yield (
        "Mean error, whole regions held out",
        "",
        f"{regions_held_out(papyri)['error'].mean():.1f}",
    )
    for name, target in (("med-char", "at least 21 of 23"), ("palit-char", "")):
        later = load_dataset(name)
        years = [dater.date(query).year for query in split_queries(papyri, later, for_dating=True)]
        yield f"{later.name} documents declined", target, f"{years.count(None)} of {len(years)}"


def small_reference_rows(papyri: Corpus) -> Iterator[Row]:
    documents, rng = papyri.column("document"), np.random.default_rng(0)
    chosen = [np.isin(documents, rng.permutation(np.unique(documents))[:10]) for _ in range(6)]
    table = pd.concat(dated(papyri.take(ten), papyri.take(~ten)) for ten in chosen)
    error, guess = table["error"].mean(), table["median"].mean()
    yield "Ten references: mean error, years", "", f"{error:.1f}; median guess {guess:.1f}"
    answered = table.dropna()
    yield (
        "Ten references: interval covers; declined",
        "",
        f"{answered['covered'].mean():.0%}; {1 - len(answered) / len(table):.0%}",
    )
    books = load_dataset("med-char")
    years = pd.concat(dated(papyri.take(ten), books) for ten in chosen)["year"]
    yield "Ten references: med-char documents declined", "", f"{years.isna().mean():.0%}"


def mixed_reference_rows(papyri: Corpus) -> Iterator[Row]:
    """One reference over seventeen centuries, in which the two later scripts are few."""
    sets = papyri, load_dataset("palit-char"), load_dataset("med-char")
    table = pd.concat([one.table for one in sets], ignore_index=True)
    mixed = Corpus("mixed", table, np.concatenate([one.images for one in sets]))
    held = prepare_dating(mixed).held_out
    middles = (held["from"] + held["to"]) / 2
    held = held.assign(
        error=(held["year"] - middles).abs(), covered=middles.between(held["low"], held["high"])
    )
    for one in sets:
        own = held[held["document"].isin(one.column("document"))]
        yield (
            f"All three sets as one reference, {one.name}: mean error; interval covers",
            "",
            f"{own['error'].mean():.0f}; {own['covered'].mean():.0%}",
        )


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
    lines = {
        answer.query.name: {
            "first": answer.ranking["hand"].iat[0] == answer.query.name,
            "right": answer.match == answer.query.name,
            "named": answer.match is not None,
        }
        for answer in attribute_documents(reference, query)
    }
    return pd.DataFrame.from_dict(lines, orient="index")


def attribution_rows(papyri: Corpus) -> Iterator[Row]:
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
    what = "The right papyrus first of 133 (a stand-in for naming a scribe)"
    yield what, "75%", halves(papyri, found["first"])
    yield "The same, brightness and contrast changed", "72%", halves(papyri, faded["first"])
    yield (
        "Control: tone alone",
        "",
        f"{prepare_attribution(reference).validation['tone_first']:.0%}",
    )
    yield "A match named, papyrus absent", "at most 10%", halves(papyri, lacking["named"])
    yield "The right match, papyrus present", "at least 50%", halves(papyri, found["right"])


def speed_rows(papyri: Corpus, dater: Dater, preparing: float) -> Iterator[Row]:
    later = load_dataset("palit-char")
    one = later.take(later.column("document") == later.column("document")[0])
    _, seconds = timed(lambda: dater.date(split_queries(papyri, one, for_dating=True)[0]).record())
    yield "A query against a prepared reference", "1 s", f"{seconds:.2f} s"
    start = time.perf_counter()
    SVR().fit(shape_features(papyri, np.arange(0, len(papyri), 2)), papyri.table["date_from"][::2])
    ratio = (time.perf_counter() - start) / preparing
    yield (
        "Fitting with validation, against one RBF SVR fit to half",
        "",
        f"{ratio:.1f} times as fast",
    )
    for command in ("date", "attribute"):
        run = timed_command(command, "hell-char", "med-char", "--json")
        measured = f"{run.seconds:.1f} s, {run.megabytes:.0f} MB"
        yield f"`tdcore {command}`, with its whole validation", "60 s, 2 GB", measured


def rows() -> Iterator[Row]:
    papyri = load_dataset("hell-char")
    dater, preparing = timed(lambda: prepare_dating(papyri))
    yield from dating_rows(papyri, dater)
    yield from small_reference_rows(papyri)
    yield from mixed_reference_rows(papyri)
    yield from attribution_rows(papyri)
    yield from speed_rows(papyri, dater, preparing)


if __name__ == "__main__":
    header = ("What", "Target", "Measured (the half that chose no setting)")
    print_table(header, rows(), "Dating and attribution on Hell-Char")
