import pickle

import numpy as np
import pytest

from tdcore.corpus import cache
from tdcore.corpus.cache import cached_arrays
from tdcore.corpus.datasets import DATASETS, load_dataset
from tdcore.corpus.dates import parse_date
from tdcore.errors import InputError
from tdcore.imaging.ink import normalise_crop

GREEK = {
    "hell-char": (13_014, 144, -310, -3),
    "palit-char": (384, 18, 100, 550),
    "med-char": (574, 23, 835, 1378),
}


@pytest.mark.parametrize("name", DATASETS)
def test_each_data_set_is_a_whole_credited_corpus(name, request):
    if DATASETS[name].files:
        request.getfixturevalue("data_folder")
    corpus = load_dataset(name)
    assert (corpus.name, corpus.built_in, corpus.simulated) == (name, True, name == "teaching")
    assert corpus.credit == DATASETS[name].credit
    assert corpus.images.dtype == np.float32
    assert (corpus.images.min(), corpus.images.max()) == (0, 1)
    assert corpus.images.mean() < 0.5
    assert len(set(corpus.column("file"))) == len(set(corpus.fingerprints)) == len(corpus)
    # Folds on a cluster need the corpus to travel, with its crops.
    few = corpus.take([0, 5])
    assert np.array_equal(pickle.loads(pickle.dumps(few)).crop(1), corpus.crop(5))


@pytest.mark.parametrize("name", GREEK)
def test_greek_letters_keep_their_documents_dates_and_crops(data_folder, name):
    corpus = load_dataset(name)
    table = corpus.table
    facts = (
        len(corpus),
        table["document"].nunique(),
        table["date_from"].min(),
        table["date_to"].max(),
    )
    assert facts == GREEK[name]
    assert "".join(np.unique(corpus.labels)) == "αβγδεζηθικλμνξοπρστυφχψω"
    for row in table.drop_duplicates("document").itertuples():
        assert tuple(parse_date(row.date)) == (row.date_from, row.date_to)
        crop = normalise_crop(corpus.crop(row.Index))
        assert np.array_equal(crop.image, corpus.images[row.Index])
        assert (crop.aspect, crop.ink_tone) == (row.aspect, row.ink_tone)


def test_the_faults_in_the_greek_tables_are_mended(data_folder):
    palit, med = (load_dataset(name).table for name in ("palit-char", "med-char"))
    assert palit.loc[palit["file"].str.startswith("Lamba"), "letter"].tolist() == ["λ"]
    assert med.set_index("file").loc["SIgma_12017_431.jpg", "letter"] == "σ"
    assert "?" not in set(load_dataset("hell-char").column("region"))
    documents = [set(load_dataset(name).column("document")) for name in GREEK]
    assert len(set.union(*documents)) == sum(map(len, documents))


@pytest.mark.parametrize(("name", "train", "test"), [("usps", 7291, 2007), ("nist-16", 3000, 7000)])
def test_the_digits_have_the_papers_split(data_folder, name, train, test):
    corpus = load_dataset(name)
    assert corpus.table["part"].value_counts().to_dict() == {"train": train, "test": test}
    assert corpus.images.shape[1:] == (16, 16)
    assert "".join(np.unique(corpus.labels)) == "0123456789"
    assert load_dataset(name).digest == corpus.digest


def test_nist_has_64_greys(data_folder):
    assert len(np.unique(load_dataset("nist-16").images)) == 64


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(InputError, match="teaching, latin, greek, hell-char"):
        load_dataset("hellchar")


def test_the_cache_is_renewed_only_when_damaged_or_out_of_date(tmp_path, monkeypatch):
    monkeypatch.setenv("TDCORE_HOME", str(tmp_path))
    calls = []

    def derive():
        calls.append(1)
        return {"file": np.array(["α"]), "image": np.arange(3.0)}

    def calls_after_a_load():
        arrays = cached_arrays("set", derive)
        assert (arrays["file"].tolist(), arrays["image"].tolist()) == (["α"], [0, 1, 2])
        return len(calls)

    assert [calls_after_a_load(), calls_after_a_load()] == [1, 1]
    (path,) = tmp_path.rglob("*.npz")
    whole = path.read_bytes()
    for count, damaged in enumerate([b"", whole[:-40], whole.replace(b"\xf0?", b"\xf1?")], 2):
        path.write_bytes(damaged)
        assert [calls_after_a_load(), calls_after_a_load()] == [count, count]
    monkeypatch.setattr(cache, "INK_VERSION", -1)
    assert calls_after_a_load() == 5
