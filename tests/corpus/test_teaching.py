from dataclasses import replace

import numpy as np
import pytest
from defusedxml import ElementTree
from sklearn.metrics import roc_auc_score

from tdcore.analysis.explanation.naming import name_change
from tdcore.analysis.validation import default_split
from tdcore.corpus.datasets import DATASETS, load_dataset
from tdcore.corpus.io.tables import read_table
from tdcore.corpus.teaching.alphabet import shipped_file
from tdcore.corpus.teaching.ductus import FORMS
from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import write_example, write_page
from tdcore.corpus.teaching.pen import Pen
from tdcore.imaging.decode import decode_image
from tdcore.imaging.ink import normalise_crop
from tdcore.models.hss import HSSClassifier


@pytest.fixture(scope="module")
def corpus():
    return load_dataset("teaching")


@pytest.fixture(scope="module")
def places(corpus):
    """Where each letter lies along the eight tangents of its class."""
    model = HSSClassifier(n_tangents=8, sides=1).fit(corpus.images, corpus.labels)
    own = np.searchsorted(model.classes_, corpus.labels)
    residuals = corpus.images.reshape(len(corpus), -1) - model.centroids_[own]
    return np.einsum("nd,nkd->nk", residuals, model.tangents_[own])


def stroke(**traits):
    """An l, large and with a steady hand."""
    ink = np.zeros((300, 300), np.uint8)
    style = replace(documents()[20].style, haste=0, **traits)
    Pen(style, 100, np.random.default_rng(0)).write(ink, ["l"], 100, 250)
    return ink[110:210] / 255


def test_the_shipped_letters_are_what_the_scribe_writes_now(corpus):
    rows = range(0, len(corpus), 7)
    drawn = np.array([normalise_crop(corpus.crop(row)).image for row in rows])
    differences = np.abs(drawn - corpus.images[rows]).mean(axis=(1, 2))
    assert np.quantile(differences, 0.9) < 0.004, "run python -m tdcore.corpus.teaching.alphabet"
    assert [form[0] for form in corpus.column("form")] == corpus.labels.tolist()
    assert shipped_file().stat().st_size < 1_500_000


def test_it_is_called_simulated_and_is_as_described(corpus):
    dataset, table = DATASETS["teaching"], corpus.table
    for text in (dataset.title, dataset.summary, corpus.credit, *table["document"], *table["file"]):
        assert "simulated" in text.lower()
    books, hands = table["document"].nunique(), table["hand"].nunique()
    assert (
        f"{len(corpus):,} simulated Latin letters: {books} dated books by {hands}"
        in dataset.summary
    )
    assert set(table["form"]) == set(FORMS)


@pytest.mark.parametrize("slant", [-8, 0, 15])
def test_the_pen_leans_by_the_slant_asked_for(slant):
    def lean(ink):
        middles = ink @ np.arange(ink.shape[1]) / ink.sum(axis=1)
        return -np.polyfit(np.arange(len(ink)), middles, 1)[0]

    gained = lean(stroke(slant=slant + 5)) - lean(stroke(slant=5))
    assert gained == pytest.approx(np.tan(np.radians(slant + 5)) - np.tan(np.radians(5)), abs=0.01)


@pytest.mark.parametrize("angle", [0, 30, 60])
def test_a_downstroke_widens_with_the_nib_as_it_lies_across_the_stroke(angle):
    thin, thick = (
        stroke(slant=0, weight=w, nib_angle=angle).sum(axis=1).mean() for w in (0.1, 0.3)
    )
    assert thick - thin == pytest.approx(20 * np.cos(np.radians(angle)), abs=1.5)


@pytest.mark.parametrize("trait", ["slant", "weight"])
def test_the_tangents_recover_slant_and_weight(corpus, places, trait):
    correlations = []
    for letter in np.unique(corpus.labels):
        rows = corpus.labels == letter
        along, truth = (
            np.column_stack([places[rows], np.ones(rows.sum())]),
            corpus.table[trait][rows],
        )
        fitted = along[::2] @ np.linalg.lstsq(along[1::2], truth.iloc[1::2])[0]
        correlations.append(np.corrcoef(fitted, truth.iloc[::2])[0, 1])
    assert np.median(correlations) > 0.7


@pytest.mark.parametrize(
    ("trait", "words"), [("slant", "leans further right"), ("weight", "is heavier")]
)
def test_the_change_that_goes_with_a_trait_is_named_for_it(corpus, trait, words):
    named = []
    for letter in np.unique(corpus.labels):
        own = corpus.take(corpus.labels == letter)
        traits = np.column_stack([own.table[["slant", "weight"]], np.ones(len(own))])
        slopes = np.linalg.lstsq(traits, own.images.reshape(len(own), -1))[0]
        change = slopes[["slant", "weight"].index(trait)].reshape(own.images.shape[1:])
        named.append(words in name_change(own.images.mean(axis=0), change).in_words())
    assert np.mean(named) >= 0.8


@pytest.mark.parametrize("form", ["s round", "d uncial"])
def test_the_first_tangent_recovers_a_change_of_form(corpus, places, form):
    rows = corpus.labels == form[0]
    separation = roc_auc_score(corpus.column("form")[rows] == form, places[rows, 0])
    assert max(separation, 1 - separation) > 0.95


def test_it_is_hard_enough_for_tangents_to_matter(corpus):
    split = default_split(corpus)
    train, test = corpus.take(split.train), corpus.take(split.test)
    none, four = (
        HSSClassifier(k, sides=1).fit(train.images, train.labels).score(test.images, test.labels)
        for k in (0, 4)
    )
    assert 0.7 < none < four - 0.05
    assert four < 0.99


def test_the_colour_of_the_page_does_not_give_the_date_away(corpus):
    books = corpus.table.groupby("document")[["date_from", "ground_tone", "ink_tone"]].mean()
    assert books.corr()["date_from"].iloc[1:].abs().max() < 0.4


@pytest.mark.parametrize("book", [0, 20, 32, 47])
def test_a_page_has_its_ink_in_its_boxes(book):
    page = write_page(documents()[book], lines=6)
    grey = page.pixels.mean(axis=2)
    dark = grey < np.median(grey) - 60
    boxed = np.zeros_like(dark)
    assert len(page.lines) == 6
    for line in page.lines:
        assert "".join(letter.form[0] for letter in line.letters) == line.text.replace(" ", "")
        for letter in line.letters:
            x, y, width, height = letter.box
            boxed[y : y + height, x : x + width] = True
            if letter.form in "aceimnou":
                assert y + height == pytest.approx(np.interp(x, *np.array(line.baseline).T), abs=6)
    assert not dark[~boxed].any()
    assert dark[boxed].mean() > 0.25
    assert np.array_equal(page.pixels, write_page(documents()[book], lines=6).pixels)
    assert page.lines[0].text != write_page(documents()[book], folio=2, lines=6).lines[0].text


def test_the_example_has_a_transcribed_page_of_each_book_and_one_book_to_date(tmp_path):
    table = read_table(write_example(tmp_path) / "documents.csv").frame
    assert (table["date"] == "").sum() == (table["hand"] == "").sum() == 1
    assert table["hand"].value_counts().tolist() == [2] * 6 + [1]
    for document in table["document"]:
        (image,) = (tmp_path / document).glob("*.jpg")
        alto = ElementTree.parse(image.with_suffix(".xml"))
        page = alto.find(".//{*}Page")
        assert (int(page.get("HEIGHT")), int(page.get("WIDTH")), 3) == decode_image(image).shape
        assert alto.find(".//{*}fileName").text == image.name
        assert len(alto.findall(".//{*}TextLine/{*}String")) == 12
