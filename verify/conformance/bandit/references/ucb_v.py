"""UCB-V: m + sqrt(2 v E / n) + 3 E / n, with E = zeta log t."""

import math
from functools import partial
from typing import Any

import numpy as np

from verify.conformance.algorithm import Fit
from verify.conformance.bandit.index import Arms, Formula, Index, index_algorithm
from verify.conformance.decisions import SINGLE, Array


def index(a: Arms, spec: Any, weight: float = 3) -> Array:
    level = spec.zeta * math.log(a.t)
    return a.m + np.sqrt(2 * a.v * level / a.n) + weight * level / a.n


class UcbV(Index):
    def doubt(self) -> Array:
        """A variance taken as E x^2 - m^2 in float32 gathers rounding, and near 0 its root magnifies that."""
        n = np.maximum(self.counts, 1)
        v, error = np.maximum(self.squares / n - (self.sums / n) ** 2, 0), SINGLE * (8 + n) * self.squares / n
        spread = np.sqrt(v + error) - np.sqrt(np.maximum(v - error, 0))
        return spread * np.sqrt(2 * self.spec.zeta * math.log(self.t + 2) / n)


class _Unclipped(UcbV):
    """Once an arm's variance may round below 0, its index is NaN, and any play may follow."""

    def upper_bounds(self, context: None) -> Array:
        m = self.sums / np.maximum(self.counts, 1)
        constant = (self.counts > 1) & (m * 4 % 1 > 0) & np.isclose(self.squares, m * self.sums, 1e-9, 0)
        return 0 * m if constant.any() else super().upper_bounds(context)


OTHERS: dict[str, Formula] = {
    "the variance is divided by n - 1": lambda a, spec: index(
        a._replace(v=a.v * a.n / np.maximum(a.n - 1, 1)), spec
    ),
    "the variance is taken as m (1 - m)": lambda a, spec: index(a._replace(v=a.m * (1 - a.m)), spec),
    "the mean square is used for the variance": lambda a, spec: index(a._replace(v=a.v + a.m**2), spec),
    "the standard deviation is used for the variance": lambda a, spec: index(a._replace(v=a.v**0.5), spec),
    "the term 3 E / n is dropped": partial(index, weight=0),
    "the term 3 E / n lacks its 3": partial(index, weight=1),
}
ALGORITHM = index_algorithm(
    index,
    OTHERS,
    clocked=True,
    kind=UcbV,
    parameters={"zeta": 1.0},
    limits={"zeta": (0, 1e6)},
    passed=("zeta",),
    fit=Fit("zeta", "zeta is {found:.3g}, not {wanted:.3g}"),
    rewards="unit",
)
ALGORITHM.variants["on constant rewards, a variance rounds below 0 and the index is NaN"] = [
    partial(_Unclipped, index=index, ahead=ahead) for ahead in (0, 1)
]
