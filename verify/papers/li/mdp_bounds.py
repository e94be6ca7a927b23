"""The radii and regret bounds for episodic MDPs, in sympy. The slides omit constants: these are ours."""

from collections.abc import Callable
from typing import Any

import sympy as sp

import hcb
from verify.papers.li import theorem
from verify.papers.li.theorem import T, delta

S, A, H, N, L = sp.symbols("S A H N L", positive=True)
h = sp.Symbol("h", positive=True, integer=True)  # The step, from 1 to H.
variance, spread, square = sp.symbols("variance spread square", nonnegative=True)

EVI_LOG = sp.log(S * A * H * T / delta)
OVI_LOG = sp.log(3 * S * A * H * T / delta)
UNIFORM_LOG = sp.log(2 * S**2 * A * H * T / delta)

L1_RADIUS = sp.sqrt(2 * S * L / N)
# OVI's bonus, of Var U and E (U - D)^2 under the empirical p.
PHI = sp.sqrt(2 * L / N) * (sp.sqrt(variance) + sp.sqrt(spread)) + 3 * (H - h) * L / N
# The radius of Concentration 2, of E x^2 under the true p.
UNIFORM = sp.sqrt(2 * S * L * square / N) + 2 * S * (H - h) * L / (3 * N)

EVI_REGRET = H * (H - 1) / 2 * (S * A + 2 * sp.sqrt(2 * S**2 * A * T * L)) + delta * H * T

# EVI in the main theorem. Weights span H - h, and each step's occupancies sum to 1.
F = (H - h) * L1_RADIUS * sp.sqrt(N) / 2
_F_BAR = sp.factor(sp.summation(F**2, (h, 1, H)))
ON_EVI = {
    theorem.m: S * A * H,
    theorem.d: S,
    theorem.F_bar: _F_BAR,
    theorem.G_bar: 4 * _F_BAR,  # G = 2 F
    theorem.I_bar: 0,
    theorem.J_bar: 0,
    theorem.w_bar: H,
    theorem.r_max: H,
}


def _numeric(bound: Any, log: Any, *others: Any) -> Callable[..., Any]:
    """The bound as a NumPy function of a spec, and then of the `others`."""
    function = sp.lambdify((S, A, H, T, delta, *others), bound.subs(L, log))

    def at(spec: hcb.Spec, *values: Any) -> Any:
        return function(spec.states, spec.actions, spec.steps, float(spec.rounds), spec.delta, *values)

    return at


l1_radius = sp.lambdify((S, N, delta), L1_RADIUS.subs(L, sp.log(1 / delta)))
eps = _numeric(L1_RADIUS, EVI_LOG, N)
phi = _numeric(PHI, OVI_LOG, h, N, variance, spread)
uniform = _numeric(UNIFORM, UNIFORM_LOG, h, N, square)
evi_regret = _numeric(EVI_REGRET, EVI_LOG)
theorem_on_evi = _numeric(theorem.REGRET.subs(ON_EVI), EVI_LOG)
