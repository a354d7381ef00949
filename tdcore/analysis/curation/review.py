"""Which letters a person should look at: likely wrong labels, bad crops and doubtful cuts."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tdcore.analysis.curation.census import status
from tdcore.analysis.rejection import fit_reject_rule
from tdcore.analysis.validation import folds, held_out_costs
from tdcore.arrays import Floats, Ints, Labels
from tdcore.corpus.letters import Corpus
from tdcore.errors import InputError
from tdcore.models.geometry.features import fit_space
from tdcore.models.td_neuron.classifier import TDNeuronClassifier
from tdcore.progress import Progress, part, silent

WRONG_LABEL, BAD_CROP, WAITING = "wrong label", "bad crop", "waiting"

_LEAD = 0.25
"""How far another class must lead the label's own, in log distance, to cast doubt on the label."""
_FENCE = 1.0
_ODD_SHAPE = 3.0
_FAINT = 0.25
_GRAINY = 3.0
_BATCH = 4096


@dataclass(frozen=True, eq=False)
class SecondOpinion:
    """Each file's cost (n, classes) under a model that never saw it; NaN if none could judge it.

    It stays valid while labels are corrected, so the queue needs no training after each change.
    """

    files: Labels
    classes: Labels
    costs: Floats


def stroke_points(images: Floats, progress: Progress = silent) -> Floats:
    """Images as points (n, d) in their own space of stroke directions."""
    progress(0.0, "Measuring strokes")
    space = fit_space("strokes", images, 0.0, np.random.default_rng(0))
    batches = []
    for at in range(0, len(images), _BATCH):
        progress(at / len(images), "Measuring strokes")
        batches.append(space.encode(images[at : at + _BATCH]))
    return np.concatenate(batches)


def opinion_key(corpus: Corpus) -> str:
    """Changes when a second opinion is due again: with new crops, classes or many labels."""
    labels = corpus.labels[(corpus.labels != "") & (status(corpus) == "accepted")]
    about = f"{np.unique(labels).tolist()} {round(4 * np.log2(len(labels) + 1))}".encode()
    return hashlib.sha1(
        corpus.fingerprints.tobytes() + corpus.column("file").tobytes() + about
    ).hexdigest()


def second_opinion(corpus: Corpus, progress: Progress = silent) -> SecondOpinion:
    """Read the accepted, labelled letters with TD-neurons trained on the others.

    Letters are held out, not documents: a whole unfamiliar hand would otherwise fill the queue.
    """
    letters = corpus.take((corpus.labels != "") & (status(corpus) == "accepted"))
    classes = np.unique(letters.labels)
    try:
        splits = folds(letters, 5, by_document=False)
    except InputError:
        return SecondOpinion(np.array([], str), classes, np.empty((0, len(classes))))
    points = replace(letters, images=stroke_points(letters.images, part(progress, 0, 0.4)))
    neurons = TDNeuronClassifier(6, algorithm="joint", random_state=0)
    costs = held_out_costs(neurons, points, splits, part(progress, 0.4, 1))
    return SecondOpinion(letters.column("file"), classes, costs)


def _entries(
    rows: Ints, kind: str, reason: object, score: object, suggestion: object = ""
) -> pd.DataFrame:
    columns = {"kind": kind, "reason": reason, "suggestion": suggestion, "score": score}
    return pd.DataFrame({"row": rows}).assign(**columns)


