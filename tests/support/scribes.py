"""Pages of VLO 41, cut from their transcriptions and labelled with the edition's hands."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tdcore.corpus.letters import Corpus
from tdcore.corpus.sources import accepted
from tdcore.folios.harvest import harvest, harvest_corpus
from tdcore.folios.io.sources import find_pages


def labelled_codex(pages: list[Path], hands_table: Path) -> Corpus:
    """The main text of these photographs and their ALTO, as one document.

    A page on which the hand changes has no hand: the edition numbers its lines in its own way.
    """
    files = [file for page in pages for file in (page, page.with_suffix(".xml"))]
    corpus = accepted(harvest_corpus(harvest(find_pages(list(map(str, files))).pages)))
    stints = pd.read_csv(hands_table)
    folios = corpus.table["page"].str.removesuffix(".jpg").to_numpy(str)[:, None]
    within = (stints["from_page"].to_numpy(str) <= folios) & (
        folios <= stints["to_page"].to_numpy(str)
    )
    hands = np.where(within.sum(axis=1) == 1, stints["hand"].to_numpy(str)[within.argmax(1)], "")
    return replace(corpus, name="VLO 41", table=corpus.table.assign(document="VLO 41", hand=hands))
