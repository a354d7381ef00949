import pytest

from tdcore.analysis.papers.results import Claim, Row, rising


def wrong(digits, published=5.0):
    return Row("", published, 100 * digits / 2007, 2007)


@pytest.mark.parametrize(
    ("pairs", "verdict"),
    [
        ([(100, 101)], "Too close to tell"),
        ([(101, 100)], "Too close to tell"),
        ([(60, 100)], "Reproduces"),
        ([(100, 60)], "Does not reproduce"),
        ([(60, 100), (100, 101)], "Too close to tell"),
        ([(100, 101), (100, 60)], "Does not reproduce"),
    ],
)
def test_a_gap_within_chance_decides_nothing(pairs, verdict):
    holds = rising(*((wrong(first), wrong(second)) for first, second in pairs))
    assert Claim("", holds, "").verdict == verdict


def test_a_close_result_says_if_it_rules_out_the_published_gap():
    assert "3.0 points" in wrong(70, 3.3).gap_caveat(wrong(72, 6.3))
    assert wrong(70, 3.3).gap_caveat(wrong(72, 3.5)) == ""
