"""The data sets that are known by name.

Others import `DATASETS` and `load_dataset`, and the modules `download`, `joining`, `latin`
(example pages), `library` (the built-in references) and `library_pages` (their real letters).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from tdcore.corpus.datasets.digits import MNIST_FILES, USPS_FILES, read_digits, read_nist, read_usps
from tdcore.corpus.datasets.download import RemoteFile, is_fetched
from tdcore.corpus.datasets.greek import GREEK_FILES, read_all_greek, read_greek
from tdcore.corpus.datasets.library import LIBRARY_CREDIT, latin_library
from tdcore.corpus.letters import Corpus
from tdcore.corpus.teaching.alphabet import read_teaching
from tdcore.errors import InputError
from tdcore.progress import Progress, silent


@dataclass(frozen=True)
class DataSet:
    """What a data set is, whose it is, the files that it needs, and how to read them.

    One that is `reference_only` holds averages, which can date letters but not train a model.
    """

    title: str
    summary: str
    credit: str
    read: Callable[[tuple[RemoteFile, ...], Progress], Corpus]
    files: tuple[RemoteFile, ...] = ()
    reference_only: bool = False

    @property
    def megabytes(self) -> float:
        """The least that it takes to download: 0 if it is built in."""
        return round(sum(file.size for file in self.files) / 1e6, 1)

    def is_ready(self) -> bool:
        """Whether it opens with no network."""
        return is_fetched(self.files)


_GREEK_CREDIT = (
    "Pavlopoulos et al., “Learning Diachronic Representations of Ancient Greek Letterforms”, "
    "ICDAR 2026, building on Hell-Date (Ferretti et al., 2025). CC BY 4.0; the labels are theirs."
)

DATASETS: dict[str, DataSet] = {
    "teaching": DataSet(
        "Teaching alphabet (simulated)",
        "2,880 simulated Latin letters: 48 dated books by 16 scribes, in four scripts.",
        "Simulated: Tangent Scriptorium draws these letters with a model of a broad nib. "
        "The scribes, books and dates are invented.",
        lambda files, progress: read_teaching(),
    ),
    "latin": DataSet(
        "The Latin library",
        "The average letters of about 150 dated manuscripts in Latin script, AD 800 to 1600.",
        LIBRARY_CREDIT,
        lambda files, progress: latin_library().corpus,
        reference_only=True,
    ),
    "greek": DataSet(
        "Greek, 310 BC to 1378",
        "Hell-Char, PaLit-Char and Med-Char as one: 13,972 letters from 185 dated documents.",
        f"Hell-Char, PaLit-Char and Med-Char: {_GREEK_CREDIT}",
        read_all_greek,
        GREEK_FILES,
    ),
    "hell-char": DataSet(
        "Hell-Char (Greek papyri)",
        "13,014 letters from 144 dated papyri, 310 to 3 BC.",
        f"Hell-Char: {_GREEK_CREDIT}",
        partial(read_greek, "hell-char"),
        GREEK_FILES,
    ),
    "palit-char": DataSet(
        "PaLit-Char (later Greek papyri)",
        "384 letters from 18 papyri, AD 100 to 550.",
        f"PaLit-Char: {_GREEK_CREDIT}",
        partial(read_greek, "palit-char"),
        GREEK_FILES,
    ),
    "med-char": DataSet(
        "Med-Char (Byzantine Greek)",
        "574 letters from 23 dated manuscripts, AD 835 to 1378.",
        f"Med-Char: {_GREEK_CREDIT}",
        partial(read_greek, "med-char"),
        GREEK_FILES,
    ),
    "digits": DataSet(
        "Small digits",
        "1,797 handwritten digits of 8 by 8 pixels.",
        "Optical Recognition of Handwritten Digits: Alpaydin and Kaynak, UCI Machine Learning "
        "Repository, as shipped with scikit-learn. CC BY 4.0.",
        read_digits,
    ),
    "usps": DataSet(
        "USPS digits",
        "The covariance paper's digits, from US envelopes: 7,291 to train and 2,007 to test.",
        "US Postal Service digits: Le Cun et al., 1990; AT&T.",
        read_usps,
        USPS_FILES,
    ),
    "nist-16": DataSet(
        "NIST-16 digits",
        "MNIST digits at 16 by 16 pixels, 3,000 to train and 7,000 to test. They stand in for the "
        "TD-neuron paper's NIST-3 digits, and are easier, being centred and of one size.",
        "Reduced from the MNIST test images: LeCun, Cortes and Burges. CC BY-SA 3.0.",
        read_nist,
        MNIST_FILES,
    ),
}


def load_dataset(name: str, progress: Progress = silent) -> Corpus:
    """A data set by name, downloaded first if need be."""
    if name not in DATASETS:
        raise InputError(f"There is no data set “{name}”. Choose from {', '.join(DATASETS)}.")
    dataset = DATASETS[name]
    corpus = dataset.read(dataset.files, progress)
    progress(1.0, f"{dataset.title} is ready")
    return replace(corpus, credit=dataset.credit, built_in=True)
