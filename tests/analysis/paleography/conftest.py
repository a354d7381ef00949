from dataclasses import replace

import numpy as np
import pytest

from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.letters import make_table


@pytest.fixture(scope="session")
def teaching():
    return load_dataset("teaching")


@pytest.fixture(scope="session")
def books(teaching):
    """The simulated books with these numbers, and any columns changed."""
    numbers = np.array([int(name[-2:]) for name in teaching.column("document")])

    def take(*wanted, **columns):
        return _changed(teaching.take(np.isin(numbers, wanted)), **columns)

    return take


@pytest.fixture(scope="session")
def changed():
    return _changed


def _changed(corpus, **columns):
    return replace(corpus, table=make_table(corpus.table.assign(**columns)))
