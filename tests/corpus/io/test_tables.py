import io
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdcore.corpus.io import tables, workbooks
from tdcore.corpus.io.tables import CodePageError, clean_text, csv_bytes, read_table
from tdcore.corpus.io.workbooks import workbook_bytes
from tdcore.errors import InputError

HEADER = ["file", "letter", "document", "hand", "date"]
ROWS = [
    ["1.png", "NA", "0012", "Maître A", "1150–75"],
    ["2.png", "þ", "12.10", "Ælfric", "s. xii²"],
    ["3.png", "é", "Besançon 7", "null", ""],
]


def text(delimiter=",", header=HEADER, above="", end="\n", rows=ROWS):
    return above + "".join(delimiter.join(row) + end for row in [header, *rows])


def workbook(*sheets, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    change(sheet)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


SAVED = {
    "plain": text().encode(),
    "semicolons": text(";", end="\r\n").encode("utf-8-sig"),
    "Windows code page": text(";").encode("cp1252"),
    "Unicode text": text("\t").encode("utf-16"),
    "old Mac line ends": text(end="\r").encode(),
    "title": text(
        ";", above="Letters, by document and hand, 2019;;;;\n;;;;\nDate;3 May\n"
    ).encode(),
    "separator line": text(";", above="sep=;\n").encode(),
    "empty rows": text(end="\n,,,,\n\n").encode(),
    "spaces": text(" , ").encode(),
    "trailing delimiters": text(rows=[[*row, "", ""] for row in ROWS]).encode(),
    "header repeated": text(rows=[ROWS[0], HEADER, *ROWS[1:]]).encode(),
    "synonyms": text(header=["File Name", "LABEL", "Shelf-mark", "Scribe", "Year (AD)"]).encode(),
    "more synonyms": text(header=["image", "glyph", "Manuscript", "writer", "dating"]).encode(),
    "file column known by content": text(header=["snippet", *HEADER[1:]]).encode(),
    "no-break spaces": text().replace("e A", "e\u00a0A").encode(),
    "decomposed": text().replace("é", "e\u0301").encode(),
    "workbook": workbook([["Notes"]], [["My letters"], [], HEADER, *ROWS]),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_is_saved_the_table_is_the_same(way):
    assert read_table(SAVED[way]).frame[HEADER].to_numpy().tolist() == ROWS


def test_rare_signs_are_not_folded_or_taken_for_another_encoding():
    for labels in (["ſ", "s", "ς", "σ", "ꝛ", "ꝯ", "אלף", "a", "A"], ["\uf1ac"] * 30):
        data = text(header=["file", "letter"], rows=[["x", label] for label in labels]).encode()
        assert read_table(data).frame["letter"].tolist() == labels


@pytest.mark.parametrize("cells", [["é", "à", "þ", "Besançon", "Größe"], ["a", "b", "þ", "æ"]])
@pytest.mark.parametrize("copies", [1, 200])
def test_the_western_code_page_is_read_and_named(cells, copies):
    rows = [[f"crops/{number}.png", cell] for number, cell in enumerate(cells * copies)]
    table = read_table(text(header=["file", "letter"], rows=rows).encode("cp1252"))
    assert table.frame["letter"].tolist() == cells * copies
    assert "Western European" in table.notes[0]


@pytest.mark.parametrize(
    ("encoding", "cells"),
    [("cp1253", ["α", "β", "Ω"]), ("cp1253", ["a", "Πάπυρος"]), ("cp1251", ["б", "я"])],
)
def test_another_code_page_is_never_guessed_but_can_be_given(encoding, cells):
    rows = [[f"{number}.png", cell] for number, cell in enumerate(cells)]
    data = text(header=["file", "letter"], rows=rows).encode(encoding)
    with pytest.raises(CodePageError, match="code page"):
        read_table(data)
    assert read_table(data, encoding=encoding).frame["letter"].tolist() == cells


def test_a_name_that_is_no_code_page_is_refused():
    with pytest.raises(InputError, match="not a code page"):
        read_table(SAVED["plain"], encoding="klingon")


def test_workbook_cells_are_read_as_excel_shows_them():
    def dress(sheet):
        sheet["C2"].number_format, sheet["C3"].number_format = "0000", "0.00"
        sheet.merge_cells("D2:D3")

    rows = [HEADER, ["1.png", 7, 12, "A", -197], ["2.png", "=1+1", 12.1, None, 1150.0]]
    assert read_table(workbook(rows, change=dress)).frame[HEADER].to_numpy().tolist() == [
        ["1.png", "7", "0012", "A", "-197"],
        ["2.png", "=1+1", "12.10", "A", "1150"],
    ]


def test_columns_can_be_mapped_by_hand():
    table = read_table(b"file,label,reading,year\n1.png,x,a,1200\n")
    mapped = table.mapped({"letter": "reading", "date": ""})
    assert mapped.frame.drop(columns="where").to_dict("records") == [
        {"file": "1.png", "letter": "a"}
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b'file,letter\n1.png,"\n2.png,a\n3.png,b\n', "quotation mark in line 2"),
        (b'file,letter\n1.png,"\n2.png,a\n3.png,"\n', "quotation mark in line 2"),
        (b"file,document,date\n1.png,Paris, BnF,1200\n", "Row 2 has more cells"),
        (b"\xd0\xcf\x11\xe0 old workbook", "Save it as XLSX"),
        (b"PK\x03\x04 cut short", "workbook cannot be read"),
        (b"\0\1\2" * 9, "not a table"),
    ],
)
def test_a_table_that_cannot_be_trusted_names_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_table(data)


