import numpy as np
import pytest
from PIL import Image, ImageDraw

from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.io.reader import read_corpus
from tdcore.imaging.decode import decode_image, encode_png
from tdcore.imaging.polarity import (
    find_negatives,
    is_negative,
    negative_evidence,
    thumbnail,
    to_grey,
    warmth,
)


def thumbnails(corpus):
    return np.array([thumbnail(corpus.crop(row)) for row in range(len(corpus))])


@pytest.mark.parametrize("name", ["hell-char", "palit-char", "med-char"])
def test_real_ink_is_never_inverted_and_its_negative_always_is(name, data_folder):
    corpus = load_dataset(name)
    crops = [corpus.crop(row) for row in range(len(corpus))]
    small, documents = np.array([thumbnail(crop) for crop in crops]), corpus.column("document")
    warmths = np.array([warmth(crop) for crop in crops])
    assert not find_negatives(small, documents, warmths)[0].any()
    assert find_negatives(255 - small, documents, -warmths)[0].mean() > 0.995
    assert np.allclose(
        negative_evidence(255 - small[:50]), -negative_evidence(small[:50]), atol=0.1
    )


def test_one_microfilm_among_photographs(data_folder):
    corpus = load_dataset("med-char")
    small, documents = thumbnails(corpus), corpus.column("document")
    film = documents == documents[0]
    small[film] = 255 - small[film]
    assert np.array_equal(find_negatives(small, documents)[0], film)
    negative, doubted = find_negatives(small, np.full(len(small), ""))
    assert not negative[~film].any()
    assert (negative | doubted)[film].all()


@pytest.mark.parametrize("name", ["hell-char", "palit-char", "med-char"])
def test_lone_grey_negatives_are_inverted_or_named(name, data_folder):
    corpus = load_dataset(name)
    small = thumbnails(corpus)
    turned = np.arange(len(small)) % 23 == 0
    small[turned] = 255 - small[turned]
    negative, doubted = find_negatives(small, corpus.column("document"))
    assert not negative[~turned].any()
    assert negative[turned].mean() > 0.9
    assert (negative | doubted)[turned].mean() > 0.99


def test_colour_negatives_scattered_among_papyri_are_inverted(data_folder):
    corpus = load_dataset("hell-char")
    crops = [corpus.crop(row) for row in range(0, len(corpus), 40)]
    turned = np.arange(len(crops)) % 5 == 0
    files = {
        f"{number:03}.png": encode_png(255 - crop if turned[number] else crop)
        for number, crop in enumerate(crops)
    }
    negative = read_corpus(files).table["negative"].to_numpy()
    assert not negative[~turned].any()
    assert negative[turned].mean() > 0.9


def test_tight_crops_that_are_mostly_ink_stay_as_they_are():
    crops = []
    for pen in range(10, 16):
        o, n = Image.new("L", (36, 48), 210), Image.new("L", (36, 48), 210)
        outline = [(18, 0), (35, 10), (35, 38), (18, 47), (0, 38), (0, 10)]
        ImageDraw.Draw(o).polygon(outline, outline=30, width=pen)
        ImageDraw.Draw(n).line([(6, 47), (6, 8), (20, 4), (29, 10), (29, 47)], 30, pen)
        crops += [np.asarray(o), np.asarray(n)]
    assert np.mean([crop < 100 for crop in crops]) > 0.6
    small = np.array([thumbnail(crop) for crop in crops])
    assert not find_negatives(small, np.full(len(small), "A"))[0].any()
    assert not find_negatives(small, np.arange(len(small)))[0].any()


def test_a_page_and_its_negative_are_told_apart_on_any_mount_and_on_its_side(data_folder):
    photographs = sorted(data_folder.glob("latin-pages/**/*.jpg"))
    assert photographs
    for photograph in photographs[::4]:
        page = to_grey(decode_image(photograph, 1000))
        for shown in (page, page.T, np.pad(page, 200), np.pad(page, 200, constant_values=255)):
            assert not is_negative(shown)
            assert is_negative(255 - shown)


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (300, 200, 3)])
def test_a_blank_is_no_negative(shape):
    assert not is_negative(np.full(shape, 30, np.uint8))
