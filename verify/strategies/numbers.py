"""Round numbers and seeded arrays, from which the other strategies are built."""

import math
from functools import lru_cache

import numpy as np
from hypothesis import strategies as st

from hcb.maths.arrays import Floats
from verify.errors import UsageError
from verify.strategies.domain import SLACK, KnownDomain

integers = lru_cache(maxsize=256)(st.integers)  # Hypothesis's own cache takes longer than the draw.
COINS = st.booleans()
# Large arrays come from a drawn seed, which costs one choice whatever their size.
GENERATORS = st.integers(0, 2**32 - 1).map(np.random.default_rng)
# How many steps make up 1. Coarse ones give ties and corners, and shrink to what reads well.
GRAINS = st.sampled_from([1, 2, 10, 10, 100, 1000, 1000])
_MARKS = (1, 1.5, 2, 3, 5, 7)


def scales(low: float, high: float) -> st.SearchStrategy[float]:
    """Round numbers from `low` to `high`, both positive, spread evenly in logarithm. They shrink toward 1.

    >>> import verify
    >>> given = {"delta": scales(1e-6, 0.1)}
    >>> @verify.always("demo", given, budget=verify.Budget(instances=20))
    ... def claim(delta):
    ...     return verify.at_most(delta * (1 - delta), 0.25)
    >>> verify.audit(claim)[0].verdict
    'supported'
    """
    if not 0 < low <= high < math.inf:
        raise UsageError(f"scales needs 0 < low <= high < inf, not {low} and {high}")
    first, last = math.ceil(6 * math.log10(low) - 1e-9), math.floor(6 * math.log10(high) + 1e-9)
    steps = integers(min(first, last), last)

    def sample(draw: st.DrawFn) -> float:
        power, mark = divmod(draw(steps), 6)
        return min(max(float(f"{_MARKS[mark]}e{power}"), low), high)

    return KnownDomain(
        f"{low:g} to {high:g}, on a log scale", sample, lambda x: type(x) in (int, float) and low <= x <= high
    )


def normalised(weights: Floats) -> Floats:
    """Distributions in proportion to the weights, along the last axis. No weight at all is uniform."""
    weights = np.where(weights.any(axis=-1, keepdims=True), weights, 1.0)
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def into_ball(vectors: Floats) -> Floats:
    """The nearest points of the unit ball, along the last axis, and never outside it by rounding."""
    return np.asarray(vectors / np.maximum(1, np.linalg.norm(vectors, axis=-1, keepdims=True) * (1 + 1e-15)))


def in_positive_ball(*vectors: Floats) -> bool:
    return all((v >= 0).all() and (np.linalg.norm(v, axis=-1) <= 1 + SLACK).all() for v in vectors)
