"""Several corpora as one."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO

import numpy as np
import pandas as pd
from PIL import Image

from tdcore.arrays import Pixels
from tdcore.corpus.letters import Corpus, make_table
from tdcore.imaging.ink import resize_images


@dataclass(frozen=True, eq=False)
class _JoinedCrops:
    """Finds each file's crop in the corpus that it came from."""

    places: dict[str, tuple[Corpus, int]]

    def __call__(self, file: str) -> Pixels:
        corpus, row = self.places[file]
        return corpus.crop(row)

    def original(self, file: str) -> bytes:
        """The image file as it was given, or else as a PNG."""
        corpus, row = self.places[file]
        if read := getattr(corpus.read_crop, "original", None):
            return bytes(read(corpus.table["file"].iat[row]))
        Image.fromarray(corpus.crop(row)).save(encoded := BytesIO(), "png")
        return encoded.getvalue()


def join_corpora(name: str, corpora: Sequence[Corpus]) -> Corpus:
    """Their letters end to end. A file name that is already taken gains its row's number."""
    table = make_table(pd.concat([corpus.table for corpus in corpora]))
    taken = table["file"].duplicated()
    table["file"] = table["file"].mask(taken, table.index.astype(str) + "/" + table["file"])
    places = [(corpus, row) for corpus in corpora for row in range(len(corpus))]
    return Corpus(
        name,
        table,
        np.concatenate([resize_images(c.images, corpora[0].images.shape[1:]) for c in corpora]),
        _JoinedCrops(dict(zip(table["file"], places, strict=True))),
        " ".join(dict.fromkeys(corpus.credit for corpus in corpora if corpus.credit)),
        simulated=any(corpus.simulated for corpus in corpora),
        skipped=tuple(each for corpus in corpora for each in corpus.skipped),
        notes=tuple(note for corpus in corpora for note in corpus.notes),
    )
