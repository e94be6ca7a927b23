"""MOSS: m + sqrt(max(0, log(T / (K n))) / n)."""

from typing import Any

import numpy as np

from verify.conformance.bandit.index import Arms, Formula, index_algorithm
from verify.conformance.decisions import Array


def index(a: Arms, spec: Any) -> Array:
    return a.m + bonus(a.n, spec.rounds / spec.arms)


def bonus(n: Array, share: float) -> Array:
    return np.sqrt(np.maximum(np.log(share / n), 0) / n)


OTHERS: dict[str, Formula] = {
    "the round t is used for the horizon": lambda a, spec: a.m + bonus(a.n, a.t / spec.arms),
    "the logarithm lacks its K": lambda a, spec: a.m + bonus(a.n, spec.rounds),
}
ALGORITHM = index_algorithm(index, OTHERS)
