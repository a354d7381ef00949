"""The two things that TD-neurons can be trained for, each with its way of descending.

`own` (m, n) says whether a neuron belongs to an input's class.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from tdcore.arrays import Bools, Floats
from tdcore.models.td_neuron.stages import Stage
from tdcore.models.training.optimisers import lbfgs


@dataclass(frozen=True)
class Iterate:
    """One point of a descent: tidy parameters, and the loss and `net` that they give."""

    parameters: Floats
    loss: float
    net: Floats
    steepness: Floats


def _softmax(scores: Floats) -> tuple[Floats, Floats]:
    """The softmax down each column, and the log of its denominator."""
    top = scores.max(axis=0)
    # Clipped, because subnormal numbers make the products that follow many times slower.
    shares = np.exp(np.maximum(scores - top, -30))
    total = shares.sum(axis=0)
    shares /= total
    return shares, top + np.log(total)


def competitive_loss(net: Floats, own: Bools, beta: float, pull: float) -> tuple[float, Floats]:
    """The mean cross-entropy of softmax(-beta log net), and its slope.

    `pull` of the true class's own beta log net is added, so that models stay like their letters.
    """
    scores = np.log(net) * -beta
    shares, log_total = _softmax(scores)
    count = net.shape[1]
    own_shares: Floats | Bools
    if np.count_nonzero(own) == count:
        own_shares, log_own = own, (scores * own).sum(axis=0)
    else:
        own_shares, log_own = _softmax(np.where(own, scores, -np.inf))
    loss = float(np.mean(log_total - (1 + pull) * log_own, dtype=np.float64))
    slope = own_shares * net.dtype.type(1 + pull) - shares
    slope *= beta / count
    slope /= net
    return loss, slope


def paper_loss(
    net: Floats, steepness: Floats, targets: Bools, counted: Bools
) -> tuple[Floats, Floats, Floats]:
    """Equations 2 and 3 for each neuron (m,), the slope, and equation 6's derivative (m,)."""
    output = 1 / (1 + steepness[:, None] * net)
    error = (targets - output) * counted
    shared = error * output * output
    return (
        0.5 * (error * error).sum(axis=1),
        steepness[:, None] * shared,
        (shared * net).sum(axis=1),
    )


@dataclass(frozen=True)
class Competitive:
    """The neurons compete for each input. A few L-BFGS steps settle a stage."""

    own: Bools
    beta: float
    pull: float
    steps: int = 7

    def first_steepness(self, net: Floats) -> Floats:
        """All neurons share one scale."""
        return np.ones(len(net), net.dtype)

    def score(self, net: Floats, steepness: Floats) -> float:
        """The loss on the training inputs."""
        return competitive_loss(net[:, : self.own.shape[1]], self.own, self.beta, self.pull)[0]

    def descend(
        self, stage: Stage, start: Floats, steepness: Floats, scale: float
    ) -> Iterator[Iterate]:
        """Descend from `start`, whose vectors matter on the scale of `scale`."""

        def evaluate(parameters: Floats) -> tuple[float, Floats, Floats]:
            net, pullback = stage.net(parameters)
            training = net[:, : self.own.shape[1]]
            loss, slope = competitive_loss(training, self.own, self.beta, self.pull)
            return loss, pullback(slope), net

        path = lbfgs(evaluate, start, 0.2 * scale * len(start) ** 0.5)
        for parameters, loss, net in islice(path, self.steps + 1):
            yield Iterate(stage.tidy(parameters), loss, net, steepness)


@dataclass(frozen=True)
class Paper:
    """Each neuron learns its class against the rest, by gradient descent (Sona et al., section 4).

    The paper gives no learning rates. Here each neuron has its own, which grows while its error
    falls and is halved, with the step undone, when it does not.
    """

    targets: Bools
    counted: Bools
    """False where an input is of a neuron's class but belongs to another of its neurons."""
    epochs: int = 150

    def first_steepness(self, net: Floats) -> Floats:
        """The alpha that gives an average input of the neuron's class the output one half."""
        training = net[:, : self.targets.shape[1]]
        own_net = (training * self.targets).sum(axis=1) / self.targets.sum(axis=1)
        return (1 / np.maximum(own_net, 0.01 * training.mean())).astype(net.dtype)

    def score(self, net: Floats, steepness: Floats) -> float:
        """The loss on the training inputs: all the neurons' errors, for each input."""
        count = self.targets.shape[1]
        errors = paper_loss(net[:, :count], steepness, self.targets, self.counted)[0]
        return float(errors.sum()) / count

    def _evaluate(
        self, stage: Stage, parameters: Floats, steepness: Floats
    ) -> tuple[Floats, Floats, Floats, Floats]:
        net, pullback = stage.net(parameters)
        training = net[:, : self.targets.shape[1]]
        errors, slope, d_steepness = paper_loss(training, steepness, self.targets, self.counted)
        return errors, pullback(slope), d_steepness, net

    def descend(
        self, stage: Stage, start: Floats, steepness: Floats, scale: float
    ) -> Iterator[Iterate]:
        """Descend until no neuron's parameters change to speak of. Yields every fifth epoch."""
        parameters, count = stage.tidy(start), self.targets.shape[1]
        errors, gradient, d_steepness, net = self._evaluate(stage, parameters, steepness)
        rates = 0.05 * scale / (np.linalg.norm(gradient, axis=(1, 2)) + 1e-12)
        alpha_rates = 1 / self.targets.sum(axis=1).astype(net.dtype)
        for epoch in range(self.epochs):
            if epoch % 5 == 0:
                yield Iterate(parameters, float(errors.sum()) / count, net, steepness)
            moved = stage.tidy(parameters - rates[:, None, None] * gradient)
            alpha = steepness * np.clip(1 - alpha_rates * steepness * d_steepness, 0.5, 2)
            trial = self._evaluate(stage, moved, alpha)
            better = trial[0] <= errors
            change = np.linalg.norm(moved - parameters, axis=(1, 2)).max()
            parameters, steepness, errors, gradient, d_steepness, net = (
                np.where(better.reshape(-1, *[1] * (old.ndim - 1)), new, old)
                for new, old in zip(
                    (moved, alpha, *trial),
                    (parameters, steepness, errors, gradient, d_steepness, net),
                    strict=True,
                )
            )
            rates = np.minimum(rates * np.where(better, 1.2, 0.5), 1e6).astype(net.dtype)
            if change < 2e-3 * scale:
                break
        yield Iterate(parameters, float(errors.sum()) / count, net, steepness)


Objective = Competitive | Paper
