import os

import numpy as np
import pytest
from joblib import parallel_config

from tdcore import TDNeuronClassifier
from tdcore.analysis.validation import folds, held_out_costs, run_folds
from tdcore.corpus.datasets import load_dataset


def test_folds_give_the_same_costs_on_a_dask_cluster():
    distributed = pytest.importorskip("distributed", reason="install the dask extra")
    corpus = load_dataset("digits").take(np.arange(300))
    splits, classifier = folds(corpus, 3), TDNeuronClassifier(n_tangents=2, random_state=0)
    here = held_out_costs(classifier, corpus, splits)

    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, distributed.Client(cluster), parallel_config(backend="dask", n_jobs=-1):
        there = held_out_costs(classifier, corpus, splits)
        assert os.getpid() not in run_folds(os.getpid, [(), ()])

    assert np.isfinite(here).all()
    np.testing.assert_allclose(there, here, rtol=1e-3, atol=1e-4)
    np.testing.assert_array_equal(there.argmin(axis=1), here.argmin(axis=1))