def _from_models(corpus: Corpus, opinion: SecondOpinion) -> list[pd.DataFrame]:
    places = pd.Index(opinion.files).get_indexer(corpus.column("file"))
    codes = pd.Index(opinion.classes).get_indexer(corpus.labels)
    rows = np.flatnonzero((places >= 0) & (codes >= 0))
    rows = rows[np.isfinite(opinion.costs[places[rows], codes[rows]])]
    if len(rows) == 0:
        return []
    costs, codes = opinion.costs[places[rows]], codes[rows]
    lead = costs[np.arange(len(rows)), codes] - costs.min(axis=1)
    remoteness = fit_reject_rule(costs, codes).remoteness(costs)
    # Quartiles, since the bad crops that are sought would widen any other measure of spread.
    low, high = np.percentile(remoteness, [25, 75])
    remote = remoteness > high + _FENCE * (high - low)
    wrong = (lead > _LEAD) & ~remote
    # A rare label has a poor model, so its letters lose more easily.
    examples = np.bincount(codes)[codes]
    lead *= examples / (examples + 10)
    winners = opinion.classes[costs.argmin(axis=1)][wrong]
    return [
        _entries(
            rows[wrong], WRONG_LABEL, [f"reads as {w}" for w in winners], lead[wrong], winners
        ),
        _entries(rows[remote], BAD_CROP, "unlike any letter", remoteness[remote]),
    ]


def _graininess(images: Floats) -> Floats:
    """The share of each image's variance that lies between neighbouring pixels."""
    found = []
    for batch in np.array_split(images, len(images) // _BATCH + 1):
        steps = sum(np.square(np.diff(batch, axis=axis)).mean(axis=(1, 2)) for axis in (1, 2))
        found.append(steps / (batch.var(axis=(1, 2)) + 1e-9))
    return np.concatenate(found)


def _from_crops(corpus: Corpus) -> list[pd.DataFrame]:
    table = corpus.table
    shape = np.log(table["aspect"])
    oddness = (shape - shape.groupby(table["letter"]).transform("median")).abs().to_numpy()
    contrast = table["ground_tone"] - table["ink_tone"]
    strength = (contrast / contrast.groupby(table["document"]).transform("median")).to_numpy()
    odd = np.flatnonzero((oddness > np.log(_ODD_SHAPE)) & (corpus.labels != ""))
    faint = np.flatnonzero(strength < _FAINT)
    # Bare ground, stretched to full contrast, has every direction and so is near every model.
    grain = _graininess(corpus.images)
    grainy = np.flatnonzero(grain > _GRAINY * np.median(grain))
    used = np.flatnonzero((status(corpus) == "accepted") & (corpus.labels != ""))
    labels = pd.Series(corpus.labels[used]).groupby(corpus.fingerprints[used])
    torn = used[labels.transform("nunique").to_numpy() > 1]
    return [
        _entries(torn, WRONG_LABEL, "a copy has another label", np.inf),
        _entries(odd, BAD_CROP, "oddly shaped", oddness[odd]),
        _entries(grainy, BAD_CROP, "no clear stroke", grain[grainy]),
        _entries(faint, BAD_CROP, "almost blank", 1 - strength[faint]),
    ]


def review_queue(corpus: Corpus, opinion: SecondOpinion | None = None) -> pd.DataFrame:
    """The letters to look at: `row`, `kind`, `reason` and any `suggestion`, each once.

    Within a kind, the likeliest faults come first; among waiting letters, the likeliest to be
    right. A letter that a person has accepted or excluded is not brought up again.
    """
    state = status(corpus)
    extra = corpus.table.reindex(columns=["doubt", "reviewed", "confidence"])
    waiting = np.flatnonzero(state == "doubtful")
    doubts = [
        doubt or "doubtful cut" for doubt in extra["doubt"].astype(object).fillna("").iloc[waiting]
    ]
    found = [
        _entries(waiting, WAITING, doubts, extra["confidence"].fillna(1).to_numpy()[waiting]),
        *_from_crops(corpus),
        *([] if opinion is None else _from_models(corpus, opinion)),
    ]
    queue = pd.concat(found, ignore_index=True).drop_duplicates("row")
    settled = (state == "excluded") | (
        extra["reviewed"].eq(True).to_numpy() & (state != "doubtful")
    )
    queue = queue[~settled[queue["row"].to_numpy()]]
    queue = queue.sort_values(["kind", "score"], ascending=False, kind="stable")
    return queue.reset_index(drop=True)
