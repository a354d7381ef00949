"""What a researcher would write instead: scikit-image to read, and an SVM on stroke directions."""

import io
import zipfile
from collections.abc import Callable
from pathlib import Path

from skimage import io as skio
from skimage import transform
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVC, SVR

from benchmarks.measure import timed
from tdcore.analysis.validation import default_split
from tdcore.arrays import Floats
from tdcore.corpus.letters import Corpus
from tdcore.imaging.ink import SIDE
from tdcore.imaging.strokes import stroke_directions


def _read(archive: Path) -> list[Floats]:
    with zipfile.ZipFile(archive) as files:
        images = (files.read(name) for name in files.namelist() if name.endswith(".jpg"))
        return [
            transform.resize(skio.imread(io.BytesIO(one), True), (SIDE, SIDE)) for one in images
        ]


def peer_seconds(archive: Path, corpus: Corpus, query: Corpus) -> dict[str, float]:
    """The peer's time for each feature that has one. It neither validates nor explains."""
    strokes, measuring = timed(lambda: stroke_directions(corpus.images))
    asked, split = stroke_directions(query.images), default_split(corpus)
    labels, years, reader = corpus.labels, corpus.table["date_from"], SVC(C=10)
    features: dict[str, Callable[[], object]] = {
        "Review queue": lambda: cross_val_predict(SVC(C=10), strokes, labels, cv=2),
        "Train": lambda: reader.fit(strokes, labels),
        "Classify": lambda: reader.predict(strokes),
        "Evaluate": lambda: (
            SVC(C=10).fit(strokes[split.train], labels[split.train]).predict(strokes[split.test])
        ),
        "Date": lambda: SVR(C=100).fit(strokes, years).predict(asked),
        "Attribute": lambda: SVC(C=10).fit(strokes, corpus.column("hand")).predict(asked),
    }
    seconds = {name: measuring + timed(work)[1] for name, work in features.items()}
    return {"Read letters": timed(lambda: _read(archive))[1], **seconds}
