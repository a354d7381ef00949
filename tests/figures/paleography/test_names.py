import numpy as np
import pytest

from tdcore.figures.paleography.names import shortened_apart


def test_long_shelfmarks_keep_the_part_that_differs():
    names = [
        f"Paris, Bibliothèque nationale de France, latin {number}, part II, main hand"
        for number in (6395, 6399, 16195)
    ]
    short = shortened_apart(names, 20)
    for text, number in zip(short, ("6395", "6399", "16195"), strict=True):
        assert number in text
        assert len(text) <= 20


def test_short_names_are_left_alone_and_repeats_stay_repeats():
    long = "Bodleian Library, Canon. Misc. 353"
    first, second, third = shortened_apart(["M1", long, long], 12)
    assert (first, second) == ("M1", third)


@pytest.mark.parametrize("seed", range(20))
def test_different_names_never_come_out_the_same(seed):
    rng = np.random.default_rng(seed)
    words = ["Bibliothèque", "MS", " ", "_", "lat. ", "12", "13", "x" * 30]
    names = list({"".join(rng.choice(words, rng.integers(1, 9))) for _ in range(30)})
    length = int(rng.integers(9, 30))
    short = shortened_apart(names, length)
    assert len(set(short)) == len(names)
    assert max(map(len, short)) <= length
