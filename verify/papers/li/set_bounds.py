"""The radii for bandits, triggering and coverage. Constants that the slides omit are ours."""

import functools
from typing import Any

import sympy as sp

from verify.papers.derivation import counts
from verify.papers.li.counting import T, delta

N, t = sp.symbols("N t", positive=True)  # An arm's observations, and the rounds seen.
L, gap = sp.symbols("L Delta", positive=True)  # The logarithm in a radius, and an arm's gap.
B, r_max = sp.symbols("B r_max", positive=True)  # The smoothness constant, and the largest reward.
K, U, V = counts("K U V")  # The most arms observed in a round, the sources, and the targets.

UCB_RADIUS = sp.sqrt(sp.log(1 / delta) / N)
UCB1_RADIUS = sp.sqrt(2 * sp.log(t) / N)
EDGE_RADIUS = sp.sqrt(sp.Rational(3, 2) * sp.log(t) / N)

GOODS_LEVEL = 2 * (V + 1) * sp.log(U * T / delta)
GOODS_RADIUS = sp.sqrt(GOODS_LEVEL / N)


def evaluate(formula: Any, **values: Any) -> Any:
    """The formula at numbers or arrays, given by its symbols' names."""
    return _function(formula)(**values)


@functools.cache
def _function(formula: Any) -> Any:
    return sp.lambdify(sorted(formula.free_symbols, key=str), formula, "numpy")
