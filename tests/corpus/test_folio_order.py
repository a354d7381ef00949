import random

import pytest

from tdcore.corpus.folio_order import folio_key


@pytest.mark.parametrize(
    "book",
    [
        ["2r", "2v", "2bisr", "2bis v", "2ter r", "2quater r", "10r", "100v"],
        ["f. 2r.jpg", "F2v.tif", "f_010r.jpg", "f10v.JPG"],
        ["p1.png", "p1a.png", "p1b.png", "p2.png", "p11.png"],
        ["0001_front cover.jpg", "0002_1r.jpg", "0010_back cover.jpg"],
    ],
)
def test_pages_sort_as_folios(book):
    assert sorted(random.Random(0).sample(book, len(book)), key=folio_key) == book
