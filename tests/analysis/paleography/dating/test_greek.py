import numpy as np
import pytest

from tdcore.analysis.paleography.dating import date_documents, prepare_dating
from tdcore.analysis.paleography.dating.dater import covered
from tdcore.analysis.paleography.queries import split_queries
from tdcore.corpus.datasets import load_dataset

pytestmark = pytest.mark.usefixtures("data_folder")


@pytest.fixture(scope="module")
def ptolemaic(data_folder):
    return prepare_dating(load_dataset("hell-char"))


def answers(dater, query):
    return [dater.date(one) for one in split_queries(dater.reference.corpus, query, True)]


def test_papyri_are_dated_and_medieval_books_declined(ptolemaic):
    assert ptolemaic.errors["mean_error"] <= 23
    assert 0.72 <= ptolemaic.errors["coverage"] <= 0.9
    assert ptolemaic.errors["median_width"] <= 80
    assert sum(a.year is None for a in answers(ptolemaic, load_dataset("med-char"))) >= 21


def test_roman_papyri_get_no_closed_ptolemaic_interval(ptolemaic, changed):
    roman = load_dataset("palit-char")
    disguised = changed(roman, document="Leaf " + roman.table["document"].str[3:])
    found = answers(ptolemaic, disguised)
    assert sum(a.year is not None and a.open is None for a in found) <= 4
    checked = [answer for answer in found if answer.wider == "greek"]
    assert len(checked) >= 10
    assert all(a.open == "after" and "“greek”" in a.advice for a in checked)


def test_the_wide_check_does_not_use_the_query_as_its_own_evidence(ptolemaic):
    roman, check = load_dataset("palit-char"), ptolemaic.wide_check
    held = check.wide.calibration().intervals(check.wide.likeness, check.wide.together)[:, 0]
    fitted = check.wide.calibration().intervals(check.wide.likeness)[:, 0]
    gaps = []
    for query in split_queries(ptolemaic.reference.corpus, roman, True):
        place = check.wide.reference.documents.tolist().index(query.name)
        if opinion := check.opinion("Unnamed", roman, query.shapes(check.wide.reference.space)):
            gaps.append([abs(opinion.year - held[place]), abs(opinion.year - fitted[place])])
    from_held_out, from_fitted = np.mean(gaps, axis=0)
    assert from_held_out < from_fitted / 2


def test_rare_scripts_in_a_mixed_reference_are_covered():
    dater = prepare_dating(load_dataset("greek"))
    table = dater.held_out
    assert (len(table), dater.span, len(dater.suspects)) == (185, (-310, 1378), 0)
    assert covered(table).groupby(np.digitize(table["from"], [0, 700])).mean().min() >= 0.72


def test_a_small_reference_declines_another_script_and_dates_its_own():
    papyri, books = load_dataset("hell-char"), load_dataset("med-char")
    names = np.unique(papyri.column("document"))
    ten, others = (papyri.take(np.isin(papyri.column("document"), names[n::15])) for n in (0, 1))
    assert np.mean([answer.year is None for answer in date_documents(ten, books)]) > 0.85
    assert np.mean([answer.year is None for answer in date_documents(books, others)]) > 0.7
    assert all(answer.year for answer in date_documents(ten, others))
