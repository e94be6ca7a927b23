"""Stand-ins for products of matrices and for np.linalg, on arrays of floats."""

from functools import cache
from typing import Any

import numpy as np

from hcb.jit.classes.guards import Doubt, native
from hcb.jit.classes.loops import LAPACK, loop

_SLOGDET = type(np.linalg.slogdet(np.eye(1)))
_inv, _cholesky = loop(LAPACK.inv, "nn->nn", "n"), loop(LAPACK.cholesky_lo, "nn->nn", "n")
_solve_vector, _solve_matrix = loop(LAPACK.solve1, "nn,n->n", "n"), loop(LAPACK.solve, "nn,nm->nm", "nm")
_det, _slogdet = loop(LAPACK.det, "nn->", "n"), loop(LAPACK.slogdet, "nn->,", "n")
_svd = loop(LAPACK.svd_f, "nn->nn,n,nn", "nnn")
_inner, _times_matrix = loop(np.matmul, "Nk,kM->NM", "nkm"), loop(np.matmul, "Nk,km->Nm", "nkm")


@cache
def product(left: int, right: int) -> Any:
    """`@`, for arrays with so many axes."""
    rows, columns = "N" if left == 1 else "n", "M" if right == 1 else "m"
    return loop(np.matmul, f"{rows}k,k{columns}->{rows}{columns}", "nkm")


@native
def _solved(result: Any) -> Any:
    """Where LAPACK fails, NumPy's loop fills the result with NaN."""
    for value in result.flat:
        if np.isnan(value):
            raise Doubt("a matrix that is singular, or not positive definite")
    return result


@native
def inv(matrix: Any) -> Any:
    return _solved(_inv((matrix,)))


@native
def cholesky(matrix: Any) -> Any:
    return _solved(_cholesky((matrix,)))


@native
def solve_vector(matrix: Any, vector: Any) -> Any:
    return _solved(_solve_vector((matrix, vector)))


@native
def solve_matrix(matrix: Any, columns: Any) -> Any:
    return _solved(_solve_matrix((matrix, columns)))


@native
def det(matrix: Any) -> Any:
    return _det((matrix,))


@native
def slogdet(matrix: Any) -> Any:
    sign, logarithm = _slogdet((matrix,))
    return _SLOGDET(sign, logarithm)


@native
def norm(vector: Any) -> Any:
    packed = np.ascontiguousarray(vector)
    return np.sqrt(_inner((packed, packed)))


@native
def outer(a: Any, b: Any) -> Any:
    out = np.empty((len(a), len(b)))
    for i in range(len(a)):
        for j in range(len(b)):
            out[i, j] = a[i] * b[j]
    return out


@native
def normal_by_svd(rng: Any, mean: Any, covariance: Any) -> Any:
    """`rng.multivariate_normal`, by its default method."""
    axes, variances, _ = _svd((covariance,))
    return _spread(rng, mean, axes * np.sqrt(_solved(variances)))


@native
def normal_by_cholesky(rng: Any, mean: Any, covariance: Any) -> Any:
    return _spread(rng, mean, cholesky(covariance))


@native
def _spread(rng: Any, mean: Any, factor: Any) -> Any:
    return mean + _times_matrix((rng.standard_normal(len(mean)), factor.T))
