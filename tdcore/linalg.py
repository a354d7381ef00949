"""SciPy's factorisations, each on one thread.

The wheels of NumPy and SciPy bring a pool of BLAS threads each. Called in turn, the idle pool spins
against the busy one, and small problems take several times longer than on one thread.
"""

from pathlib import Path

import scipy.linalg
from threadpoolctl import ThreadpoolController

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
spotrf = _alone(scipy.linalg.lapack.spotrf)
strtri = _alone(scipy.linalg.lapack.strtri)
