"""Training TD-neurons: the constructive algorithm and joint training, as streams of snapshots."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from tdcore.arrays import Floats, Ints
from tdcore.models.base import Step
from tdcore.models.geometry.subspace import nearest_points, squared_lengths
from tdcore.models.td_neuron.objectives import Competitive, Iterate, Objective, competitive_loss
from tdcore.models.td_neuron.stages import JointStage, Smoothness, TangentStage, without
from tdcore.models.training.optimisers import VectorAdam

PATIENCE = 3
"""Tangents in a row that may fail to raise held-out accuracy before the construction stops."""
POLISH_FRAMES = 12
_POWER_STEPS = 2
_FADING = 0.025
"""The share of its roughness that a tangent loses at each step of the joint pass."""
_STEP = 0.035
_SHARPENING = 1.5
"""The joint pass counts beta so many times, which leaves the teaching to the closest contests."""


@dataclass(frozen=True)
class Snapshot(Step):
    """The neurons at one step of the optimiser."""

    stage: str
    """What is moving: "centroid", "tangent" (the newest only) or "joint" (everything)."""
    centroids: Floats
    frozen: Floats
    moving: Floats
    steepness: Floats
    loss: float
    accuracy: float
    """On the held-out letters; NaN if there are none."""
    settled: bool = False
    """Whether this step ends its stage."""

    @property
    def tangents(self) -> Floats:
        """All the tangents (m, k, d): the frozen ones, then the moving ones."""
        return np.concatenate([self.frozen, self.moving], axis=1)

    @property
    def n_tangents(self) -> int:
        """The number of tangents in each neuron."""
        return self.frozen.shape[1] + self.moving.shape[1]


class Construction:
    """One training run.

    `points` (n, d) are the training letters followed by the held-out ones. `members` gives each
    training letter's neuron, `model_classes` each neuron's class, and `held_codes` the held-out
    classes.
    """

    def __init__(
        self,
        points: Floats,
        members: Ints,
        model_classes: Ints,
        held_codes: Ints,
        objective: Objective,
        rng: np.random.Generator,
        blur: Smoothness,
    ) -> None:
        self.model_classes, self.held_codes = model_classes, held_codes
        self.objective, self.rng, self.blur = objective, rng, blur
        self.everything = JointStage(points, squared_lengths(points))
        self.n_training = len(members)
        rows = [np.flatnonzero(members == neuron) for neuron in range(len(model_classes))]
        self.sizes = np.bincount(members)
        self.means = np.array([points[own].mean(axis=0) for own in rows])
        # A sample of each neuron's own letters, padded with zeros, to start its tangents from.
        depth = min(max(map(len, rows)), max(40, 3000 // len(model_classes)))
        self.residuals = np.zeros((len(model_classes), depth, points.shape[1]), points.dtype)
        for neuron, own in enumerate(rows):
            chosen = rng.permutation(own)[:depth]
            self.residuals[neuron, : len(chosen)] = points[chosen] - self.means[neuron]
        lengths = squared_lengths(self.residuals)
        self.scale = max(
            float(np.sqrt(lengths.sum() / max(int(np.count_nonzero(lengths)), 1))), 1e-3
        )
        self.pooled = self.residuals[:, : max(1, 128 // len(model_classes))].reshape(
            -1, points.shape[1]
        )

    def _snapshot(self, stage: str, at: Iterate, before: Snapshot | None = None) -> Snapshot:
        held = at.net[:, self.n_training :] * at.steepness[:, None]
        right = self.model_classes[held.argmin(axis=0)] == self.held_codes
        accuracy = float(right.mean()) if len(right) else np.nan
        if before is None:
            centroids, moving = at.parameters[:, 0], at.parameters[:, 1:]
            frozen = moving[:, :0]
        else:
            centroids, frozen, moving = before.centroids, before.frozen, at.parameters
        count = frozen.shape[1] + moving.shape[1]
        message = {
            "centroid": "Learning the centroids",
            "tangent": f"Learning tangent {count}",
            "joint": "Tuning centroids and tangents together",
        }[stage]
        return Snapshot(
            0.0, message, stage, centroids, frozen, moving, at.steepness, at.loss, accuracy
        )

    def _watch(
        self, stage: str, path: Iterator[Iterate], before: Snapshot | None = None
    ) -> Generator[Snapshot, None, tuple[Snapshot, Floats]]:
        """Yield a stage's steps and then its settled end. Return that end, with its `net`."""
        for at in path:
            snapshot = self._snapshot(stage, at, before)
            yield snapshot
        end = replace(snapshot, settled=True)
        yield end
        return end, at.net

    def _random_tangents(self, count: int) -> Floats:
        shape = (len(self.means), count, self.means.shape[1])
        return self.rng.standard_normal(shape, np.float32)

    def _first_steepness(self) -> Floats:
        return self.objective.first_steepness(self.everything.net(self.means[:, None])[0])

    def _power_step(self, tangents: Floats) -> Floats:
        """Turn tangents towards the directions in which each neuron's own letters vary most.

        A neuron whose letters are used up falls back on the way that all letters vary.
        """
        own = (tangents @ self.residuals.swapaxes(1, 2)) @ self.residuals
        shared = (tangents @ self.pooled.T) @ self.pooled
        return own + 0.01 * shared + 1e-3 * self.scale**2 * tangents

    def _tangent_path(self, stage: TangentStage, steepness: Floats) -> Iterator[Iterate]:
        tangent = stage.tidy(self._random_tangents(1))
        if isinstance(self.objective, Competitive):
            for _ in range(_POWER_STEPS):
                net = stage.net(tangent)[0]
                yield Iterate(tangent, self.objective.score(net, steepness), net, steepness)
                tangent = stage.tidy(self._power_step(tangent))
        yield from self.objective.descend(stage, tangent, steepness, 1.0)

    def _running_means(self) -> Iterator[Floats]:
        """Each class's mean as it forms, from its first letter, its first two, and so on."""
        for count in (1, 2, 5, 15):
            taken = np.minimum(count, self.sizes)[:, None].astype(np.float32)
            yield (self.means + self.residuals[:, :count].sum(axis=1) / taken)[:, None]

    def grow(self, least: int, most: int) -> Generator[Snapshot, None, list[Snapshot]]:
        """Section 5: the centroids, then up to `most` tangents, each frozen when it settles.

        Past `least`, stop once held-out accuracy has stopped rising. Returns the family: the
        settled neurons with 0, 1, 2, ... tangents.
        """
        start, steepness, first = self.means[:, None], self._first_steepness(), self.objective
        if isinstance(first, Competitive):
            # A centroid that competes freely leaves its letters, and no tangent can bring it back.
            first = replace(first, pull=1.0, steps=3)
        for running_means in self._running_means():
            net = self.everything.net(running_means)[0]
            at = Iterate(running_means, self.objective.score(net, steepness), net, steepness)
            yield self._snapshot("centroid", at)
        path: Iterator[Iterate] = (
            replace(at, loss=self.objective.score(at.net, at.steepness))
            for at in first.descend(self.everything, start, steepness, 0.2 * self.scale)
        )
        last, net = yield from self._watch("centroid", path)
        family = [last]
        # Snapshots share this array, so that a whole run takes little more memory than a model.
        tangents = np.zeros((len(start), most, start.shape[2]), start.dtype)
        for count in range(most):
            if count > least and count - best_size(family, least) >= PATIENCE:
                break
            before = replace(last, frozen=tangents[:, :count])
            stage = TangentStage(self.everything.X, last.centroids, before.frozen, net, self.blur)
            path = self._tangent_path(stage, last.steepness)
            last, net = yield from self._watch("tangent", path, before)
            tangents[:, count] = last.moving[:, 0]
            family.append(last)
        return family

    def joint_start(self, count: int) -> Floats:
        """Section 4's start: the class means, and random tangents."""
        tangents = self._random_tangents(count)
        start = self.everything.tidy(np.concatenate([self.means[:, None], tangents], axis=1))
        for _ in range(3 if isinstance(self.objective, Competitive) else 0):
            turned = self._power_step(start[:, 1:]).swapaxes(1, 2)
            start[:, 1:] = np.linalg.qr(turned).Q.swapaxes(1, 2)
        return start

    def descend_jointly(self, start: Floats) -> Generator[Snapshot, None, Snapshot]:
        """Section 4: everything moves at once, by descent on all the training letters."""
        path = self.objective.descend(self.everything, start, self._first_steepness(), 1.0)
        return (yield from self._watch("joint", path))[0]

    def polish(
        self, start: Floats, batches: Iterator[tuple[Floats, Ints]], steps: int, margin: float
    ) -> Generator[Snapshot, None, Snapshot]:
        """Competitive joint training by Adam, on batches of points and their classes.

        A letter's net under its own class counts 1 + `margin` times, which widens its lead.
        """
        # The held-out letters train the neurons now, so there is no accuracy to report.
        self.held_codes = self.held_codes[:0]
        del self.everything  # the batches take its place, in memory too
        return (yield from self._watch("joint", self._polish_path(start, batches, steps, margin)))[
            0
        ]

    def _tidy_for_drawing(self, parameters: Floats) -> Floats:
        """The same planes, centred on each neuron's letters and with the widest tangent first."""
        centroids, tangents = parameters[:, 0], parameters[:, 1:]
        along = self.residuals @ tangents.swapaxes(1, 2)
        turns = np.linalg.eigh(along.swapaxes(1, 2) @ along)[1][:, :, ::-1].swapaxes(1, 2)
        centred = nearest_points(self.means, centroids, tangents)
        return np.concatenate([centred[:, None], turns @ tangents], axis=1)

    def _fading(self, parameters: Floats) -> Floats:
        """A small move that wears away roughness, so that only what the letters renew stays.

        A centroid keeps the detail of its letters' mean, and fades faster in all else.
        """
        learnt = parameters.copy()
        learnt[:, 0] = 5 * (learnt[:, 0] - self.means)
        return _FADING * (self.blur(learnt) - learnt)

    def _polish_path(
        self, parameters: Floats, batches: Iterator[tuple[Floats, Ints]], steps: int, margin: float
    ) -> Iterator[Iterate]:
        assert isinstance(self.objective, Competitive)
        adam, losses = VectorAdam(parameters), []
        steepness = np.ones(len(parameters), np.float32)
        for step, (points, codes) in enumerate(islice(batches, steps)):
            net, pullback = JointStage(points, squared_lengths(points)).net(parameters)
            own = self.model_classes[:, None] == codes
            handicap = 1 + np.float32(margin) * own
            loss, slope = competitive_loss(
                net * handicap, own, _SHARPENING * self.objective.beta, self.objective.pull
            )
            gradient = without(pullback(slope * handicap), parameters[:, 1:])
            pace = min(1, 2 * (1 - step / steps))
            move = adam.step(self.blur(gradient), _STEP * pace)
            move[:, 0] *= self.scale
            if self.blur.sigma:
                move += pace * self._fading(parameters)
            parameters = JointStage.tidy(parameters + move)
            losses.append(loss)
            if step == steps - 1:
                parameters = self._tidy_for_drawing(parameters)
            if (steps - 1 - step) % -(-steps // POLISH_FRAMES) == 0:
                yield Iterate(parameters, float(np.mean(losses)), net[:, :0], steepness)
                losses = []


def best_size(family: list[Snapshot], least: int) -> int:
    """The fewest tangents, from `least` on, that reach the best held-out accuracy."""
    return least + int(np.argmax([member.accuracy for member in family[least:]]))
