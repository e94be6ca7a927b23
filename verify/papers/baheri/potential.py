"""The two lemmas that sum the widths (Theorem 4, step 2), and their repairs."""

from functools import partial
from typing import Any

import numpy as np
import sympy as sp

import hcb
import verify
from verify.papers.baheri import NOTATION, PAPER, analysis, bounds, oracle
from verify.papers.baheri.instances import RIDGES
from verify.papers.derivation import Derivation

_HARMLESS = "It changes the final bound by a constant factor at most: see hcb.thm4.explicit."
FEATURES = verify.strategies.linear_problems(max_arms=12).map(lambda p: p.features.reshape(-1, len(p.theta)))
lemma = partial(
    verify.always,
    given={"features": FEATURES, "ridge": RIDGES},
    budget=verify.Budget(instances=1000),
    paper=PAPER,
    notation=NOTATION,
    role="step",
    source="Theorem 4, step 2",
    reading="Each row of features is one round's `phi`, of norm at most 1.",
)
scalar = partial(verify.symbolic, paper=PAPER, notation=NOTATION, role="step", source="Theorem 4, step 2")


def squared_widths(features: Any, ridge: float) -> Any:
    return oracle.predict(features, np.zeros(len(features)), ridge, features[:, None])[1][:, 0] ** 2


def log_determinant(features: Any, ridge: float) -> float:
    """log(det V_T / lambda^d)."""
    return float(np.log1p(np.linalg.svd(features, compute_uv=False) ** 2 / ridge).sum())


def volume_of(features: Any, ridge: float) -> dict[str, float]:
    rounds, dim = features.shape
    return {"`T`": rounds, "`d`": dim, "`log(det(V_T)/lambda^d)`": log_determinant(features, ridge)}


def gamma(features: Any, ridge: float) -> Any:
    spec = hcb.Spec(dim=features.shape[1], thresholds=[1], ridge=ridge, norm_bound=1, noise=1, delta=1)
    return bounds.evaluate(bounds.GAMMA, spec, len(features))


@lemma(
    "hcb.potential",
    formula=r"\sum_{t=1}^T \|\phi_t\|_{V_t^{-1}}^2 \le 2\log\frac{\det V_T}{\lambda^d}",
    note=f"The cited lemma needs `lambda >= 1`, or `min(1, w^2)`. {_HARMLESS}",
)
def potential(features: Any, ridge: float) -> Any:
    """The squared widths sum to at most twice the log-determinant, for any `lambda > 0`."""
    squares = squared_widths(features, ridge)
    details = {"Rounds": {"`phi`": features, "`w^2`": squares}, **volume_of(features, ridge)}
    return verify.at_most(squares.sum(), 2 * log_determinant(features, ridge), details=details)


@scalar(
    "hcb.potential.repaired",
    repairs="hcb.potential",
    rests_on=["hcb.potential.log", "hcb.potential.telescope"],
    control={"factor": 1},
    control_statement="The same without the factor 2.",
    formula=r"\sum_{t=1}^T \min(1, w_t^2) \le 2\sum_{t=1}^T \log(1 + w_t^2) = 2\log\frac{\det "
    r"V_T}{\lambda^d}",
    reading="`D_T` is the determinant of `V_T`.",
)
def potential_repaired(factor: int = 2) -> Any:
    """With `min(1, w^2)` the lemma holds, since `log(1 + w^2)` sums to the log-determinant exactly."""
    clipped = analysis.total(sp.Min(1, analysis.w[analysis.t] ** 2))
    logarithms = analysis.POTENTIAL.conclusion
    return Derivation(clipped).at_most(factor * logarithms.lhs).by(logarithms).chain()


@scalar(
    "hcb.potential.log",
    formula=r"\min(1, w^2) \le 2\log(1 + w^2)",
    reading="The scalar core of the repaired lemma, for one round.",
)
def one_round() -> Any:
    """A squared width, clipped at 1, is at most twice `log(1 + w^2)`."""
    width = sp.Symbol("w", nonnegative=True)
    return verify.at_most(sp.Min(1, width**2), 2 * sp.log(1 + width**2))


@scalar(
    "hcb.potential.price",
    control={"scale": 0.9},
    control_statement="The same with 0.9 times the bound.",
    formula=r"\min(1, a w)^2 \le \left(a^2 + \frac{1}{2}\right)\log(1 + w^2)",
    reading="Our step from the regret of one round to `B_T`, with `a = 2 beta`.",
)
def price(scale: float = 1) -> Any:
    """A loss of `min(1, a w)`, squared, is at most `(a^2 + 1/2) log(1 + w^2)`."""
    step, width = sp.symbols("step width", nonnegative=True)
    return verify.at_most(sp.Min(1, step * width) ** 2, scale * analysis.price(step) * sp.log(1 + width**2))


@lemma(
    "hcb.det-trace",
    formula=r"2\log\frac{\det V_T}{\lambda^d} \le d\log\left(1 + \frac{T}{\lambda d}\right)",
    note=f"The factor 2 is lost between the two sides. {_HARMLESS}",
)
def det_trace(features: Any, ridge: float) -> Any:
    """Twice the log-determinant is at most `Gamma_T`."""
    details = volume_of(features, ridge)
    return verify.at_most(2 * log_determinant(features, ridge), gamma(features, ridge), details=details)


@scalar(
    "hcb.det-trace.repaired",
    repairs="hcb.det-trace",
    rests_on=["hcb.potential.determinant", "hcb.det-trace.tangent"],
    control={"factor": sp.Rational(6, 5)},
    control_statement="1.2 times the log-determinant is at most `Gamma_T`.",
    formula=r"\log\frac{\det V_T}{\lambda^d} \le \Gamma_T = d\log\left(1 + \frac{T}{\lambda d}\right)",
    reading="The trace of `V_T` starts at `lambda d`, and each round adds 1 to it at most.",
)
def det_trace_repaired(factor: sp.Expr = sp.S.One) -> Any:
    """The log-determinant is at most `Gamma_T`."""
    lam, d = bounds.lam, bounds.d
    gram = sp.MatrixSymbol("V", d, d)
    return (
        Derivation(factor * sp.log(sp.det(gram) / lam**d))
        .given(sp.Q.positive_definite(gram))
        .equals(factor * (sp.log(sp.det(gram)) - d * sp.log(lam)))
        .at_most(d * sp.log(sp.trace(gram) / d) - d * sp.log(lam))
        .by(sp.trace(gram) <= lam * d + bounds.T)
        .equals(bounds.GAMMA)
        .chain()
    )


@scalar(
    "hcb.det-trace.tangent",
    formula=r"\log\left(1 + \frac{x}{\lambda}\right) \le \log\left(1 + \frac{m}{\lambda}\right) + "
    r"\frac{x - m}{\lambda + m}",
    reading="The scalar core of the repaired lemma. Sum it over the `d` eigenvalues `x` of `V_T - lambda I`, "
    "with `m = T/d`. They sum to at most `T`, so the last terms sum to at most 0.",
)
def eigenvalue() -> Any:
    """Each eigenvalue's share of the log-determinant lies below the tangent at `T/d`."""
    (x, m), lam = sp.symbols("x m", nonnegative=True), bounds.lam
    return verify.at_most(sp.log(1 + x / lam), sp.log(1 + m / lam) + (x - m) / (lam + m))
