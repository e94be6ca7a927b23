"""KL-UCB: the largest q with n kl(m, q) <= log t."""

import math
from typing import Any

import numpy as np

from verify.conformance.bandit.index import Arms, Formula, index_algorithm
from verify.conformance.decisions import Array


def index(a: Arms, spec: Any) -> Array:
    return largest(a.m, math.log(a.t) / a.n)


def largest(m: Array, level: Array) -> Array:
    """In y = -log(1 - q), kl(m, q) is convex and nearly straight. So Newton's method descends from above."""
    m = np.minimum(np.maximum(m, 1e-12), 1 - 1e-12)
    target = level - m * np.log(m) - (1 - m) * np.log1p(-m)  # For -m log q + (1 - m) y.
    pinsker = np.minimum(m + np.sqrt(level / 2) + 1e-9, 1)
    with np.errstate(divide="ignore"):
        y = np.minimum(target / (1 - m), -np.log1p(-pinsker))
    q, least = -np.expm1(-y), -np.log1p(-m)
    for _ in range(40):
        step = np.maximum((1 - m) * y - m * np.log(q) - target, 0) / np.maximum(1 - m / q, 1e-13)
        y = np.maximum(y - step, least)
        before, q = q, -np.expm1(-y)
        if (before - q).max() < 1e-9:
            break
    return q


OTHERS: dict[str, Formula] = {
    "log t has a term 3 log log t": lambda a, spec: largest(
        a.m, (math.log(a.t) + 3 * math.log(max(math.log(a.t), 1))) / a.n
    ),
    "log t is log(1 + t log(t)^2)": lambda a, spec: largest(a.m, math.log1p(a.t * math.log(a.t) ** 2) / a.n),
    "log10 is used for the natural log": lambda a, spec: largest(a.m, math.log10(a.t) / a.n),
    "kl is in bits": lambda a, spec: largest(a.m, math.log(2) * math.log(a.t) / a.n),
    "log t is doubled": lambda a, spec: largest(a.m, 2 * math.log(a.t) / a.n),
    "the horizon is used in the logarithm": lambda a, spec: index(a._replace(t=spec.rounds), spec),
    "kl is the Gaussian one, 2 (q - m)^2": lambda a, spec: a.m + np.sqrt(math.log(a.t) / (2 * a.n)),
}
ALGORITHM = index_algorithm(index, OTHERS, clocked=True, rewards="unit", fit=None)
