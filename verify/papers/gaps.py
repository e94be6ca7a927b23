"""The worst regret over a grid of gaps, without the runs that cannot be the worst."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def worst_over(gaps: Iterable[float], horizons: ArrayLike, regret: Callable[[float], ArrayLike]) -> Floats:
    """At each horizon, for instances on which no round loses more than the gap."""
    worst = np.zeros(np.shape(horizons))
    for gap in sorted(gaps, reverse=True):
        if np.any(np.multiply(gap, horizons) > worst):
            worst = np.maximum(worst, regret(gap))
    return worst
