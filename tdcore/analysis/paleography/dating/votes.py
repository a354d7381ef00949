"""A date by vote: periods or documents each stand for a year, and the best supported win."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from tdcore.arrays import Floats

_PATH, _PATH_WEIGHTS = np.polynomial.legendre.leggauss(64)


@dataclass(frozen=True, eq=False)
class Vote:
    """Candidates' `years`, and the degrees of `sharpness` with which the best of them may win."""

    years: Floats
    sharpness: Floats

    def shares(self, support: Floats) -> Floats:
        """Each candidate's share (..., sharpness, candidates), given `support` for each."""
        return softmax(support[..., None, :] * self.sharpness[:, None], axis=-1)

    def read(self, support: Floats) -> tuple[Floats, Floats]:
        """The mean and the variance of the years voted for, each (trials, readings)."""
        shares = self.shares(support).reshape(len(support), -1, len(self.years))
        years = shares @ self.years
        return years, (shares * (self.years - years[..., None]) ** 2).sum(axis=-1)

    def slopes(self, support: Floats) -> Floats:
        """Years for each unit of a candidate's support, (..., sharpness, candidates).

        The gradient is averaged along the straight path from no evidence to `support`, so that
        slope times support is exactly the distance travelled (Aumann and Shapley, 1974).
        """
        root = (_PATH + 1) / 2  # nodes crowd towards zero, where the vote changes fastest
        shares = self.shares(np.multiply.outer(root**2, support))
        pulls = self.years - (shares @ self.years)[..., None]
        return np.tensordot(_PATH_WEIGHTS * root, self.sharpness[:, None] * shares * pulls, axes=1)
