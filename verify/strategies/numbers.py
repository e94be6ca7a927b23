"""Round numbers and seeded arrays, from which the problem strategies are built."""

import math

import numpy as np
from hypothesis import strategies as st


def scales(low: float, high: float) -> st.SearchStrategy[float]:
    """Positive numbers with two significant digits, spread evenly in logarithm. They shrink toward 1."""
    steps = st.integers(math.ceil(6 * math.log10(low) - 1e-9), math.floor(6 * math.log10(high) + 1e-9))
    marks = (1, 1.5, 2, 3, 5, 7)
    return steps.map(lambda step: min(max(float(f"{marks[step % 6]}e{step // 6}"), low), high))


def generators() -> st.SearchStrategy[np.random.Generator]:
    """Large arrays come from a drawn seed: Hypothesis cannot draw them by element."""
    return st.integers(0, 2**32 - 1).map(np.random.default_rng)


def grains() -> st.SearchStrategy[int]:
    """How many steps make up 1. Coarse ones give ties and corners, and shrink to what reads well."""
    return st.sampled_from([1, 2, 10, 10, 100, 1000, 1000])
