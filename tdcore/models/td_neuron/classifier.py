"""The TD-neuron classifier of Sona, Sperduti and Starita."""

import copy
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import Self

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted
lazy from sklearn.cluster import KMeans

from tdcore.arrays import Floats, Ints, Labels
from tdcore.errors import InputError
from tdcore.models.checks import check_choice, check_number
from tdcore.models.geometry.features import fit_space
from tdcore.models.serialization import storable
from tdcore.models.tangent_model import TangentModelClassifier
from tdcore.models.td_neuron.construction import PATIENCE, Construction, Snapshot, best_size
from tdcore.models.td_neuron.objectives import Competitive, Objective, Paper
from tdcore.models.td_neuron.stages import Smoothness
from tdcore.models.training.copies import Copier
from tdcore.models.training.holdout import hold_out

MOST_TANGENTS = 24
_USUAL_TANGENTS = 8
_FEWEST_TO_HOLD_OUT = 12
_SMOOTHING = 0.7 / 32
"""The blur through which neurons on pixels learn, as a share of the side."""
_FEWEST_POINTS, _MOST_POINTS = 8_000, 24_000
"""The construction works on this many: fewer letters get copies, and more are sampled."""


def _margin_for(features: str, n_tangents: int) -> float:
    """Most training letters soon win, above all on stroke directions, and then teach nothing.

    So they must win by a margin, as far as the neurons have the tangents to give them one.
    """
    return 0.15 if features == "pixels" else float(np.interp(n_tangents, (4, 8), (0, 0.5)))


def _sample(rows: Ints, codes: Ints, most: int, rng: np.random.Generator) -> Ints:
    """About `most` of the rows, in which small classes stay whole."""
    if len(rows) <= most:
        return rows
    sizes = np.bincount(codes[rows])[codes[rows]]
    return rows[rng.random(len(rows)) < np.maximum(most / len(rows), 30 / sizes)]


def _share_out(points: Floats, codes: Ints, per_class: int, seed: int) -> tuple[Ints, Ints]:
    """Each letter's neuron, by k-means within its class, and each neuron's class."""
    if per_class == 1:
        return codes, np.unique(codes)
    members, model_classes = np.empty_like(codes), list[int]()
    for code in np.unique(codes).tolist():
        own = points[codes == code]
        count = min(per_class, len(np.unique(own, axis=0)))
        members[codes == code] = len(model_classes) + KMeans(count, random_state=seed).fit_predict(
            own
        )
        model_classes += [code] * count
    return members, np.array(model_classes)


