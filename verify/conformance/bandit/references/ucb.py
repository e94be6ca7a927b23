"""UCB: m + sqrt(log(1 / delta) / n)."""

import math
from typing import Any

import numpy as np

from verify.conformance.bandit.index import Arms, Formula, index_algorithm
from verify.conformance.decisions import Array


def index(a: Arms, spec: Any) -> Array:
    return a.m + np.sqrt(-math.log(spec.delta) / a.n)


OTHERS: dict[str, Formula] = {
    "the horizon is used in the logarithm": lambda a, spec: a.m + np.sqrt(math.log(spec.rounds) / a.n),
    "it is ucb1, with 2 log t in the bonus": lambda a, spec: a.m + np.sqrt(2 * math.log(a.t) / a.n),
}
ALGORITHM = index_algorithm(index, OTHERS)
