"""Tell ſ from s, and ꝛ from r, by the shape of each alone.

Most transcriptions spell them alike, so the reader does too. A second, very small network then
looks at a window no wider than the letter, from which it cannot learn the scribe's spelling rules.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tdcore.arrays import Floats
from tdcore.folios.alignment.signs import Sign
from tdcore.folios.networks import run_network
from tdcore.folios.reading.network import Reading, network_input

ALLOGRAPHS = {"s": "ſ", "r": "ꝛ"}
"""Each letter's other form. The network has an output for each, in this order."""
WINDOW = 10


def windows(ink: Floats, columns: Floats, width: int = WINDOW) -> Floats:
    """The reader's view of a strip around each of n columns, (n, rows, width)."""
    image = network_input(ink)
    first = np.round(columns * image.shape[1] / ink.shape[1] - width / 2).astype(int)
    chosen = np.clip(first[:, None] + np.arange(width), 0, image.shape[1] - 1)
    return image[:, chosen].transpose(1, 0, 2)


def with_allographs(inks: Sequence[Floats], readings: Sequence[Reading]) -> list[Reading]:
    """The readings of these strips, with ſ and ꝛ where the scribe wrote them."""
    places = [[i for i, sign in enumerate(r.signs) if sign.base in ALLOGRAPHS] for r in readings]
    if not any(places):
        return list(readings)
    seen = [windows(ink, r.columns[at]) for ink, r, at in zip(inks, readings, places, strict=True)]
    logits = iter(run_network("allographs", np.hstack(list(np.concatenate(seen)))[None])[:, 0].T)
    told = []
    for reading, indices in zip(readings, places, strict=True):
        signs = list(reading.signs)
        for index in indices:
            letter = signs[index].base
            if next(logits)[list(ALLOGRAPHS).index(letter)] > 0:
                signs[index] = Sign(ALLOGRAPHS[letter], signs[index].marks)
        told.append(replace(reading, signs=signs))
    return told