@storable(
    "td-neuron",
    "steepness held_out_accuracy stop_reason family_centroids family_tangents family_steepness",
)
class TDNeuronClassifier(TangentModelClassifier):
    """One tangent-distance neuron a class: a centroid and tangents, learnt to tell classes apart.

    Parameters
    ----------
    n_tangents : int or "auto"
        "auto" holds out a fifth of the letters and adds tangents while their accuracy rises.
    objective : "competitive" or "paper"
        "paper" is equation 3, each class against the rest. "competitive" is the cross-entropy of
        softmax(-beta log net), with a last joint pass on the letters and distorted copies.
    features : "pixels" or "strokes"
        Stroke directions are more accurate, and need images (n, h, w).
    random_state : int or None
        Seeds the starting tangents, the held-out letters and the distortions.
    algorithm : "constructive" or "joint"
        One tangent at a time (section 5), or all at once (section 4, for a fixed number).
    polish : bool
        Whether the competitive construction ends with the joint pass.
    n_neurons : int
        Neurons a class, for classes that hold several forms.
    beta, pull : float
        The sharpness of the competition, and the weight of each letter's distance to its class.

    Attributes
    ----------
    centroids_ : (models, d)
    tangents_ : (models, k, d)
    steepness_ : (models,)
        Alpha in equation 2. Distances are alpha times net, so the nearest has the highest output.
    held_out_accuracy_ : list of float
        With 0, 1, 2, ... tangents; NaN where nothing was held out.
    stop_reason_ : str
    """

    def __init__(
        self,
        n_tangents: int | str = "auto",
        objective: str = "competitive",
        features: str = "pixels",
        random_state: int | None = None,
        *,
        algorithm: str = "constructive",
        polish: bool = True,
        n_neurons: int = 1,
        beta: float = 8.0,
        pull: float = 0.005,
    ) -> None:
        self.n_tangents = n_tangents
        self.objective = objective
        self.features = features
        self.random_state = random_state
        self.algorithm = algorithm
        self.polish = polish
        self.n_neurons = n_neurons
        self.beta = beta
        self.pull = pull

    def _check_settings(self) -> None:
        check_choice("objective", self.objective, ("competitive", "paper"))
        check_choice("algorithm", self.algorithm, ("constructive", "joint"))
        check_number("n_neurons", self.n_neurons, 1)
        check_number("n_tangents", self.n_tangents, 0, "auto")
        check_number("beta", self.beta, 0.01)
        check_number("pull", self.pull, 0.0)
        if self.n_tangents == "auto" and self.algorithm == "joint":
            raise InputError("Joint training cannot choose a size. Set n_tangents to a number.")

    def _objective(self, members: Ints, model_classes: Ints) -> Objective:
        own = model_classes[:, None] == model_classes[members]
        if self.objective == "competitive":
            return Competitive(own, self.beta, self.pull)
        targets = np.arange(len(model_classes))[:, None] == members
        return Paper(targets, targets | ~own)

    def _prior(self) -> Smoothness:
        if self.objective == "paper" or self.features != "pixels" or len(self.input_shape_) != 2:
            return Smoothness()
        return Smoothness(self.input_shape_, _SMOOTHING * max(self.input_shape_))

    def _fit_steps(self, X: Floats, codes: Ints, groups: Labels | None) -> Iterator[Snapshot]:
        self._check_settings()
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        rng = np.random.default_rng(seed)
        self.space_ = fit_space(self.features, X, 0.0, rng)
        copier = Copier(self.space_, X, codes, rng, self.objective == "competitive")
        held = np.zeros(len(X), bool)
        letters = float(np.median(np.bincount(codes)))  # in the typical class
        if self.n_tangents == "auto" and letters >= _FEWEST_TO_HOLD_OUT:
            held = hold_out(codes, groups, 5, rng)
        rows = _sample(np.flatnonzero(~held), codes, _MOST_POINTS, rng)
        held_rows = _sample(np.flatnonzero(held), codes, _MOST_POINTS // 2, rng)
        # Stroke directions overfit sooner, and would stop too early without more copies.
        wanted = min(3 * len(rows), _MOST_POINTS) if self.features == "strokes" else 0
        points, (sources, held_sources) = copier.sample(
            (rows, max(wanted, _FEWEST_POINTS)), (held_rows, _FEWEST_POINTS // 2)
        )
        # Copies follow their originals, so that each neuron has real letters to be drawn from.
        members = np.full(len(X), -1)
        members[rows], self.model_classes_ = _share_out(
            points[: len(rows)], codes[rows], self.n_neurons, seed
        )
        run = Construction(
            points,
            members[sources],
            self.model_classes_,
            codes[held_sources],
            self._objective(members[sources], self.model_classes_),
            rng,
            self._prior(),
        )
        del points
        done = 0.0
        for snapshot in self._train(run, copier, letters):
            # The run's length is not known ahead, so each step takes a share of what is left.
            done += (1 - done) * (0.15 if snapshot.stage == "joint" else 0.005)
            yield replace(snapshot, fraction=done)
        self._keep_pictures(X, copier.originals, members)

    def _construct(
        self, run: Construction, room: int, letters: float
    ) -> Generator[Snapshot, None, Snapshot]:
        automatic = len(run.held_codes) > 0
        wanted = MOST_TANGENTS if automatic else _USUAL_TANGENTS
        wanted = wanted if self.n_tangents == "auto" else int(self.n_tangents)
        most = least = min(wanted, room)
        if automatic and self.features == "strokes" and self.objective == "competitive":
            # The held-out test is noisy here: too few tangents starve the joint pass, and too many
            # overfit small classes.
            most = min(most, int(np.interp(letters, (60, 250), (10, MOST_TANGENTS))))
            least = min(most, _USUAL_TANGENTS)
        elif automatic:
            least = 0
        family = yield from run.grow(least, most)
        built = len(family) - 1
        self.held_out_accuracy_ = [member.accuracy for member in family]
        size = best_size(family, least)
        self.family_centroids_, self.family_tangents_ = family[-1].centroids, family[-1].tangents
        self.family_steepness_ = np.array([member.steepness for member in family])
        if built - size >= PATIENCE:
            reason = f"{PATIENCE} more tangents did not raise held-out accuracy"
        elif built < wanted:
            reason = "the letters are too few or too small to support more"
        elif automatic:
            reason = f"the construction builds at most {MOST_TANGENTS}"
        elif self.n_tangents == "auto":
            reason = "there are too few letters to hold any out, so the size is the usual one"
        else:
            reason = "that many were asked for"
        self.stop_reason_ = f"Stopped at {size} tangent{'' if size == 1 else 's'}: {reason}."
        return family[size]

    def _train(self, run: Construction, copier: Copier, letters: float) -> Iterator[Snapshot]:
        # k tangents fit k + 1 letters exactly, so the typical neuron's letters cap k for all.
        room = min(int(np.median(run.sizes)) - 1, run.means.shape[1] // 2)
        if self.algorithm == "constructive":
            last = yield from self._construct(run, room, letters)
            start = np.concatenate([last.centroids[:, None], last.tangents], axis=1)
        else:
            start = run.joint_start(min(int(self.n_tangents), room))
            self.stop_reason_ = "Trained the centroids and all the tangents together."
        if self.objective == "competitive" and (self.polish or self.algorithm == "joint"):
            margin = _margin_for(self.features, start.shape[1] - 1)
            last = yield from run.polish(start, *copier.batches(), margin)
        elif self.algorithm == "joint":
            last = yield from run.descend_jointly(start)
        self.centroids_, self.tangents_ = np.array(last.centroids), last.tangents
        self.steepness_ = last.steepness

    def _chosen(self, setting: str) -> object:
        return self.tangents_.shape[1]

    def _view_distances(self, X: Floats) -> Floats:
        return super()._view_distances(X) * self.steepness_

    def outputs(self, X: Floats) -> Floats:
        """Equation 2, 1 / (1 + alpha net), for each class (n, classes). Not a probability."""
        return 1 / (1 + self.transform(X))

    def family(self) -> list[Self]:
        """The fitted classifiers with 0, 1, 2, ... tangents, as the construction froze them.

        Each is the next less its last tangent. None has had the joint pass.
        """
        check_is_fitted(self)
        if self.algorithm != "constructive":
            raise InputError("Only the constructive algorithm yields a family of models.")
        family = [copy.copy(self) for _ in self.family_steepness_]
        for size, member in enumerate(family):
            member.set_params(n_tangents=size, polish=False)
            member.centroids_, member.tangents_ = (
                self.family_centroids_,
                self.family_tangents_[:, :size],
            )
            member.steepness_ = self.family_steepness_[size]
            member.spreads_, member.renderings_ = np.ones((len(self.model_classes_), size)), None
        return family
