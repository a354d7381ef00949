import shutil
from dataclasses import replace

import pytest

from tdcore.corpus.dates import Years
from tdcore.corpus.io.reader import read_corpus
from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import alto_bytes, write_page
from tdcore.errors import InputError
from tdcore.imaging.decode import encode_png
from tdcore.project import corrections, editing
from tdcore.project.collecting import add_pages, cut_again
from tdcore.project.documents import (
    edit_document,
    list_documents,
    merge_documents,
    move_pages,
    portions,
)
from tdcore.project.export import exported_files
from tdcore.project.file import Project
from tdcore.project.hands import HandRange, as_cited, from_cited, hand_ranges, set_hand_ranges
from tdcore.project.importing import add_corpus
from tdcore.project.publishing.tei import tei_bytes
from tdcore.project.stored_pages import list_pages, load_page, update_page
from tests.support.projects import state

TABLE = {"books/documents.csv": b"document,hand,date\nMS 1,Anna,s. xii\nMS 2,Otto,1400\n"}


@pytest.fixture(scope="module")
def leaf():
    """The files of a short page, by its name and its folder."""
    names = ("2r", "2v", "10r", "3r")
    pages = {name: write_page(documents()[15], folio=n, lines=3) for n, name in enumerate(names)}
    return lambda name, folder="books/MS 1/": {
        f"{folder}{name}.png": encode_png(pages[name].pixels),
        f"{folder}{name}.xml": alto_bytes(pages[name], f"{name}.png"),
    }


@pytest.fixture(scope="module")
def three_pages(leaf, tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("book") / "book.tdproject")
    add_pages(project, leaf("2r") | leaf("2v") | leaf("10r") | TABLE)
    return project.path


@pytest.fixture
def book(three_pages, tmp_path):
    return Project(shutil.copy(three_pages, tmp_path))


def dates(project):
    return {*project.letters()[["document", "date", "date_from"]].itertuples(index=False)}


def hands(project):
    """The hand of each line, by page."""
    lines = (
        project.corpus(True).table.groupby(["page", "line"])["hand"].agg(lambda h: "+".join({*h}))
    )
    return {page[:-4]: " ".join(own) for page, own in lines.groupby("page")}


def test_a_page_added_to_a_dated_document_has_its_one_date(book, leaf):
    edit_document(book, "MS 1", date="1180")
    add_pages(book, leaf("3r", ""), document="MS 1")
    assert dates(book) == {("MS 1", "1180", 1180)}
    assert list_pages(book)["name"].tolist() == ["2r.png", "2v.png", "3r.png", "10r.png"]


def test_uploading_a_folder_again_undoes_no_correction_but_a_changed_table_is_heeded(book, leaf):
    edit_document(book, "MS 1", date="1180", rename="Psalter")
    assert add_pages(book, leaf("2r") | leaf("3r") | TABLE).letters > 0
    assert dates(book) == {("Psalter", "1180", 1180)}
    add_pages(book, leaf("2r") | {"books/documents.csv": b"document,date\nMS 1,1190\n"})
    assert dates(book) == {("Psalter", "1190", 1190)}


def test_dating_a_document_leaves_the_letters_that_were_moved_out_of_it(book):
    corrections.assign(book, book.letters("MS 1/2r.png")["file"][:5], document="B")
    edit_document(book, "MS 1", date="1300")
    cut_again(book, load_page(book, "MS 1/2r.png"))
    assert dates(book) == {("MS 1", "1300", 1300), ("B", "s. xii", 1101)}
    assert len(book.letters(documents=["B"])) == 5


def test_a_known_photograph_under_another_folder_changes_nothing(book, leaf):
    before = state(book), book.revision
    collected = add_pages(book, leaf("2r", "books/MS 2/") | TABLE)
    assert [each.reason for each in collected.skipped] == ["It is already in MS 1/2r.png."]
    assert (state(book), book.revision) == before


def test_loose_pages_of_two_books_are_two_documents_and_each_can_be_renamed(empty, leaf):
    for upload in (leaf("2r", ""), leaf("2v", ""), leaf("2v", "") | leaf("3r", "")):
        add_pages(empty, upload)
    first, second = list_documents(empty)["document"]
    edit_document(empty, first, rename="Hours")
    with pytest.raises(InputError, match="Merge the two"):
        edit_document(empty, second, rename="Hours")
    edit_document(empty, second, rename="Psalter")
    assert list(list_pages(empty).index) == ["Hours/2r.png", "Psalter/2v.png", "Psalter/3r.png"]


