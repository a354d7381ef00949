"""Training a model that a project keeps, and labelling the project's new crops with one."""

import pandas as pd

from tdcore.analysis.curation.census import status
from tdcore.analysis.recogniser import Recogniser, default_classifier, train_recogniser
from tdcore.corpus.letters import Corpus
from tdcore.progress import Progress, silent
from tdcore.project.file import Project
from tdcore.project.models import trainable


def train_and_store(
    project: Project, name: str, n_neurons: int = 1, progress: Progress = silent
) -> None:
    """Train the default model on the `trainable` letters, and keep it under a name."""
    corpus = project.corpus()
    letters = corpus.take(trainable(corpus))
    classifier = default_classifier().set_params(n_neurons=n_neurons)
    project.store_model(name, train_recogniser(letters, classifier, progress).to_bytes(), letters)


def unlabelled(corpus: Corpus) -> Corpus:
    """The accepted crops that have no label yet."""
    return corpus.take((corpus.labels == "") & (status(corpus) == "accepted"))


def read_unlabelled(model: bytes, corpus: Corpus, progress: Progress = silent) -> pd.DataFrame:
    """A model file's reading of the unlabelled crops, indexed by their rows in the corpus."""
    reading = Recogniser.from_bytes(model).read(unlabelled(corpus), progress)
    return reading.set_index(pd.Index(corpus.column("file")).get_indexer(reading["file"]))
