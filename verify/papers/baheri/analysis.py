"""Our repaired analysis of HC-UCB at any size, from the confidence ellipsoids to the bound B_T."""

from functools import partial

import sympy as sp

import verify
from verify.papers.baheri import NOTATION, PAPER, bounds
from verify.papers.baheri.bounds import T, d, lam
from verify.papers.derivation import Derivation, counts, sequences, typeset

step = partial(verify.symbolic, paper=PAPER, notation=NOTATION, role="step", source="Theorem 4, step 2")

(t,) = counts("t")
ROUNDS = (t, 1, T)
w, beta = sequences("w beta", nonnegative=True)
a, last_radius, gamma = sp.symbols("a beta_max Gamma_T", nonnegative=True)
(D,) = sequences("D", positive=True)  # The determinant of V after each round.
LOG_DETERMINANT = sp.log(D[T] / lam**d)


def total(term: sp.Expr) -> sp.Expr:
    return sp.Sum(term, ROUNDS)


def price(slope: sp.Expr) -> sp.Expr:
    """A constant c with min(1, slope w)^2 <= c log(1 + w^2) for every width w."""
    return slope**2 + sp.Rational(1, 2)


@step(
    "hcb.coverage.interval",
    source="Theorem 4, step 1",
    rests_on=["hcb.coverage.ellipsoids"],
    reading="`e` is the error `hat(theta) - theta` of one regression, and the hypothesis is its ellipsoid.",
)
def interval() -> verify.Comparison:
    """Inside the ellipsoid, the estimate of any node's mean is off by at most `beta w`."""
    gram, phi, error = sp.MatrixSymbol("V", d, d), sp.MatrixSymbol("phi", d, 1), sp.MatrixSymbol("e", d, 1)
    width = sp.sqrt(sp.trace(phi.T * gram.inv() * phi))
    distance = sp.sqrt(sp.trace(error.T * gram * error))
    return (
        Derivation(abs(sp.trace(phi.T * error)))
        .given(sp.Q.positive_definite(gram))
        .at_most(width * distance)
        .by(distance <= sp.Symbol("beta", nonnegative=True))
        .chain()
    )


@step("hcb.radius.grows", reading="So `beta_T` serves as `beta_max`, a bound on the radius of every round.")
def radius_grows() -> verify.Comparison:
    """The radius after `t <= T` rounds is at most `beta_T`."""
    seen = sp.Symbol("t", nonnegative=True)
    verify.assume((seen <= T) & (bounds.delta <= 1))
    return verify.at_most(bounds.BETA.subs(T, seen), bounds.BETA)


# The determinant lemma, round by round.
POTENTIAL = (
    Derivation(total(sp.log(1 + w[t] ** 2)))
    .given(sp.Eq(D[t], D[t - 1] * (1 + w[t] ** 2)), over=(ROUNDS,))
    .equals(total(sp.log(D[t]) - sp.log(D[t - 1])))
    .equals(sp.log(D[T]) - sp.log(D[0]))
    .equals(sp.log(D[T] / D[0]))
    .by(sp.Eq(D[0], lam**d))
)


@step(
    "hcb.potential.determinant",
    reading="One round adds `phi phi^T` to `V`. The sum is positive definite again, so the lemma applies in "
    "every round.",
)
def determinant() -> list[verify.Comparison]:
    """A round multiplies the determinant of `V` by `1 + w^2`, and adds `||phi||^2` to its trace."""
    gram, phi = sp.MatrixSymbol("V", d, d), sp.MatrixSymbol("phi", d, 1)
    verify.assume(sp.Q.positive_definite(gram))
    updated = gram + phi * phi.T
    return [
        verify.equal(sp.det(updated), sp.det(gram) * (1 + sp.trace(phi.T * gram.inv() * phi))),
        verify.equal(sp.Trace(updated), sp.Trace(gram) + sp.Trace(phi.T * phi)),
    ]


