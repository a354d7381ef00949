"""What a project's models learn from, and whether that has changed since."""

import hashlib
from dataclasses import dataclass

import numpy as np

from tdcore.arrays import Bools
from tdcore.corpus.letters import Corpus


@dataclass(frozen=True)
class StoredModel:
    """A model kept in a project, and what it was trained on."""

    name: str
    letters_digest: str
    letter_count: int

    def is_stale(self, corpus: Corpus) -> bool:
        """Whether the corpus's labelled letters are no longer those that it was trained on."""
        return self.letters_digest != training_digest(corpus)


def trainable(corpus: Corpus) -> Bools:
    """The accepted letters of the main text, but for a classifier's guesses, which teach nothing.

    The reader's letters count: each has a position in a line, and was checked against its page.
    """
    table = corpus.table
    guessed = (table["labelled_by"] == "model") & table["position"].isna()
    accepted = table.get("status", "accepted") == "accepted"
    return np.asarray((table["letter"] != "") & (table["layer"] == "main") & ~guessed & accepted)


def training_digest(corpus: Corpus) -> str:
    """Changes with the images and labels of `trainable` letters, but not with a hand or a date."""
    rows = trainable(corpus)
    images = (hashlib.sha1(corpus.images[row].tobytes()) for row in np.flatnonzero(rows))
    names = (image.hexdigest()[:20] for image in images)
    pairs = zip(names, corpus.labels[rows].tolist(), strict=True)
    return hashlib.sha256("\n".join(sorted(map("".join, pairs))).encode()).hexdigest()[:32]
