"""Distributions, stochastic and positive definite matrices, and vectors in a ball, as NumPy arrays."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from hypothesis import strategies as st

from hcb.maths.arrays import Floats
from verify.errors import UsageError
from verify.strategies.domain import SLACK, KnownDomain, require_sizes
from verify.strategies.numbers import COINS, GENERATORS, GRAINS, integers, into_ball, normalised

Size = int | st.SearchStrategy[int]
_EVENNESS = st.sampled_from([1, 0.2, 5, 100])


def simplex(size: Size, *, min_probability: float = 0.0) -> st.SearchStrategy[Floats]:
    """Distributions on `size` outcomes, each of which has at least `min_probability`.

    `size` is a number, or a strategy that draws one. Vertices and faces of the simplex are among them.

    >>> import verify
    >>> given = {"p": simplex(5)}
    >>> @verify.always("demo", given, budget=verify.Budget(instances=20))
    ... def claim(p):
    ...     return verify.at_least(p @ p, 1 / 5)
    >>> verify.audit(claim)[0].verdict
    'supported'
    """
    return with_size(size, lambda n: _distributions((n,), min_probability))


def stochastic_matrices(
    rows: Size, columns: int | None = None, *, min_probability: float = 0.0
) -> st.SearchStrategy[Floats]:
    """Matrices whose `rows` rows are distributions on `columns` outcomes, by default as many as the rows.

    `rows` is a number, or a strategy that draws one. Every entry is at least `min_probability`.

    >>> import verify
    >>> given = {"p": stochastic_matrices(3)}
    >>> @verify.always("demo", given, budget=verify.Budget(instances=20))
    ... def claim(p):
    ...     return verify.equal((p @ p).sum(axis=1), 1)
    >>> verify.audit(claim)[0].verdict
    'supported'
    """
    if columns is not None:
        require_sizes(1, columns=columns)
    return with_size(rows, lambda n: _distributions((n, columns or n), min_probability))


def positive_definite_matrices(
    dim: Size, *, min_eigenvalue: float = 0.01, max_eigenvalue: float = 100.0
) -> st.SearchStrategy[Floats]:
    """Symmetric `dim` by `dim` matrices, with eigenvalues from `min_eigenvalue` to `max_eigenvalue`.

    `dim` is a number, or a strategy that draws one. Some are diagonal, and some repeat an eigenvalue.

    >>> import verify
    >>> given = {"v": positive_definite_matrices(2)}
    >>> @verify.always("demo", given, budget=verify.Budget(instances=20))
    ... def claim(v):
    ...     return verify.at_most(v[0, 1] ** 2, v[0, 0] * v[1, 1])
    >>> verify.audit(claim)[0].verdict
    'supported'
    """
    low, high = min_eigenvalue, max_eigenvalue
    if not 0 < low <= high <= 1e12 * low < math.inf:  # Past that, rounding alone could make one indefinite.
        raise UsageError("the eigenvalues need 0 < min_eigenvalue <= max_eigenvalue <= 1e12 min_eigenvalue")

    def join(_: object, heights: Floats, axes: Floats) -> Floats:
        """Heights from -1 to 1 span the eigenvalues in logarithm."""
        basis, values = np.linalg.qr(axes)[0], low * (high / low) ** ((heights + 1) / 2)
        matrix = (basis * values) @ basis.T
        return np.asarray((matrix + matrix.T) / 2)

    def split(matrix: Floats) -> list[Floats]:
        values, basis = np.linalg.eigh(matrix)
        return [2 * np.log(values / low) / (math.log(high / low) or 1) - 1, basis]

    def domain(n: int) -> KnownDomain[Floats]:
        def sample(draw: st.DrawFn) -> Floats:
            rng, steps = draw(GENERATORS), 2 * draw(GRAINS)
            heights = 2 * rng.integers(0, steps + 1, n) / steps - 1
            return join(None, heights, rng.normal(size=(n, n)) if draw(integers(0, 3)) else np.eye(n))

        def contains(matrix: Any) -> bool:
            if not (is_array(matrix, n, n) and (matrix == matrix.T).all()):
                return False
            values, rounding = np.linalg.eigvalsh(matrix), 1e-14 * n * high
            return bool(low - rounding <= values[0] and values[-1] <= high + rounding)

        text = f"symmetric {n} by {n} matrices with eigenvalues from {low:g} to {high:g}"
        return KnownDomain(text, sample, contains, split, join, low=-1.0)

    return with_size(dim, domain)


def vectors_in_ball(dim: Size, *, radius: float = 1.0, count: int | None = None) -> st.SearchStrategy[Floats]:
    """Vectors in `dim` dimensions, with Euclidean norm at most `radius`. With `count`, that many rows.

    `dim` is a number, or a strategy that draws one. Zero, the axes and the sphere are among them.

    >>> import verify
    >>> given = {"x": vectors_in_ball(3, radius=2, count=5)}
    >>> @verify.always("demo", given, budget=verify.Budget(instances=20))
    ... def claim(x):
    ...     return verify.at_most(x @ x.T, 4)
    >>> verify.audit(claim)[0].verdict
    'supported'
    """
    if not 0 < radius < math.inf:
        raise UsageError(f"radius must be positive and finite, not {radius}")
    if count is not None:
        require_sizes(1, count=count)

    def join(_: object, directions: Floats, lengths: Floats) -> Floats:
        norms = np.linalg.norm(directions, axis=-1, keepdims=True)
        return radius * into_ball(lengths * directions / np.maximum(norms, 1e-100))

    def split(vectors: Floats) -> list[Floats]:
        largest = np.maximum(abs(vectors).max(axis=-1, keepdims=True), 1e-100)
        return [vectors / largest, np.linalg.norm(vectors, axis=-1, keepdims=True) / radius]

    def domain(n: int) -> KnownDomain[Floats]:
        shape = (n,) if count is None else (count, n)

        def sample(draw: st.DrawFn) -> Floats:
            rng, grain = draw(GENERATORS), draw(GRAINS)
            lengths = rng.integers(0, grain + 1, (*shape[:-1], 1)) / grain
            directions = np.round(rng.normal(size=shape) * grain * 0.7)
            return join(None, directions, np.ones_like(lengths) if draw(COINS) else lengths)

        def contains(x: Any) -> bool:
            return is_array(x, *shape) and bool((np.linalg.norm(x, axis=-1) <= radius * (1 + SLACK)).all())

        text = f"{f'{count} ' if count else ''}vectors in {n} dimensions with norm at most {radius:g}"
        return KnownDomain(text, sample, contains, split, join, low=-1.0)

    return with_size(dim, domain)


def with_size(size: Size, domain: Callable[[int], KnownDomain[Floats]]) -> st.SearchStrategy[Floats]:
    if not isinstance(size, st.SearchStrategy):
        require_sizes(1, size=size)
        return domain(size)
    return size.flatmap(cache(lambda drawn: with_size(drawn, domain)))


def is_array(value: Any, *shape: int) -> bool:
    return isinstance(value, np.ndarray) and value.shape == shape and value.dtype == float


def _distributions(shape: tuple[int, ...], least: float) -> KnownDomain[Floats]:
    free = 1 - shape[-1] * least
    if least < 0 or not free >= 0:
        raise UsageError(f"min_probability must lie from 0 to 1 / {shape[-1]}, not {least}")

    def sample(draw: st.DrawFn) -> Floats:
        rng, grain = draw(GENERATORS), draw(GRAINS)
        rows = rng.dirichlet(np.full(shape[-1], draw(_EVENNESS)), shape[:-1])
        return least + free * (rows if draw(COINS) else rng.multinomial(grain, rows) / grain)

    def contains(rows: Any) -> bool:
        return is_array(rows, *shape) and rows.min() >= least and abs(rows.sum(axis=-1) - 1).max() <= SLACK

    def split(rows: Floats) -> list[Floats]:
        weights = normalised(rows - least)
        return [weights / weights.max(axis=-1, keepdims=True)]

    rows = f"{shape[0]} rows of " if len(shape) > 1 else ""
    text = f"{rows}distributions on {shape[-1]} outcomes" + (f", each at least {least:g}" if least else "")
    return KnownDomain(text, sample, contains, split, lambda _, weights: least + free * normalised(weights))
