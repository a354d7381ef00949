"""Dates as cataloguers write them, read as intervals of years. There is no year zero.

The conventions are set out in docs/formats.md. Text that fits none of them is never guessed at.
"""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
lazy import pandas as pd

from tdcore.corpus.years import year_text

CIRCA = 10
"""Years on either side of a date marked "c."."""

_LATEST, _EARLIEST = 2100, -4000
_LONGEST_TEXT = 80
_THOUSANDS = re.compile(r"^(-?[1-4])[,.'\s](\d{3})$")


class Years(NamedTuple):
    """The first and last year that a date allows. An open end is None."""

    first: int | None
    last: int | None


_Span = tuple[int, int]

_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = {"x" * (number // 10) + _UNITS[number % 10]: number for number in range(1, 22)}
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3}
_ORDINALS |= {"4th": 4}
_FRACTIONS = {"half": 2, "third": 3, "quarter": 4}
_EARLY, _MIDDLE, _LATE = (1, 25), (38, 62), (76, 100)
_PARTS = {
    **dict.fromkeys(("in", "inc", "early"), _EARLY),
    **dict.fromkeys(("med", "mid", "middle"), _MIDDLE),
    **dict.fromkeys(("ex", "late"), _LATE),
    "1": (1, 50),
    "2": (51, 100),
}

_BC = r"b ?c(?: ?e)?|[av] ?chr(?: n)?|av j[ -]?c"
_AD = r"a ?d|c ?e|[np] ?chr(?: n)?|apr? j[ -]?c"
_ERA = re.compile(rf"(?<![a-z])(?:({_BC})|{_AD})(?![a-z])")
_CIRCA = re.compile(r"(?:circa|ca|c|about|around|um|vers|~) ?(?=-?\d|a ?d)")
_CENTURY_OR_YEAR = re.compile(r"c ?(?:1?\d|2[01])(?:[-/]\d\d?)?")  # C12: a century, or circa 12
_OPEN = re.compile(r"(not before|not after|after|post|before|ante|>|<) ?(.+)")
_JOIN = re.compile(r"(?<=[\w ])(?:-|/| to | and | or |(?<=\d) ?x ?(?=-?\d))")
_DAY = re.compile(r"(\d{3,4})-\d\d-\d\d|\d\d?[./]\d\d?[./](\d{3,4})")
_CENTURY = re.compile(
    r"(?:(?P<before>early|middle|mid|late)[ -]"
    rf"|(?P<nth>last|{'|'.join(_ORDINALS)}) (?P<fraction>half|third|quarter) )?(?:of )?(?:the )?"
    r"(?P<mark>(?:saec|sec|s) ?)?"
    r"(?:(?P<roman>[ivx]+)e?|(?P<arabic>\d\d?)(?!\d)(?P<ordinal>st|nd|rd|th|e)?)"
    r"(?P<word>[ -]?(?:century|centuries|cent|c|jh|siècle|s))?"
    r"(?: ?\^?\(?(?P<after>inc|in|med|ex|[1-4]/[2-4]|[12])\)?)?"
)


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFKC", re.sub("([¼½¾⅓⅔])", r" \1", text)).lower()
    text = re.sub("[\u2010-\u2015\u2212]", "-", text).replace("\u00d7", "x").replace("\u2044", "/")
    text = re.sub(r"^(-?\d+)[.,]0$", r"\1", text.strip())
    return " ".join(re.sub(r"\(\?\)|[\[\]?]|(?<!\d)[.,]|[.,](?!\d)", " ", text).split())


def _era(text: str) -> tuple[str, int]:
    """The text without its era, and -1 for BC, 1 for AD or 0 if it names none."""
    found = _ERA.search(text)
    if not found:
        return text.strip(), 0
    rest = f"{text[: found.start()]} {text[found.end() :]}"
    return " ".join(rest.split()), -1 if found[1] else 1


def _move(year: int, by: int) -> int:
    """Add years, stepping over the missing year zero."""
    moved = year + (year < 0) + by
    return moved - (moved <= 0)


def _part_of_century(found: re.Match[str]) -> _Span | None:
    if sum(bool(found[name]) for name in ("before", "nth", "after")) > 1:
        return None
    word = found["before"] or found["after"]
    if found["nth"]:
        pieces = _FRACTIONS[found["fraction"]]
        piece = _ORDINALS.get(found["nth"], pieces)
    elif word and "/" in word:
        piece, pieces = map(int, word.split("/"))
    else:
        return _PARTS[word] if word else (1, 100)
    return (100 * (piece - 1) // pieces + 1, 100 * piece // pieces) if piece <= pieces else None


def _century(text: str, era: int, expected: bool = False) -> _Span | None:
    """`expected` says that the other end of a range is a century, so a bare number is one too."""
    found = _CENTURY.fullmatch(text)
    if not found:
        return None
    marked = expected or found["mark"] or found["ordinal"] or found["word"] not in (None, "s")
    # A lone "x" is as likely a tick as the tenth century.
    if not (marked or (found["roman"] and (era or len(text) > 1))):
        return None
    number = _ROMAN.get(found["roman"], 0) if found["roman"] else int(found["arabic"])
    part = _part_of_century(found)
    if not number or not part:
        return None
    before = -100 * number - 1 if era < 0 else 100 * (number - 1)
    return before + part[0], before + part[1]


def _single(text: str, era: int) -> _Span | None:
    if re.fullmatch(r"[-+]?[0-9]{1,4}", text):
        year = int(text)
        if year < 0 and era:
            return None
        return (-year, -year) if era < 0 else (year, year)
    if re.fullmatch(r"[0-9]{1,2}[1-9]0'?s", text) and era >= 0:
        decade = int(text.rstrip("'s"))
        return decade, decade + 9
    return _century(text, era)


def _in_full(first: str, second: str, era: int, slash: bool) -> str:
    """Write out the shortened end of 1150-75 or 197/6 BC. Empty if it could be read two ways."""
    if not (first.isdecimal() and second.isdecimal() and len(second) < len(first) <= 4):
        return second
    start, end = int(first), int(first[: -len(second)] + second)
    if era < 0:
        if slash:
            return str(end if end < start else end - 10 ** len(second))
        return "" if end < start else second
    if end < start:
        end += 10 ** len(second)
        return str(end) if end - start < 10 else ""
    return str(end)


def _range(left: str, right: str, slash: bool) -> _Span | None:
    (left, left_era), (right, right_era) = _era(left), _era(right)
    # Only a bare year is shortened after: 12 BC to 1 BC is written in full.
    shortened = left_era >= 0 and (left_era or right_era) == (right_era or left_era)
    left_era, right_era = left_era or right_era, right_era or left_era
    if _century(left, left_era) or _century(right, right_era):
        start, end = _century(left, left_era, True), _century(right, right_era, True)
        if start and end and slash and _move(start[1], 1) == end[0] and end[1] - start[0] >= 199:
            return start[1] - 24, end[0] + 24
    else:
        if shortened:
            right = _in_full(left, right, left_era, slash)
        start, end = _single(left, left_era), _single(right, right_era)
    return (start[0], end[1]) if start and end and start[0] <= end[0] else None


def _closed(text: str) -> _Span | None:
    circa = _CIRCA.match(text)
    text = text[circa.end() :] if circa else text.removeprefix("between ").removeprefix("from ")
    readings = {_single(*_era(text))} - {None} or {
        _range(text[: join.start()], text[join.end() :], join[0] == "/")
        for join in _JOIN.finditer(text)
    } - {None}
    span = readings.pop() if len(readings) == 1 else None
    if span is None or 0 in span or span[0] < _EARLIEST or span[1] > _LATEST:
        return None
    if circa and span[0] == span[1]:
        return _move(span[0], -CIRCA), _move(span[1], CIRCA)
    return span


def parse_date(text: str) -> Years | None:
    """The years that a date allows, negative before Christ, or None if it is not understood.

    >>> parse_date("s. xii 2/4")
    Years(first=1126, last=1150)
    """
    if len(text) > _LONGEST_TEXT:
        return None
    text = _tidy(text)
    if _CENTURY_OR_YEAR.fullmatch(text):
        return None
    if day := _DAY.fullmatch(text):
        text = day[1] or day[2]
    if open_ended := _OPEN.fullmatch(text):
        span = _closed(open_ended[2])
        if span is None:
            return None
        later = open_ended[1] in ("not before", "after", "post", ">")
        return Years(span[0], None) if later else Years(None, span[1])
    span = _closed(text)
    return Years(*span) if span else None


def describe_years(first: float | None, last: float | None) -> str:
    """An interval in words that `parse_date` reads back. An open end is None or NaN."""
    start, end = (None if year is None or np.isnan(year) else int(year) for year in (first, last))
    if start and end and start < 0 < end:
        return f"{year_text(start)} to AD {end}"
    if start and end:
        return " to ".join(map(year_text, dict.fromkeys((start, end))))
    return f"after {year_text(start)}" if start else f"before {year_text(end)}" if end else ""


def _from_columns(start: str, end: str) -> Years | None:
    """The years in `date_from` and `date_to`, where a spreadsheet may have shown 1150 as 1,150."""
    cells = (_THOUSANDS.sub(r"\1\2", cell) for cell in (start, end))
    first, last = (parse_date(cell) if cell else Years(None, None) for cell in cells)
    if first is None or last is None or (first.first and last.last and first.first > last.last):
        return None
    return Years(first.first, last.last)


def _interval(text: str, start: str, end: str) -> Years | None:
    return (_from_columns(start, end) if start or end else None) or parse_date(text)


def read_dates(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Give a table of text its `date_from` and `date_to` as numbers, and name the cells not read.

    Where the table has those two columns filled in, they overrule `date`.
    """
    columns = frame.reindex(columns=["date", "date_from", "date_to"]).astype(object).fillna("")
    cells = list(zip(*(columns[name].tolist() for name in columns), strict=True))
    read = {key: _interval(*key) for key in dict.fromkeys(cells)}
    first_seen = dict(zip(reversed(cells), range(len(cells) - 1, -1, -1), strict=True))
    texts = {key: key[0] or " to ".join(filter(None, key[1:])) for key in read}
    notes = []
    for key, years in read.items():
        unusable = years is None or None in years
        passed_over = any(key[1:]) and _from_columns(*key[1:]) is None
        if any(key) and (unusable or passed_over):
            row = frame.iloc[first_seen[key]]
            shown = " to ".join(filter(None, key[1:])) or key[0]
            where = ", ".join(str(row[name]) for name in ("where", "file") if row.get(name))
            fault = "was not understood" if years is None or passed_over else "is open-ended"
            outcome = "its letters are kept as undated" if unusable else f"“{key[0]}” is used"
            notes.append(
                f"The date “{shown}”{f' ({where})' if where else ''} {fault}, so {outcome}."
            )
    ends = np.array([read[key] or (None, None) for key in cells], dtype=float).reshape(-1, 2)
    dated = frame.assign(date=[texts[k] for k in cells], date_from=ends[:, 0], date_to=ends[:, 1])
    return dated, notes
