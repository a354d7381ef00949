import json
from dataclasses import replace

import numpy as np
import pytest

from tdcore.analysis.explanation.structures import (
    ERROR,
    EXAMPLES,
    compare_structures,
    prepare_material,
)
from tdcore.analysis.papers import td_neuron
from tdcore.analysis.papers.reproduction import PAPERS
from tdcore.analysis.papers.results import Row
from tdcore.cli import main
from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.letters import Corpus, make_table


def test_the_published_confusion_matrix_adds_up_to_the_published_rates():
    outcome = td_neuron.published_outcome()
    assert np.array_equal(outcome.confusion(), td_neuron.CONFUSION)
    assert len(outcome.truth) == 10_587 - 3000
    assert round(outcome.rates()["wrong"], 2) == td_neuron.TD_WRONG[8]
    assert round(outcome.rates()["rejected"], 2) == td_neuron.TD_REJECTED[8]


@pytest.mark.parametrize(
    ("published", "verdict"),
    [(8.7, "more errors"), (8.9, "agrees"), (11.1, "agrees"), (11.3, "fewer errors"), (np.nan, "")],
)
def test_a_verdict_allows_two_standard_errors(published, verdict):
    row = Row("system", published, 10.0, 2500)
    assert row.standard_error == pytest.approx(0.6)
    assert row.verdict == verdict


@pytest.fixture
def few_digits(monkeypatch):
    """Stands in for both papers' data sets, so that every experiment runs in moments."""
    corpus = load_dataset("digits").take(np.arange(130))
    monkeypatch.setattr("tdcore.analysis.papers.reproduction.load_dataset", lambda *_: corpus)


@pytest.mark.usefixtures("few_digits")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_whole_run_measures_every_published_row_that_can_be_run(capsys):
    main(["reproduce", "--json"])
    tables = json.loads(capsys.readouterr().out)
    experiments = [experiment for paper in PAPERS.values() for experiment in paper.experiments]
    unmeasured = set()
    for table, experiment in zip(tables, experiments, strict=True):
        assert {row["System"] for row in table["rows"]} >= set(experiment.published)
        assert table["claims"]
        unmeasured |= {
            r["System"] for r in table["rows"] if r["Published"] and r["Measured"] is None
        }
    assert unmeasured == {"People", "Five-layer neural net"}


@pytest.mark.usefixtures("few_digits")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_quick_run_prints_tables_and_claims_nothing_of_the_rows_it_skips(capsys):
    main(["reproduce", "--quick", "--paper", "covariances"])
    printed = capsys.readouterr().out
    assert "8 x 8, band N2" in printed
    assert "Standard error" in printed
    assert "virtual data: 2.2% wrong" not in printed
    assert "Sona" not in printed


def test_structures_are_compared_even_with_two_letters_a_class():
    images = np.random.default_rng(0).random((6, 20, 20), np.float32) / 10
    corpus = Corpus("tiny", make_table({"file": list("123456"), "letter": list("aabbcc")}), images)
    marked = images + np.eye(20, dtype=np.float32)[[1, 1, 9, 9, 17, 17], :, None]
    table = compare_structures(prepare_material(replace(corpus, images=marked), 8), 0.1)
    assert table[EXAMPLES].nunique() == 1
    assert table.notna().all(axis=None)
    assert (table[ERROR] == 0).all()
