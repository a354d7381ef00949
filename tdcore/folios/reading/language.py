"""How much a reading looks like words. Another script, read as if it were Latin, does not."""

import re
from functools import cache

import numpy as np

from tdcore.arrays import Floats, Ints
from tdcore.folios.reading.alphabet import fold
from tdcore.paths import assets_folder

SYMBOLS = 27
"""A break between words, and a to z."""


def trigrams(text: str) -> tuple[Ints, Ints, Ints]:
    """The first, second and third symbols of each three in a text. Other signs count as breaks."""
    plain = re.sub(r"[^a-z]+", "`", f" {fold(text)} ")  # ` comes just before a
    symbols = np.frombuffer(plain.encode(), np.uint8).astype(int) - ord("`")
    return symbols[:-2], symbols[1:-1], symbols[2:]


@cache
def _surprisals() -> Floats:
    return np.asarray(np.load(assets_folder() / "reader/trigrams.npy"), float)


def surprisal(text: str) -> float:
    """Nats a letter, given the two before it, in medieval Latin and the Romance languages."""
    each = _surprisals()[trigrams(text)]
    return float(each.mean()) if len(each) else np.inf
