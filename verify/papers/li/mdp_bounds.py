"""The radii for episodic MDPs, in sympy. The slides omit constants: these are ours."""

from functools import cache
from typing import Any

import sympy as sp

import hcb
from verify.papers.derivation import counts
from verify.papers.li.counting import T, delta
from verify.papers.li.set_bounds import L, N

S, A, H = counts("S A H")  # States, actions and steps.
h, s, u = counts("h s u")
STEPS, STATES, NEXT = (h, 1, H), (s, 1, S), (u, 1, S)
variance, spread, square = sp.symbols("variance spread square", nonnegative=True)

EVI_LOG = sp.log(S * A * H * T / delta)
OVI_LOG = sp.log(3 * S * A * H * T / delta)
UNIFORM_LOG = sp.log(2 * S**2 * A * H * T / delta)
LARGER_LOG = sp.log(3 * S**2 * A * H * T / delta)  # At least the last two, so OVI's analysis needs one L.

L1_RADIUS = sp.sqrt(2 * S * L / N)
# OVI's bonus, of Var U and E (U - D)^2 under the empirical p.
PHI = sp.sqrt(2 * L / N) * (sp.sqrt(variance) + sp.sqrt(spread)) + 3 * (H - h) * L / N
# The radius of Concentration 2, of E x^2 under the true p.
UNIFORM = sp.sqrt(2 * S * L * square / N) + 2 * S * (H - h) * L / (3 * N)


def evaluate(bound: sp.Expr, log: sp.Expr, spec: hcb.Spec, **others: Any) -> Any:
    """The bound under a spec, with `log` for L. Its other symbols are given by name."""
    function = _function(bound, log, *others)
    return function(spec.states, spec.actions, spec.steps, float(spec.rounds), spec.delta, *others.values())


@cache
def _function(bound: sp.Expr, log: sp.Expr, *others: str) -> Any:
    named = {str(symbol): symbol for symbol in bound.free_symbols}
    return sp.lambdify((S, A, H, T, delta, *(named[name] for name in others)), bound.subs(L, log))


def eps(spec: hcb.Spec, n: Any) -> Any:
    return evaluate(L1_RADIUS, EVI_LOG, spec, N=n)


def phi(spec: hcb.Spec, step: Any, n: Any, variance: Any, spread: Any) -> Any:
    return evaluate(PHI, OVI_LOG, spec, h=step, N=n, variance=variance, spread=spread)


def uniform(spec: hcb.Spec, step: Any, n: Any, square: Any) -> Any:
    return evaluate(UNIFORM, UNIFORM_LOG, spec, h=step, N=n, square=square)
