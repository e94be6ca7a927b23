"""An anytime-valid test that values in [0, 1] have a mean above a bound m.

A gambler's wealth is multiplied by 1 + c (x / m - 1) for each value x, with a stake c in (0, 1]. If the
mean is at most m, that is a non-negative supermartingale, and so is its average over several stakes.
By Ville's inequality it then ever reaches 1 / alpha with probability alpha at most.
"""

import math

import numpy as np
from scipy.special import rel_entr

from hcb.arrays import Floats

NAME = "mixture betting test"
_STAKES = np.array([1, 0.9, 0.75, *(2.0 ** -np.arange(1, 10)), 2.0**-11, 2.0**-14, 2.0**-18])


def log_gains(values: Floats, bound: float) -> Floats:
    """The log of what each value multiplies each stake's wealth by: (values, stakes)."""
    with np.errstate(divide="ignore", over="ignore"):
        ratios = np.minimum(values / max(bound, 1e-300), 1e300)
        return np.asarray(np.log1p(_STAKES * (ratios[:, None] - 1)))


def log_wealth(totals: Floats) -> Floats:
    """The log of the average wealth, from each stake's summed log gains along the last axis."""
    return np.asarray(np.logaddexp.reduce(totals, axis=-1) - math.log(len(_STAKES)))


def detectable(bound: float, samples: int, alpha: float) -> float | None:
    """About the smallest mean that `samples` values would show to be above `bound`, or None if none.

    It is for values that are 0 or 1, the hardest case. The best stake then gains their KL divergence.
    """
    needed = math.log(len(_STAKES) / alpha) / samples

    def suffices(mean: float) -> bool:
        return bool(rel_entr(mean, bound) + rel_entr(1 - mean, 1 - bound) >= needed)

    if bound <= 0:
        return 1 / samples
    if bound >= 1 or not suffices(1.0):
        return None
    low, high = bound, 1.0
    for _ in range(50):
        low, high = (low, (low + high) / 2) if suffices((low + high) / 2) else ((low + high) / 2, high)
    return high
