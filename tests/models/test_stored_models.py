"""Model files of every version answer as the release that wrote them did."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tdcore import HSSClassifier, InputError, Recogniser, open_corpus, train_recogniser
from tdcore.imaging import ink
from tdcore.models import serialization
from tdcore.models.catalogue import MODELS

SAMPLES = sorted((Path(__file__).parent / "samples").glob("*.tdmodel"))


@pytest.fixture(scope="module")
def crops(data_folder):
    """Real crops, normalised here and not taken from a cache."""
    corpus = open_corpus("med-char")
    corpus = corpus.take(np.arange(0, len(corpus), 20))
    images = [ink.normalise_crop(corpus.crop(row)).image for row in range(len(corpus))]
    return replace(corpus, images=np.array(images))


def header(data):
    return json.loads(zipfile.ZipFile(io.BytesIO(data)).read("model.json"))


def test_every_version_has_a_sample():
    versions = {header(sample.read_bytes())["version"] for sample in SAMPLES}
    assert versions == set(range(1, serialization.VERSION + 1))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_a_stored_model_gives_its_recorded_answers_also_when_saved_again(sample, crops):
    expected = pd.read_csv(sample.with_suffix(".csv"), keep_default_na=False)
    stored = Recogniser.from_bytes(sample.read_bytes())
    for recogniser in (stored, Recogniser.from_bytes(stored.to_bytes())):
        answers = recogniser.read(crops)
        pd.testing.assert_frame_equal(answers, expected, check_dtype=False, atol=2e-3)


def test_a_model_prepares_crops_with_its_own_normaliser(crops, monkeypatch):
    recogniser = train_recogniser(open_corpus("teaching").take(range(300)), HSSClassifier(1, 1))
    mirrored = replace(recogniser, normaliser="mirror-1").to_bytes()
    with pytest.raises(InputError, match="does not know"):
        Recogniser.from_bytes(mirrored)

    def mirror(pixels):
        form = ink.normalise_crop(pixels)
        return replace(form, image=form.image[:, ::-1])

    monkeypatch.setitem(ink.NORMALISERS, "mirror-1", mirror)
    expected = recogniser.read(replace(crops, images=crops.images[:, :, ::-1].copy()))
    pd.testing.assert_frame_equal(Recogniser.from_bytes(mirrored).read(crops), expected)
    assert not expected.equals(recogniser.read(crops))


@pytest.mark.parametrize("name", MODELS)
def test_all_that_a_fit_learns_is_declared_for_the_file(name, digits):
    model = MODELS[name].build().fit(digits[0][:40], digits[1][:40] % 2)
    data = serialization.to_bytes(model)
    assert "Classifier" not in json.dumps(header(data))
    learnt = {key for key in vars(model) if key.endswith("_")}
    assert learnt <= set(vars(serialization.from_bytes(data)))