def test_limits(monkeypatch):
    with pytest.raises(InputError, match="too many columns"):
        read_table(b"file" + b",x" * 5000)
    with pytest.raises(InputError, match="too many rows"):
        read_table(b"file\n" + b"x\n" * 500_001)
    monkeypatch.setattr(workbooks, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="too many rows"):
        read_table(SAVED["workbook"])
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 2000)
    monkeypatch.setattr(workbooks, "MAX_TABLE_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks past the limit"):
        read_table(bomb.getvalue())
    monkeypatch.setattr(tables, "MAX_TABLE_BYTES", 10)
    with pytest.raises(InputError, match="too large"):
        read_table(SAVED["plain"])


def test_no_written_cell_is_a_formula():
    frame = pd.DataFrame({"=x": ["=1+1", "@a", "-a", "-197", "-"], "n": -1.5}, index=list("abcde"))
    assert csv_bytes(frame.rename(index={"a": "+a"}), index=True).decode("utf-8-sig").split() == [
        *(",'=x,n", "'+a,'=1+1,-1.5", "b,'@a,-1.5", "c,'-a,-1.5", "d,-197,-1.5", "e,-,-1.5")
    ]
    book = openpyxl.load_workbook(io.BytesIO(workbook_bytes(frame)))
    assert (book.active["A2"].value, book.active["A2"].data_type) == ("=1+1", "s")


LABELS = st.text("=+-@'\",;\t\n|*$<>![]()01aſꝛא\uf1ac ", min_size=1, max_size=5).map(clean_text)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(LABELS, min_size=1, max_size=4))
def test_what_is_written_reads_back(labels):
    frame = pd.DataFrame({"file": "x.png", "letter": labels})
    assert read_table(csv_bytes(frame)).frame["letter"].tolist() == labels


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(SAVED.values())),
    st.integers(0, 6000),
    st.integers(0, 40),
    st.binary(max_size=6),
)
def test_any_bytes_give_a_table_or_a_message(data, place, cut, junk):
    place %= len(data)
    try:
        frame = read_table(data[:place] + junk + data[place + cut :]).frame
    except InputError:
        return
    assert all(isinstance(cell, str) for cell in frame.to_numpy().ravel())
