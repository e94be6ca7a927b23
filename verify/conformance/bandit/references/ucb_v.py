"""UCB-V: m + sqrt(2 v E / n) + 3 E / n, with E = zeta log t."""

import math
from functools import partial

import numpy as np

from verify.conformance.algorithm import Fit
from verify.conformance.bandit.index import Index, index_algorithm, index_formula, rule_of
from verify.conformance.decisions import SINGLE, Array

INDEX = index_formula("m + sqrt(2 * v * zeta * log(t) / n) + 3 * zeta * log(t) / n")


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


OTHERS = {
    "the variance is divided by n - 1": INDEX.text.replace("v *", "v * n / maximum(n - 1, 1) *"),
    "the variance is taken as m (1 - m)": INDEX.text.replace("v *", "m * (1 - m) *"),
    "the mean square is used for the variance": INDEX.text.replace("v *", "(v + m ** 2) *"),
    "the standard deviation is used for the variance": INDEX.text.replace("v *", "sqrt(v) *"),
    "the term 3 E / n is dropped": INDEX.text.replace("3 *", "0 *"),
    "the term 3 E / n lacks its 3": INDEX.text.replace("3 *", ""),
}
ALGORITHM = index_algorithm(
    INDEX,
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
    partial(_Unclipped, index=rule_of(INDEX), ahead=ahead) for ahead in (0, 1)
]
