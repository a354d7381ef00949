"""Count the letter trigrams of the stored transcriptions."""

from pathlib import Path

import numpy as np

from tdcore.folios.reading.language import SYMBOLS, trigrams
from tools.reader.prepare import prepared
from tools.reader.rendered import OTHER_SCRIPT

_SMOOTHING = 100  # examples' worth of the bigram model, behind each pair of letters


def count_trigrams(cache: Path, path: Path) -> None:
    """Write the negative log probability of each symbol after each two others."""
    pages = (page for page in prepared(cache) if page.book != OTHER_SCRIPT)
    counts = np.zeros((SYMBOLS,) * 3)
    np.add.at(counts, trigrams(" ".join(li["text"] for page in pages for li in page.lines)), 1)
    bigrams = counts.sum(axis=0) + 2
    counts += _SMOOTHING * bigrams / bigrams.sum(axis=1, keepdims=True)
    np.save(path, -np.log(counts / counts.sum(axis=2, keepdims=True)).astype(np.float16))
