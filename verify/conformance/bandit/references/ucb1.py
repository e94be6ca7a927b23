"""UCB1: m + c sqrt(log t / n)."""

import math
from typing import Any

import numpy as np

from verify.conformance.algorithm import Fit
from verify.conformance.bandit.index import Arms, Formula, index_algorithm
from verify.conformance.bandit.references import ucb
from verify.conformance.decisions import Array


def index(a: Arms, spec: Any) -> Array:
    return a.m + spec.c * np.sqrt(math.log(a.t) / a.n)


OTHERS: dict[str, Formula] = {
    "the horizon is used in the logarithm": lambda a, spec: index(a._replace(t=spec.rounds), spec),
    "it is ucb, with log(1 / delta) in the bonus": ucb.index,
    "c is inside the square root": lambda a, spec: a.m + np.sqrt(spec.c * math.log(a.t) / a.n),
}
# c is passed only if it is set. Many learners that are right have a c of their own, under the root.
ALGORITHM = index_algorithm(
    index, OTHERS, clocked=True, parameters={"c": math.sqrt(2)}, limits={"c": (0, 1e6)}, fit=Fit("c")
)
