"""Stacks of matrices in floating point. The last two axes are the rows and columns of each."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from hcb.maths.arrays import Floats


def transpose(a: Floats) -> Floats:
    return np.swapaxes(a, -1, -2)


def determinant(a: Floats) -> Floats:
    return np.asarray(np.linalg.det(a))


def inverse(a: Floats) -> Floats:
    """NaN for a singular one."""
    is_regular = np.isfinite(np.linalg.slogdet(a).logabsdet)[..., None, None]
    return np.where(is_regular, np.linalg.inv(np.where(is_regular, a, np.eye(a.shape[-1]))), np.nan)


def power(a: Floats, exponent: Floats) -> Floats:
    """By squaring, each matrix to its own exponent."""
    exponent = exponent[..., None, None]
    is_fine = (exponent % 1 == 0) & (abs(exponent) < 2**16)
    factor = np.where(exponent < 0, inverse(a), a) if (exponent < 0).any() else a
    product, left = np.eye(a.shape[-1]) + 0 * factor, np.where(is_fine, abs(exponent), 0)
    while left.any():
        product = np.where(left % 2 == 1, product @ factor, product)
        factor, left = factor @ factor, left // 2
    return np.where(is_fine, product, np.nan)


def entry(a: Floats, row: Floats, column: Floats) -> Floats:
    rows, columns = a.shape[-2:]
    is_inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
    place = np.where(is_inside, np.round(row) * columns + np.round(column), 0).astype(np.intp)
    shape = np.broadcast_shapes(a.shape[:-2], place.shape)
    flat = np.broadcast_to(a.reshape(*a.shape[:-2], -1), (*shape, rows * columns))
    values = np.take_along_axis(flat, np.broadcast_to(place, shape)[..., None], axis=-1)[..., 0]
    return np.where(is_inside, values, np.nan)


def largest(a: Floats) -> Floats:
    """The size of its largest entry."""
    return np.asarray(abs(a).max(axis=(-2, -1)))


def least_eigenvalue(a: Floats) -> Floats:
    """Of its symmetric part."""
    return np.asarray(np.linalg.eigvalsh(_symmetric_part(a))[..., 0] + 0 * largest(a))


def absolute(a: Floats) -> Floats:
    """Its symmetric part, with each eigenvalue made positive."""
    values, vectors = np.linalg.eigh(_symmetric_part(a))
    return _symmetric_part((vectors * abs(values)[..., None, :]) @ transpose(vectors))


def _symmetric_part(a: Floats) -> Floats:
    return np.where(np.isfinite(largest(a))[..., None, None], a / 2 + transpose(a) / 2, 0)


def _length(size: Floats) -> int:
    return int(size.flat[0])


# Each takes the values of the parts of its term.
OPERATIONS: dict[str, Callable[..., Floats]] = {
    "zeros": lambda rows, columns: np.zeros((1, 1, _length(rows), _length(columns))),
    "ones": lambda size: np.ones((1, 1, _length(size), 1)),
    "identity": lambda size: np.eye(_length(size))[None, None],
    "unit": lambda size, index: 1.0 * (np.arange(_length(size))[:, None] == index[..., None, None]),
    "plus": lambda *parts: reduce(np.add, parts),
    "@": lambda *parts: reduce(np.matmul, parts),
    "scaled": lambda factor, a: factor[..., None, None] * a,
    "transpose": transpose,
    "inverse": inverse,
    "matrix_power": power,
    "entry": entry,
    "trace": lambda a: np.trace(a, axis1=-2, axis2=-1),
    "det": determinant,
}
