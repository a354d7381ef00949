import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdcore.corpus.dates import describe_years, parse_date, read_dates

READ = {
    (1150, 1175): [
        "1150-1175",
        "1150–75",
        "1150×1175",
        "1150 x 1175",
        "AD 1150 to 1175",
        "c. 1150-1175",
        "between 1150 and 1175",
    ],
    (1035, 1036): ["1035/6", "1035/36", "1035 or 1036"],
    (1199, 1200): ["1199/00", "1199/1200"],
    (1101, 1200): [
        "s. xii",
        "saec. XII",
        "12th c.",
        "S.XII",
        "XII",
        "12th century",
        "XIIe siècle",
        "12. Jh.",
        "XII AD",
        "s. xii?",
    ],
    (1151, 1200): [
        "s. xii²",
        "s. xii 2",
        "s. xii^2",
        "s. xii 2/2",
        "second half of the 12th century",
    ],
    (1101, 1150): ["s. xii¹", "s. xii 1/2", "s. xii½"],
    (1126, 1150): ["s. xii 2/4", "s. xii²⁄₄", "s. xii (2/4)", "2nd quarter of 12th c."],
    (1134, 1166): ["s. xii 2/3"],
    (1101, 1125): ["s. xii in.", "early 12th c.", "s. xii¼"],
    (1138, 1162): ["s. xii med.", "mid-12th century"],
    (1176, 1200): ["s. xii ex.", "late 12th century", "last quarter of the 12th century"],
    (1176, 1225): ["s. xii/xiii", "s. xii ex. - xiii in.", "12th/13th c.", "s. xii ex./xiii in."],
    (1101, 1300): ["s. xii-xiii", "12th-13th c.", "12-13th century"],
    (901, 1000): ["s. x", "10th c."],
    (1001, 1100): ["s. xi", "sxi"],
    (1140, 1160): ["c. 1150", "ca.1150", "circa 1150", "c. AD 1150"],
    (1150, 1159): ["1150s"],
    (1150, 1150): [
        "1150",
        "1150.0",
        "[1150]",
        "1150-03-12",
        "12.3.1150",
        "1150 CE",
        "A.D. 1150",
        " 1150\u00a0",
    ],
    (-200, -101): [
        "II BC",
        "2nd c. BCE",
        "s. ii B.C.",
        "-200 - -101",
        "-200--101",
        "200-101 BC",
        "2. Jh. v. Chr.",
    ],
    (-200, -176): ["early 2nd c. BC"],
    (-150, -101): ["II² BC"],
    (-300, -101): ["III-II BC"],
    (-197, -197): ["197 BC", "-197", "−197", "197 B.C.E.", "BC 197", "197BC"],
    (-197, -196): ["197/6 BC", "197/196 BC"],
    (-200, -199): ["200/199 BC"],
    (-100, -50): ["100-50 BC"],
    (-30, 14): ["30 BC - AD 14", "-30 to 14", "-30-14"],
    (-25, 25): ["I BC/I AD"],
    (-6, 15): ["c. AD 5"],
    (-207, -187): ["c. 197 BC", "c. -197"],
    (1150, None): ["after 1150", "post 1150", "not before 1150"],
    (None, -197): ["before 197 BC"],
}


@pytest.mark.parametrize(("text", "years"), [(t, y) for y, texts in READ.items() for t in texts])
def test_dates_as_cataloguers_write_them(text, years):
    assert parse_date(text) == years


@pytest.mark.parametrize(
    "text",
    [
        *("AH 600", "600 AH", "AM 6500", "", "unknown", "n.d.", "0", "0 BC", "x", "temp. Henry II"),
        *("1175-1150", "1175-50", "250-49 BC", "-197 BC", "45123", "1100s", "s. xxv", "s. xii 4/3"),
        *("1150, 1300", "s. xii; 1300", "1150.5", "1,150", "early 1150", "1" * 5000),
        *("C12", "c. 9", "C12-13"),
    ],
    ids=lambda text: text[:20],
)
def test_anything_else_is_not_guessed(text):
    assert parse_date(text) is None


def test_cells_that_are_not_read_are_named_and_years_overrule_text():
    frame = pd.DataFrame(
        {
            "file": ["a.png", "b.png", "c.png", "d.png"],
            "date": ["AH 600", "AH 600", "after 1150", ""],
            "date_from": ["", "1203", "", "-30"],
            "date_to": ["", "1204", "", "14"],
        }
    )
    dated, notes = read_dates(frame)
    assert dated["date"].tolist() == ["AH 600", "AH 600", "after 1150", "-30 to 14"]
    assert dated["date_to"].fillna(0).tolist() == [0, 1204, 0, 14]
    assert "“AH 600” (a.png) was not understood" in notes[0]
    assert "“after 1150” (c.png) is open-ended" in notes[1]


YEARS = st.integers(-3000, 2100).filter(bool)
PIECES = st.sampled_from(
    [
        "s.",
        "xii",
        "i",
        "c.",
        "BC",
        "AD",
        "-",
        "/",
        "×",
        " ",
        "2",
        "0",
        "1150",
        "th",
        "in.",
        "²",
        "after",
        "٣",
        "s",
    ]
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(YEARS, YEARS)
def test_described_years_read_back(one, other):
    years = (min(one, other), max(one, other))
    assert parse_date(describe_years(*years)) == years


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.text(max_size=20) | st.lists(PIECES, max_size=7).map("".join))
def test_any_text_gives_an_ordered_interval_or_nothing(text):
    years = parse_date(text)
    assert years is None or (0 not in years and (None in years or years.first <= years.last))
