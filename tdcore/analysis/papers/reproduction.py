"""Both papers by name, and a run through all their tables."""

from collections.abc import Iterator, Sequence

from tdcore.analysis.papers import covariances, td_neuron
from tdcore.analysis.papers.results import Experiment, Paper, Result
from tdcore.corpus.datasets import load_dataset
from tdcore.progress import Progress, part, silent

PAPERS: dict[str, Paper] = {"td-neuron": td_neuron.PAPER, "covariances": covariances.PAPER}


def reproduce(
    papers: Sequence[Paper], quick: bool = False, progress: Progress = silent
) -> Iterator[tuple[Paper, Experiment, Result]]:
    """Measure each table in turn. The data sets are downloaded first if need be."""
    corpora = [load_dataset(paper.dataset, part(progress, 0, 0)) for paper in papers]
    tasks = [
        (paper, corpus, experiment)
        for paper, corpus in zip(papers, corpora, strict=True)
        for experiment in paper.experiments
    ]
    for done, (paper, corpus, experiment) in enumerate(tasks):
        stretch = part(progress, done / len(tasks), (done + 1) / len(tasks))
        yield paper, experiment, experiment.run(corpus, quick, stretch)
