import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdcore.errors import InputError
from tdcore.folios.io.transcriptions import NotATranscriptionError, read_layout
from tdcore.folios.layout import Glyph, Layout, Line, rectangle
from tdcore.limits import MAX_XML_BYTES

BOX = 'HPOS="10" VPOS="20" WIDTH="100" HEIGHT="30"'
OUTLINE = rectangle(10, 20, 100, 30)


def alto(lines, version=4, unit="pixel", size='WIDTH="200" HEIGHT="300"', block=""):
    return (
        f'<alto xmlns="http://www.loc.gov/standards/alto/ns-v{version}#"><Description>'
        f"<MeasurementUnit>{unit}</MeasurementUnit><sourceImageInformation>"
        "<fileName>f1r.jpg</fileName></sourceImageInformation></Description>"
        f"<Layout><Page {size}><PrintSpace><ComposedBlock><TextBlock {block}>{lines}"
        "</TextBlock></ComposedBlock></PrintSpace></Page></Layout></alto>"
    ).encode()


def page_xml(lines, version="2019-07-15", region=""):
    return (
        f'<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/{version}">'
        '<Page imageFilename="f1r.jpg" imageWidth="200" imageHeight="300">'
        f"<TextRegion {region}>{lines}{reading('all the region')}</TextRegion></Page></PcGts>"
    ).encode()


def reading(text, index=""):
    return f"<TextEquiv {index}><Unicode>{text}</Unicode></TextEquiv>"


def only_line(data):
    (line,) = read_layout(data).lines
    return line


ALTO_LINE = (
    f'<TextLine {BOX} BASELINE="10 45 110 44"><String CONTENT="in"/><SP/>'
    '<String CONTENT="dño"/></TextLine>'
)
COORDS = '<Coords points="10,20 110,20 110,50 10,50"/>'
PAGE_LINE = f'<TextLine>{COORDS}<Baseline points="10,45 110,44"/>{reading("in dño")}</TextLine>'
EXPECTED = Layout((Line("in dño", OUTLINE, ((10, 45), (110, 44))),), (200, 300), "f1r.jpg")


@pytest.mark.parametrize(
    "data",
    [
        *(alto(ALTO_LINE, version) for version in (2, 3, 4)),
        *(page_xml(PAGE_LINE, version) for version in ("2013-07-15", "2017-07-15", "2019-07-15")),
        alto(ALTO_LINE.replace("10 45 110 44", "10,45 110,44")),
        alto(ALTO_LINE.replace("10 45 110 44", "(10.0, 45.0) (1.1e2, 44)")),
        alto(ALTO_LINE.replace("ñ", "n\u0303")),
        page_xml(PAGE_LINE.replace(",", " ")),
        b"\xef\xbb\xbf" + alto(ALTO_LINE),
        alto(ALTO_LINE).decode().encode("utf-16"),
        b'\n<?xml version="1.0" encoding="ISO-8859-1"?>'
        + alto(ALTO_LINE).decode().encode("latin1"),
        b'<!DOCTYPE alto SYSTEM "absent.dtd">' + alto(ALTO_LINE),
        alto(ALTO_LINE)
        .replace(b"</", b"</a:")
        .replace(b"<", b"<a:")
        .replace(b"<a:/", b"</")
        .replace(b"xmlns", b"xmlns:a"),
    ],
)
def test_every_dialect_gives_the_same_layout(data):
    assert read_layout(data) == EXPECTED


@pytest.mark.parametrize("baseline", ["", "45", "10 45 nan 3", "10 45 110", "none"])
def test_a_useless_baseline_leaves_the_box(baseline):
    assert only_line(alto(ALTO_LINE.replace("10 45 110 44", baseline))) == Line("in dño", OUTLINE)


def test_a_line_with_no_box_takes_that_of_its_words():
    assert only_line(alto(f'<TextLine><String CONTENT="a" {BOX}/></TextLine>')).polygon == OUTLINE


def test_a_hyphenated_word_is_read_as_it_is_written():
    line = f'<TextLine {BOX}><String CONTENT="do" SUBS_CONTENT="domino"/><HYP CONTENT="173"/>'
    assert only_line(alto(line + "</TextLine>")).text == "do-"


def test_the_reading_of_lowest_index_is_the_text():
    readings = reading("uel", 'index="2"') + reading("vel", 'index="1"')
    assert only_line(page_xml(f"<TextLine>{COORDS}{readings}</TextLine>")).text == "vel"


def test_words_and_glyphs_spell_a_line_with_no_text_of_its_own():
    glyph = f"<Glyph>{COORDS}{reading('ſt')}</Glyph>"
    words = f"<Word>{reading('ita')}</Word><Word>{glyph}</Word>"
    line = only_line(page_xml(f"<TextLine>{COORDS}{words}</TextLine>"))
    assert (line.text, line.glyphs) == ("ita ſt", (Glyph("ſt", OUTLINE),))


