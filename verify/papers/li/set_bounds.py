"""Radii and regret bounds for bandits, triggering and coverage. Constants that the slides omit are ours."""

import functools
from typing import Any

import sympy as sp

from verify.papers.li.theorem import T, delta, m

N, t = sp.symbols("N t", positive=True)  # An arm's observations, and the rounds seen.
K, gap = sp.symbols("K Delta", positive=True)  # The most arms observed in a round, and an arm's gap.
B, r_max = sp.symbols("B r_max", positive=True)  # The smoothness constant, and the largest reward.
U, V = sp.symbols("U V", positive=True)  # Sources and targets.

UCB_RADIUS = sp.sqrt(sp.log(1 / delta) / N)
UCB1_RADIUS = sp.sqrt(2 * sp.log(t) / N)
EDGE_RADIUS = sp.sqrt(sp.Rational(3, 2) * sp.log(t) / N)

# These take delta = 1 / T.
ARM_REGRET = 4 * sp.log(T) / gap + gap  # What one arm adds, while all intervals hold.
CUCB_REGRET = 4 * sp.sqrt(m * K * T * sp.log(T)) + m + 2 * m * K
TRIGGER_REGRET = B * (m + 4 * sp.sqrt(m * K * T * sp.log(T))) + 2 * m * r_max

GOODS_LEVEL = 2 * (V + 1) * sp.log(U * T / delta)
GOODS_RADIUS = sp.sqrt(GOODS_LEVEL / N)
GOODS_REGRET = U + K + 4 * sp.sqrt(GOODS_LEVEL * K * U * T)


def evaluate(formula: Any, **values: Any) -> Any:
    """The formula at numbers or arrays, given by its symbols' names."""
    return _function(formula)(**values)


@functools.cache
def _function(formula: Any) -> Any:
    return sp.lambdify(sorted(formula.free_symbols, key=str), formula, "numpy")
