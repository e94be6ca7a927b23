"""Fisher's randomisation test of paired differences."""

import math

import numpy as np
from numpy.typing import NDArray

RESOLUTION = 50_000  # The sizes of the differences are scaled to whole numbers with about this sum.
MAX_COUNTED = 5_000  # Past this many pairs, counting takes seconds, and a bound takes its place.


def chance_of_rise(differences: NDArray[np.float64]) -> float:
    """The chance of a sum at least as large as that of `differences`, if each sign were a fair coin's.

    The rounded sizes do not depend on the signs, so the rounding leaves the test exact.
    """
    differences = differences[differences != 0]
    if len(differences) == 0:
        return 1.0
    shares = differences / abs(differences).max()
    if len(differences) > MAX_COUNTED:  # Hoeffding's inequality, which errs only upwards.
        return math.exp(-(max(shares.sum(), 0) ** 2) / (2 * (shares**2).sum()))
    sizes = np.maximum(1, np.rint(abs(shares) * (RESOLUTION / abs(shares).sum()))).astype(int)
    # The sum is as large exactly when the sizes with a minus sign total no more than those that have one.
    chances = np.zeros(sizes[differences < 0].sum() + 1)
    chances[0] = 1
    for size in sizes:
        chances[size:] += chances[:-size].copy()
        chances /= 2
    return min(1.0, float(chances.sum()))


def fewest_pairs(level: float) -> int:
    """How many pairs must differ before `chance_of_rise` can be as low as `level`."""
    return math.ceil(-math.log2(level))
