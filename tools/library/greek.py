"""Make the averages against which Greek queries are checked: `python -m tools.library.greek`."""

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.profiles import DIMENSIONS
from tdcore.analysis.paleography.reference import Reference
from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.datasets.library import Library, library_path


def greek_library() -> Library:
    """Each document's centroids on the leading axes. There are no pictures, pages or tangents."""
    corpus = load_dataset("greek")
    reference = Reference.gather(corpus, np.ones(len(corpus), bool))
    first, last = reference.dates.T
    return Library(
        "greek",
        pd.DataFrame({"document": reference.documents, "date_from": first, "date_to": last}),
        pd.DataFrame(),
        reference.space.alphabet,
        reference.space.origin,
        reference.space.axes[:DIMENSIONS],
        reference.centroids[..., :DIMENSIONS],
        reference.counts,
        np.zeros((*reference.counts.shape, 0, DIMENSIONS), np.float32),
        reference.within[:, :DIMENSIONS, :DIMENSIONS],
        np.zeros((0, reference.size, DIMENSIONS), np.float32),
        np.zeros(0, np.uint8),
        np.zeros((0, 6), int),
        {},
    )


if __name__ == "__main__":
    greek_library().save(library_path("greek"))
