"""SciPy's factorisations, each on one thread.

The wheels of NumPy and SciPy bring a pool of BLAS threads each. Called in turn, the idle pool spins
against the busy one, and small problems take several times longer than on one thread.
"""

from pathlib import Path

import numpy as np
import scipy.linalg
from scipy.linalg.lapack import spotrf, strtri
from threadpoolctl import ThreadpoolController

from tdcore.arrays import Floats

_pools = ThreadpoolController()
_scipys = [
    pool["filepath"]
    for pool in _pools.info()
    if {"scipy", "scipy.libs"} & set(Path(pool["filepath"]).parts[-3:-1])
]
_alone = _pools.select(filepath=_scipys).wrap(limits=1)

cholesky = _alone(scipy.linalg.cholesky)
eigh = _alone(scipy.linalg.eigh)
solve_triangular = _alone(scipy.linalg.solve_triangular)


@_alone
def inverse_roots(covariances: Floats) -> Floats:
    """For each float32 matrix (n, d, d), a lower triangular W with W'W its inverse."""
    # LAPACK reads a transposed matrix where it lies, and so needs no copy.
    factors = (spotrf(covariance.T)[0] for covariance in covariances)
    return np.array([strtri(factor, overwrite_c=True)[0].T for factor in factors])
