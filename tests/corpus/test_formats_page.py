import re
from pathlib import Path

from tdcore import limits
from tdcore.corpus.dates import parse_date

PAGE = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")


def test_every_limit_is_stated_once_and_rightly():
    units = {"": 1, " MB": 1024**2, " GB": 1024**3}
    # A classroom's limits are stated in classroom.md.
    names = list(filter(re.compile("MAX_(?!VISITOR|UPLOAD|WORKSPACE)").match, vars(limits)))
    stated = re.findall(r"\| ([\d,]+)( [MG]B)? \| `(MAX_\w+)` \|", PAGE)
    assert sorted(
        (name, int(size.replace(",", "")) * units[unit]) for size, unit, name in stated
    ) == sorted((name, getattr(limits, name)) for name in names)


def test_the_dates_are_read_as_the_page_says():
    rows = re.findall(r"\| (`.+`) \| (-?\d+) \| (-?\d+) \|", PAGE)
    assert len(rows) > 10
    for texts, first, last in rows:
        for text in re.findall("`(.+?)`", texts):
            assert parse_date(text) == (int(first), int(last)), text