def test_direction_is_inherited_and_overridden():
    assert only_line(alto(ALTO_LINE, block='BASEDIRECTION="rtl"')).right_to_left
    region = 'readingDirection="right-to-left"'
    assert only_line(page_xml(PAGE_LINE, region=region)).right_to_left
    own = PAGE_LINE.replace("<TextLine>", '<TextLine readingDirection="left-to-right">')
    assert not only_line(page_xml(own, region=region)).right_to_left


def test_other_units_are_scaled_by_the_size_of_the_page():
    (line,) = read_layout(alto(ALTO_LINE, unit="mm10")).lines_on(400, 900)
    assert line.polygon == rectangle(20, 60, 200, 90)
    with pytest.raises(InputError, match="mm10"):
        read_layout(alto(ALTO_LINE, unit="mm10", size=""))


@pytest.mark.parametrize("entity", ['"aaaa"', 'SYSTEM "absent.txt"'])
def test_entities_are_never_expanded(entity):
    doctype = f"<!DOCTYPE PcGts [<!ENTITY e {entity}>]>".encode()
    with pytest.raises(InputError, match="entities"):
        read_layout(doctype + page_xml(PAGE_LINE.replace("dño", "&e;")))


def test_other_files_are_refused_with_the_cause():
    with pytest.raises(NotATranscriptionError):
        read_layout(b"<mets/>")
    with pytest.raises(InputError, match="2 pages"):
        read_layout(b"<alto><Layout><Page/><Page/></Layout></alto>")
    with pytest.raises(InputError, match="line 1"):
        read_layout(alto(ALTO_LINE)[:-20])
    with pytest.raises(InputError, match="larger than"):
        read_layout(bytes(MAX_XML_BYTES + 1))


def test_deep_nesting_is_no_trouble():
    assert only_line(alto("<a>" * 5000 + ALTO_LINE + "</a>" * 5000)).text == "in dño"


PIECES = [b"", b"<", b'"', b"-", b"1e999", b"nan", b" ", b",", b"&#0;", b"\xff", b"<Page/>", b"0"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.sampled_from([alto(ALTO_LINE), page_xml(PAGE_LINE)]),
    st.lists(
        st.tuples(st.integers(0, 480), st.integers(0, 4), st.sampled_from(PIECES)), max_size=3
    ),
)
def test_a_damaged_file_gives_a_layout_or_an_input_error(data, changes):
    for start, length, piece in changes:
        data = data[:start] + piece + data[start + length :]
    with contextlib.suppress(InputError):
        for line in read_layout(data).lines_on(640, 480):
            assert all(abs(value) < 1e12 for point in line.polygon for value in point)


@pytest.mark.parametrize(
    ("zone", "line", "layer"),
    [
        ("MainZone:column#1", "DefaultLine", "main"),
        ("MainZone", "InterlinearLine:correction", "gloss"),
        ("MarginTextZone#2", "HeadingLine", "gloss"),
        ("MainZone", "HeadingLine:rubric", "heading"),
        ("RunningTitleZone", "DefaultLine", "heading"),
        ("DropCapitalZone", "DefaultLine", "initial"),
        ("marginalia", "", "gloss"),
        ("drop-capital", "", "initial"),
        ("paragraph", "", "main"),
    ],
)
def test_zone_and_line_types_give_the_layer(zone, line, layer):
    tags = f'<Tags><OtherTag ID="z" LABEL="{zone}"/><OtherTag ID="l" LABEL="{line}"/></Tags>'
    typed = alto(f'<TextLine TAGREFS="l" {BOX}/>', block='TAGREFS="z"')
    custom = f'<TextLine custom="structure {{type:{line};}}"/>'
    for data in (
        typed.replace(b"<Layout>", f"{tags}<Layout>".encode()),
        page_xml(custom, region=f'type="{zone}"'),
        page_xml(custom, region=f'custom="readingOrder {{index:0;}} structure {{type:{zone};}}"'),
    ):
        assert read_layout(data).lines[0].layer == layer


def test_a_turned_block_says_how_its_lines_are_brought_upright():
    assert read_layout(alto(f"<TextLine {BOX}/>", block='ROTATION="90"')).lines[0].turns == 3
    assert read_layout(page_xml("<TextLine/>", region='orientation="180"')).lines[0].turns == 2


@pytest.mark.parametrize(
    ("spans", "text"),
    [
        ("supplied {offset:2; length:3;}", "ab[c d]ef"),
        ("gap {offset:3; length:0;} supplied {offset:0; length:1;}", "[a]bc[...] def"),
        ("supplied {offset:90; length:2;} supplied {offset:x;} unclear {offset:0;}", "abc def"),
    ],
)
def test_supplied_text_and_gaps_are_put_in_brackets(spans, text):
    data = page_xml(f'<TextLine custom="{spans}">{reading("abc def")}</TextLine>')
    assert read_layout(data).lines[0].text == text
