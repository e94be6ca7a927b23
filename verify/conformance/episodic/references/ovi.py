"""OVI: a Bernstein bonus phi, from upper values U and lower values D."""

from functools import partial

import numpy as np

from verify.conformance.algorithm import find
from verify.conformance.decisions import SINGLE, Array
from verify.conformance.episodic.planning import Data, Onward, planning_algorithm
from verify.conformance.formula import Formula
from verify.conformance.variants import SCALES

PHI = Formula(
    "phi",
    "sqrt(2 * L / n) * (sd + gap) + 3 * steps_left * L / n",
    others={"sd": "sd(U)", "gap": "sqrt(E (U - D)^2)", "H": "", "S": ""},
)


def ovi(data: Data, upper: Array, lower: Array, weights: tuple[float, ...] = (1, 1, 1)) -> Onward:
    """phi = sqrt(2 L / N) (sd(U) + sqrt(E (U - D)^2)) + 3 (H - h) L / N, whose three terms have `weights`."""
    mean, root, top = data.p @ upper, np.sqrt(2 * data.log / data.n), upper.max()
    variance = (data.p * (upper - mean[..., None]) ** 2).sum(axis=-1)
    sd, gap = np.sqrt(variance), np.sqrt(data.p @ (upper - lower) ** 2)
    terms = {"sd": weights[0] * sd, "gap": weights[1] * gap, "steps_left": weights[2] * data.left}
    phi = PHI(data.spec, L=data.log, n=data.n, **terms)
    # A variance taken as E U^2 - (E U)^2 is off by a rounding of U^2, and near 0 its root magnifies that.
    blur = (root * (np.sqrt(variance + 8 * SINGLE * top**2) - sd) * (mean + phi < top)).max()
    return Onward(np.minimum(mean + phi, top), np.maximum(data.p @ lower - phi, lower.min()), phi, blur)


OTHERS = {
    **{name.format("bonus"): partial(ovi, weights=(c, c, c)) for name, c in SCALES.items()},
    "phi lacks sd(U)": partial(ovi, weights=(0, 1, 1)),
    "phi lacks sqrt(E (U - D)^2)": partial(ovi, weights=(1, 0, 1)),
    "phi lacks 3 (H - h) L / N": partial(ovi, weights=(1, 1, 0)),
    "phi has H - h + 1 for H - h": lambda data, *rest: ovi(data._replace(left=data.left + 1), *rest),
}
ALGORITHM = planning_algorithm(ovi, 3, OTHERS, runs=10, rounds=900, slow_start=250, formula=PHI)
ALGORITHM.variants["it is evi"] = [lambda spec: find("evi").conventions[""](spec)]
