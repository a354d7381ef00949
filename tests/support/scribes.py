"""Pages of VLO 41, cut into letters and labelled with the edition's hands."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from tdcore.corpus.letters import Corpus
from tdcore.corpus.sources import accepted
from tdcore.folios.harvest import harvest, harvest_corpus
from tdcore.folios.io.transcriptions import read_layout
from tdcore.folios.layout import Layout, Page


def _layout(photograph: Path) -> Layout:
    return read_layout(photograph.with_suffix(".xml").read_bytes())


def labelled_codex(pages: list[Path], hands_table: Path, bare: bool = False) -> Corpus:
    """The main text of these photographs, cut by their ALTO unless `bare`, as one document.

    A page on which the hand changes has no hand: the edition numbers its lines in its own way.
    """
    found = [
        Page(path.name, "VLO 41", path.read_bytes, None if bare else partial(_layout, path))
        for path in pages
    ]
    corpus = accepted(harvest_corpus(harvest(found)))
    stints = pd.read_csv(hands_table)
    folios = corpus.table["page"].str.removesuffix(".jpg").to_numpy(str)[:, None]
    within = (stints["from_page"].to_numpy(str) <= folios) & (
        folios <= stints["to_page"].to_numpy(str)
    )
    hands = np.where(within.sum(axis=1) == 1, stints["hand"].to_numpy(str)[within.argmax(1)], "")
    return replace(corpus, name="VLO 41", table=corpus.table.assign(hand=hands))
