"""EVI: the best transitions within an L1 ball of radius eps = sqrt(2 S L / N)."""

from functools import partial

import numpy as np

from verify.conformance.algorithm import find
from verify.conformance.decisions import Array
from verify.conformance.episodic.planning import Data, Onward, planning_algorithm
from verify.conformance.formula import Formula
from verify.conformance.variants import SCALES

RADIUS = Formula("the radius", "sqrt(2 * S * L / n)", others={"A": "", "H": ""})


def evi(data: Data, upper: Array, lower: Array, scale: float = 1.0) -> Onward:
    """Move eps / 2 of the mass to the best state, from the worst first."""
    eps, order = scale * RADIUS(data.spec, L=data.log, n=data.n), upper.argsort()
    p = data.p[..., order]
    staying = np.minimum(p, np.maximum(p.cumsum(axis=-1) - eps[..., None] / 2, 0))
    return Onward(upper.max() - staying @ (upper.max() - upper[order]), np.zeros_like(eps))


OTHERS = {
    **{name.format("bonus"): partial(evi, scale=c) for name, c in SCALES.items()},
    "the radius lacks its factor S": lambda data, upper, lower: evi(data, upper, lower, len(upper) ** -0.5),
}
ALGORITHM = planning_algorithm(evi, 1, OTHERS, runs=12, rounds=500, slow_start=150, formula=RADIUS)
ALGORITHM.variants["it is ovi"] = [lambda spec: find("ovi").conventions[""](spec)]
