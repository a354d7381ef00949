import json
import shutil

import numpy as np
import pandas as pd
import pytest

from pages.parts.runtime import stored
from tdcore import HSSClassifier, TDNeuronClassifier, open_corpus
from tdcore.analysis.comparison import evaluate_trial, run_trial
from tdcore.analysis.papers.results import Claim, Result, Row
from tdcore.analysis.validation import default_split


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    monkeypatch.setenv("TDCORE_HOME", str(tmp_path))
    return tmp_path / "cache" / "results"


@pytest.mark.parametrize("model", [HSSClassifier(1), TDNeuronClassifier(1, features="strokes")])
def test_a_kept_evaluation_reads_and_rejects_as_it_did(model):
    corpus = open_corpus("digits").take(np.arange(100))
    split = default_split(corpus)
    evaluation = evaluate_trial(run_trial(model, corpus, split), corpus, split)
    stored.save("key", evaluation)
    kept = stored.load("key")
    pd.testing.assert_frame_equal(kept.recogniser.read(corpus), evaluation.recogniser.read(corpus))
    assert kept.outcome().counts() == evaluation.outcome().counts()
    assert stored.load("another key") is None


def test_tables_and_plain_values_come_back_whole():
    table = pd.DataFrame({"name": ["list", "1"], "n": [1, 2], "x": np.float32([0.5, np.nan])})
    result = Result([Row("a", 1.0, np.float64(2), 10)], [Claim("s", None, "e")], {"t": table})
    stored.save("key", (result, b"\0\xff", {(1, "a"): ["tuple", None]}))
    kept, *plain = stored.load("key")
    assert plain == [b"\0\xff", {(1, "a"): ["tuple", None]}]
    assert kept.claims == result.claims
    pd.testing.assert_frame_equal(kept.table(), result.table())
    pd.testing.assert_frame_equal(kept.details["t"], table)


def test_a_change_of_code_finds_no_old_result(monkeypatch, tmp_path):
    shutil.copytree(stored.app_folder() / "pages", tmp_path / "pages")
    monkeypatch.setattr(stored, "app_folder", lambda: tmp_path)
    monkeypatch.setattr(stored, "code_digest", stored.code_digest.__wrapped__)
    stored.save("key", 1)
    assert stored.load("key") == 1
    (tmp_path / "pages" / "train.py").write_text("changed")
    assert stored.load("key") is None


def test_a_damaged_or_foreign_file_is_ignored(folder):
    stored.save("key", np.ones(1000))
    (path,) = folder.iterdir()
    path.write_bytes(path.read_bytes()[:500])
    assert stored.load("key") is None
    for module, name in (("pathlib", "Path"), ("tdcore.paths", "Path")):
        description = json.dumps(["object", module, name, ["dict"]]).encode()
        np.savez(path, description=np.frombuffer(description, np.uint8))
        assert stored.load("key") is None


def test_the_cache_stays_within_its_budget(monkeypatch, folder):
    monkeypatch.setattr(stored, "BUDGET_BYTES", 20_000)
    for key in range(5):
        stored.save(key, np.ones(1000))
    assert len(list(folder.iterdir())) == 2
