import numpy as np
import pytest

from tdcore.analysis.paleography.attribution import outcomes
from tdcore.analysis.paleography.attribution.answers import attribute_documents
from tdcore.analysis.paleography.trust import trust_in
from tdcore.errors import InputError

SCRIBES = [1, 2, 3, 13, 14, 15, 28, 29, 30, 40, 41, 42]


@pytest.fixture(scope="module")
def pages(books, changed):
    """Four scribes' books, each standing for a page."""
    corpus = books(*SCRIBES)
    return changed(corpus, page=corpus.table["document"].str[-2:])


@pytest.fixture(scope="module")
def codex(pages, changed):
    return changed(pages, document="codex")


def page(corpus, name):
    return corpus.take(corpus.column("page") == name)


def test_one_codex_with_four_hands_is_a_reference_and_is_tested_by_pages(codex, changed):
    reference = codex.take(codex.column("page") != "29")
    (answer,) = attribute_documents(reference, changed(page(codex, "29"), document="leaf"))
    assert answer.ranking["hand"][0] == "Scribe J"
    found = answer.attributor.validation
    assert (found["held_out"], found["hands"], found["trials"]) == ("pages", 4, 11)
    assert "With pages held out" in trust_in(answer).summary


def test_a_codex_without_pages_is_tested_on_letters(codex, changed):
    reference = changed(codex.take(codex.column("page") != "29"), page="")
    (answer,) = attribute_documents(reference, page(codex, "29"))
    assert answer.ranking["hand"][0] == "Scribe J"
    assert answer.attributor.validation["held_out"] == "letters"


def test_a_page_of_the_codex_loses_only_itself(codex):
    (answer,) = attribute_documents(codex, page(codex, "29"))
    assert answer.query.withheld == {"codex/29"}
    assert "29" not in set(codex.table["page"][answer.reference.shapes.rows])
    assert answer.ranking["hand"][0] == "Scribe J"


def test_a_codex_put_to_itself_is_answered_page_by_page(codex):
    small = codex.take(np.isin(codex.column("page"), ["01", "02", "28", "29", "40", "41"]))
    firsts = {one.query.name: one.ranking["hand"][0] for one in attribute_documents(small, small)}
    assert firsts == dict(zip("codex/" + small.table["page"], small.table["hand"], strict=True))


def test_a_codex_with_no_pages_to_hold_out_says_what_it_needs(codex, changed):
    whole = changed(codex, page="")
    with pytest.raises(InputError, match=r"already in the reference.*page column"):
        list(attribute_documents(whole, whole))


def test_a_withheld_hand_is_not_called_absent_and_its_other_pages_can_be_tried(pages, changed):
    shelf = changed(pages, document=pages.table["hand"])
    leaf = changed(page(shelf, "29"), document="leaf")
    (answer,) = attribute_documents(shelf, leaf)
    assert (answer.declined, answer.has_other_pages) == (outcomes.ALREADY_KNOWN, True)
    assert "Scribe J was withheld" in answer.advice
    (again,) = attribute_documents(shelf, leaf, other_pages=True)
    assert (again.query.withheld, again.ranking["hand"][0]) == ({"Scribe J/29"}, "Scribe J")