@step(
    "hcb.potential.telescope",
    rests_on=["hcb.potential.determinant"],
    reading="`D_t` is the determinant of `V` after `t` rounds.",
)
def telescope() -> verify.Comparison:
    """The terms `log(1 + w^2)` sum to the log-determinant exactly."""
    return POTENTIAL.chain()


CLIPPED = (
    Derivation(total(sp.Min(1, a * w[t])))
    .at_most(sp.sqrt(T * total(sp.Min(1, a * w[t]) ** 2)))
    .given(sp.Min(1, a * w[t]) ** 2 <= price(a) * sp.log(1 + w[t] ** 2), over=(ROUNDS,))
    .at_most(sp.sqrt(T * price(a) * POTENTIAL.start))
    .by(POTENTIAL.conclusion)
    .by(gamma >= LOG_DETERMINANT)
)


@step(
    "hcb.potential.sum",
    rests_on=["hcb.potential.price", "hcb.potential.telescope", "hcb.det-trace.repaired"],
    reading="`D_T` is the determinant of `V_T`. The three hypotheses are the steps that it rests on.",
)
def clipped() -> verify.Comparison:
    """Losses of at most `min(1, a w_t)` sum to at most `sqrt((a^2 + 1/2) T Gamma_T)`."""
    return CLIPPED.chain()


def _summed(loss: sp.Expr, *each_round: sp.Rel) -> Derivation:
    """The positive parts of a loss that these hypotheses hold within twice the radius."""
    return (
        Derivation(total(sp.Max(0, loss)))
        .given(*each_round, loss <= 1, over=(ROUNDS,))
        .at_most(total(sp.Min(1, 2 * beta[t] * w[t])))
        .by(beta[t] <= last_radius, over=(ROUNDS,))
        .by(CLIPPED.conclusion.subs(a, 2 * last_radius))
    )


best, mean, estimate, cost, cost_estimate = sequences("mu_best mu muhat c chat")
threshold = sp.Symbol("tau", real=True)
REGRET = _summed(
    best[t] - mean[t],
    abs(estimate[t] - mean[t]) <= beta[t] * w[t],
    best[t] <= estimate[t] + beta[t] * w[t],
)
VIOLATION = _summed(
    cost[t] - threshold,
    abs(cost_estimate[t] - cost[t]) <= beta[t] * w[t],
    cost_estimate[t] - beta[t] * w[t] <= threshold,
)
_FROM_THE_ELLIPSOIDS = [
    "hcb.coverage.interval",
    "hcb.ridge",
    "hcb.selection",
    "hcb.radius.grows",
    "hcb.potential.sum",
]


@step(
    "hcb.thm1.repaired.chain",
    source="Theorem 1",
    rests_on=_FROM_THE_ELLIPSOIDS,
    reading="While all intervals hold, the best feasible path is admissible. So its mean `mu_best` is at "
    "most its own upper bound, and that at most the upper bound of the leaf played. Means lie in `[0, 1]`.",
)
def regret() -> verify.Comparison:
    """While all intervals hold, `R_T^+` is at most `B_T`."""
    return REGRET.chain()


@step(
    "hcb.thm2.violation.chain",
    source="Theorem 2",
    rests_on=_FROM_THE_ELLIPSOIDS,
    reading="For any one level, with its own regression. While all intervals hold, some path is admissible, "
    "so the node played has a lower bound within the threshold. Costs lie in `[0, 1]`, and `tau >= 0`.",
)
def violation() -> verify.Comparison:
    """While all intervals hold, a level's total violation is at most `B_T`."""
    return VIOLATION.chain()


def formula(bound: sp.Expr) -> str:
    return typeset(bound.xreplace({last_radius: sp.Symbol("beta_T", positive=True)}))


def explicit(bound: sp.Expr) -> sp.Expr:
    """In terms of the problem's parameters, as the simulations evaluate it."""
    return bound.xreplace({last_radius: bounds.BETA, gamma: bounds.GAMMA})


SCALABLE = CLIPPED.bound.subs(a, (1 + bounds.KAPPA) * last_radius)
B, B_VIOLATION, B_SCALABLE = map(explicit, (REGRET.bound, VIOLATION.bound, SCALABLE))