def test_corrected_years_and_then_a_new_date_are_what_a_corpus_quotes(book):
    corpus = book.corpus()
    for change, expected in (
        ({"years": Years(1140, 1160)}, ["s. xii", 1140, 1160]),
        ({"date": "c. 1300"}, ["c. 1300", 1290, 1310]),
    ):
        edit_document(book, "MS 1", **change)
        digest, corpus = corpus.digest, book.corpus(earlier=corpus)
        quoted = corpus.table[["date", "date_from", "date_to"]].drop_duplicates()
        assert quoted.to_numpy().tolist() == [expected]
        assert corpus.digest != digest


def test_ranges_give_letters_their_hands_and_are_replaced_as_one_change(book, leaf):
    before = state(book)
    ranges = [
        HandRange("B", "2r.png", "10r.png", first_line=3, last_line=1),
        HandRange("C", "2v.png", "10r.png", labelled_by="model"),
    ]
    set_hand_ranges(book, "MS 1", ranges)
    assert hand_ranges(book, "MS 1") == ranges
    assert hands(book) == {"2r": "Anna Anna B", "2v": "B B B", "10r": "B C C"}
    assert list_documents(book)["other_hands"].tolist() == ["B; C"]
    add_pages(book, leaf("3r") | TABLE)
    assert hands(book)["3r"] == "B B B"
    book.undo(), book.undo()
    assert state(book) == before
    with pytest.raises(InputError, match="ends before it begins"):
        set_hand_ranges(book, "MS 1", [HandRange("B", "10r.png", "2v.png")])


def test_a_range_is_typed_shown_and_exported_without_counting_the_folio_number(book):
    number, *rest = load_page(book, "MS 1/2r.png").lines
    with book.change("Gloss") as db:
        update_page(db, "MS 1/2r.png", lines=[replace(number, layer="gloss"), *rest])
    typed = HandRange("B", "2r.png", "2v.png", first_line=2, last_line=2)
    set_hand_ranges(book, "MS 1", [stored := from_cited(book, "MS 1", typed)])
    assert hands(book) == {"2r": "Anna Anna B", "2v": "B B Anna", "10r": "Anna Anna Anna"}
    assert as_cited(book, "MS 1", stored) == typed
    assert b">2r line 2 to 2v line 2<" in tei_bytes(book)
    with pytest.raises(InputError, match="has 2 lines"):
        from_cited(book, "MS 1", typed._replace(first_line=3))


def test_a_range_stays_on_its_line_when_one_above_is_deleted(book):
    set_hand_ranges(book, "MS 1", [HandRange("B", "2r.png", "2r.png", first_line=3)])
    of_b = book.letters().query("hand == 'B'")["file"].tolist()
    editing.delete_line(book, "MS 1/2r.png", 0)
    assert hand_ranges(book, "MS 1")[0].first_line == 2
    assert book.letters().query("hand == 'B'")["file"].tolist() == of_b


def test_a_table_of_pages_gives_ranges_and_an_imports_hands_yield_to_new_ones(empty, leaf):
    table = b"file,hand\n2r.png,A\n2v.png,B\n10r.png,B\n"
    add_pages(empty, leaf("2r") | leaf("2v") | {"books/hands.csv": table})
    add_pages(empty, leaf("10r") | {"books/hands.csv": table})
    assert hands(empty) == {"2r": "A A A", "2v": "B B B", "10r": "B B B"}
    copy = Project.create(empty.path.with_stem("imported"))
    add_corpus(copy, read_corpus(dict(exported_files(empty))))
    assert hands(copy) == hands(empty)
    set_hand_ranges(copy, "MS 1", [HandRange("C", "2r.png", "2r.png")])
    assert hands(copy)["2r"] == "C C C"


def test_a_document_is_split_and_merged_with_its_hands(book):
    set_hand_ranges(book, "MS 1", [HandRange("B", "2v.png", "10r.png", 2, 1)])
    before, expected = state(book), hands(book)
    move_pages(book, ["MS 1/2v.png", "MS 1/10r.png"], "Part 2")
    assert hands(book) == expected
    edit_document(book, "Part 2", date="1400", hand="Otto")
    assert dates(book) == {("MS 1", "s. xii", 1101), ("Part 2", "1400", 1400)}
    merge_documents(book, "Part 2", "MS 1")
    assert dates(book) == {("MS 1", "s. xii", 1101)}
    assert hands(book) == {"2r": "Anna Anna Anna", "2v": "Otto B B", "10r": "B Otto Otto"}
    assert list_documents(book)[["document", "pages"]].to_numpy().tolist() == [["MS 1", 3]]
    book.undo(), book.undo(), book.undo()
    assert state(book) == before


def test_a_large_document_is_offered_in_stretches_of_pages(book):
    assert portions(book, 10**6) == {"MS 1": []}
    assert portions(book, book.letter_count() - 1) == {
        "MS 1, 2r.png to 2v.png": ["MS 1/2r.png", "MS 1/2v.png"],
        "MS 1, 10r.png to 10r.png": ["MS 1/10r.png"],
    }
