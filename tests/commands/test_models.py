"""train, classify and evaluate, and the model file."""

import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tdcore import InputError, Recogniser, open_corpus
from tdcore.models import serialization

SAMPLES = sorted(Path(__file__).parent.glob("version-1-*.tdmodel"))


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Four examples each of five simulated letters, and others of them without labels."""
    root, corpus, truth = tmp_path_factory.mktemp("letters"), open_corpus("teaching"), {}
    (root / "new").mkdir()
    for label in "abmox":
        rows = np.random.default_rng(0).permutation(np.flatnonzero(corpus.labels == label))
        (root / "known" / label).mkdir(parents=True)
        for row in rows[:4]:
            Image.fromarray(corpus.crop(row)).save(root / "known" / label / f"{row}.png")
        for row in rows[4:14]:
            Image.fromarray(corpus.crop(row)).save(root / "new" / f"{row}.png")
            truth[f"{row}.png"] = label
    return root, truth


def test_train_then_classify_unlabelled_crops(run_cli, folders, tmp_path):
    root, truth = folders
    assert run_cli("train", root / "known", "-o", tmp_path / "model").returncode == 0
    answers = pd.read_csv(io.StringIO(run_cli("classify", tmp_path / "model", root / "new").stdout))
    assert list(answers.columns[:3]) == ["file", "predicted", "rejected"]
    assert len(answers) == len(truth)
    assert (answers["file"].map(truth) == answers["predicted"]).mean() >= 0.9
    assert answers["rejected"].mean() < 0.3


def test_train_never_replaces_another_kind_of_file(run_cli, tmp_path):
    (tmp_path / "letters.csv").write_text("mine")
    result = run_cli("train", "digits", "-o", tmp_path / "letters.csv")
    assert result.returncode == 1
    assert "is not a model file" in result.stderr
    assert (tmp_path / "letters.csv").read_text() == "mine"


def test_evaluate_names_its_split(run_cli):
    result = json.loads(run_cli("evaluate", "teaching", "--model", "hss", "--json").stdout)
    assert result["correct"] + result["rejected"] + result["wrong"] == result["tested"]
    assert result["correct"] > 0.85 * result["tested"]
    assert "whole documents held out" in result["split"]
    assert result["simulated"]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_a_version_1_model_still_reads_letters(sample):
    recogniser, digits = Recogniser.from_bytes(sample.read_bytes()), open_corpus("digits")
    known = digits.take(np.isin(digits.labels, recogniser.classifier.classes_))
    assert (recogniser.read(known)["predicted"] == known.labels).mean() > 0.95


def with_header(data, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == "model.json" else old.read(name))
    return buffer.getvalue()


def test_other_files_are_refused_by_name(monkeypatch):
    data = SAMPLES[0].read_bytes()
    for damaged in (b"", data[:-40], data[:900] + b"x" + data[901:], pickle.dumps({})):
        with pytest.raises(InputError, match="damaged"):
            Recogniser.from_bytes(damaged)
    newer = with_header(data, lambda text: text.replace(b'"version": 1', b'"version": 99'))
    with pytest.raises(InputError, match="newer"):
        Recogniser.from_bytes(newer)
    monkeypatch.setattr(serialization, "MAX_FILE_BYTES", 100)
    with pytest.raises(InputError, match="limit"):
        Recogniser.from_bytes(data)


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.sampled_from(SAMPLES),
    st.integers(0, 1000),
    st.sampled_from([None, -1, 0, 3, 1e30, "x", "open_corpus", [], {}, {"array": 0}, {"array": 2}]),
)
def test_any_edited_model_works_or_is_refused(sample, place, value):
    def edit(text):
        header = json.loads(text)
        everywhere = list(places(header))
        node, key = everywhere[place % len(everywhere)]
        node[key] = value
        return json.dumps(header)

    try:
        recogniser = Recogniser.from_bytes(with_header(sample.read_bytes(), edit))
    except InputError:
        return
    assert len(recogniser.read(open_corpus("digits").take([0, 1, 2]))) == 3
