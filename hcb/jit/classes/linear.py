"""Stand-ins for products of matrices and for np.linalg, on arrays of floats.

Most are NumPy's own loops. But for the matrix that a linear learner inverts in every round, LAPACK spends
longer setting up than computing, so the `quick` ones invert that themselves.
"""

from functools import cache
from typing import Any

import numpy as np

from hcb.jit.classes.guards import Doubt, native
from hcb.jit.classes.loops import LAPACK, on_axes

_SLOGDET = type(np.linalg.slogdet(np.eye(1)))
_inv, _cholesky = on_axes(LAPACK.inv, "nn->nn", "n"), on_axes(LAPACK.cholesky_lo, "nn->nn", "n")
_solve_vector, _solve_matrix = (
    on_axes(LAPACK.solve1, "nn,n->n", "n"),
    on_axes(LAPACK.solve, "nn,nm->nm", "nm"),
)
_det, _slogdet = on_axes(LAPACK.det, "nn->", "n"), on_axes(LAPACK.slogdet, "nn->,", "n")
_svd = on_axes(LAPACK.svd_f, "nn->nn,n,nn", "nnn")
_ONE = np.uint64(1)  # Unsigned indices spare compiled code a test for wrapping.

_LARGEST_QUICK = 20  # Rows. Beyond, LAPACK is as fast.
_LEAST_PIVOT = 1e-4  # As a share of its entry of the diagonal. A smaller one would cost over four digits.


@cache
def product(left: int, right: int) -> Any:
    """`@`, for arrays with so many axes."""
    rows, columns = "N" if left == 1 else "n", "M" if right == 1 else "m"
    return on_axes(np.matmul, f"{rows}k,k{columns}->{rows}{columns}", "nkm")


_inner, _times_matrix, _matrix_product = product(1, 1), product(1, 2), product(2, 2)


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
def quick_inv(matrix: Any) -> Any:
    inverse, found = _swept(matrix)
    return inverse if found else inv(matrix)


@native
def quick_solve_vector(matrix: Any, vector: Any) -> Any:
    inverse, found = _swept(matrix)
    return _times_matrix((vector, inverse)) if found else solve_vector(matrix, vector)


@native
def quick_solve_matrix(matrix: Any, columns: Any) -> Any:
    inverse, found = _swept(matrix)
    return _matrix_product((inverse, columns)) if found else solve_matrix(matrix, columns)


@native
def _swept(matrix: Any) -> tuple[Any, bool]:
    """The inverse, by Goodnight's sweep of the lower triangle, and whether it was found.

    It is not for a matrix that is large, far from a well-conditioned positive definite one, or structured.
    """
    size, a = np.uint64(len(matrix)), np.empty(matrix.shape)
    if matrix.shape[1] != size or size > _LARGEST_QUICK or not _is_symmetric_and_generic(matrix):
        return a, False
    column = np.empty(size)
    for i in range(size):
        for j in range(size):
            a[i, j] = matrix[i, j]
    for k in range(size):
        if not _LEAST_PIVOT * abs(matrix[k, k]) < a[k, k] < np.inf:
            return a, False
        share = 1 / a[k, k]
        for i in range(size):
            column[i] = a[max(i, k), min(i, k)]
        for i in range(size):
            factor = column[i] * share
            for j in range(i + _ONE):
                a[i, j] -= factor * column[j]
        for i in range(size):
            a[max(i, k), min(i, k)] = column[i] * share
        a[k, k] = -share
    for i in range(size):
        for j in range(i + _ONE):
            a[i, j] = a[j, i] = -a[i, j]
    return a, True


@native
def _is_symmetric_and_generic(matrix: Any) -> bool:
    """Zeros, or a repeat on the diagonal, come from symmetric arms. The last digit breaks their ties."""
    fine = True
    for i in range(len(matrix)):
        for j in range(i):
            fine &= (matrix[i, j] == matrix[j, i]) & (matrix[i, j] != 0) & (matrix[i, i] != matrix[j, j])
    return fine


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
