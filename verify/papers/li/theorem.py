"""The main theorem of the slides (the second "Result") at any size. Its constants are ours.

An application shows that its radii have the theorem's form, and gives their constants to `instance`.
"""

from functools import partial

import sympy as sp

import verify
from verify.papers.derivation import Derivation, counts, sequences, typeset
from verify.papers.li import PAPER
from verify.papers.li.counting import ARMS, OUTCOMES, T, counted, delta, i, j, m, mean, w, z
from verify.papers.li.notation import COUNTING, MAIN_THEOREM

SLIDE = "Result (the theorem)"
step = partial(verify.symbolic, paper=PAPER, notation=MAIN_THEOREM | COUNTING, role="step", source=SLIDE)

d, k = counts("d k")  # The coordinates of an outcome, and their index.
F_bar, G_bar, I_bar, J_bar, Z = sp.symbols("Fbar Gbar Ibar Jbar Z", nonnegative=True)
w_bar, r_max = sp.symbols("wbar r_max", positive=True)
q, F, G, E, failed = sequences("q F G E y", nonnegative=True)
_HISTORIES = (
    "`j` ranges over all histories of fewer than `T` rounds, and `p_j` is the chance of one, so the `p_j` "
    "sum to `T`. After it, arm `i` is triggered with the chance `q_(j i)`."
)


def arm_loss(first: sp.Expr, second: sp.Expr, unseen: sp.Expr) -> sp.Expr:
    """What a triggered arm may cost, from the radii of the two concentration conditions."""
    return 2 * first + second + w_bar * d * unseen


@step(
    "cmab.decomposition.arm",
    source="Analysis",
    reading="For one arm. `tilde(mu)` is the oracle's mean, `v` its weights, and `v_best` those of the best "
    "action under the true mean. `b_1` and `b_2` are the two radii, and the three hypotheses on them are the "
    "confidence region and the two concentration conditions. They say nothing of an unseen arm.",
)
def one_arm() -> verify.Comparison:
    """An arm's term in the smoothness condition is at most `2 b_1 + b_2`, or `bar(w) d` if it is unseen."""
    mu, hat, tilde, v, star = sequences("mu muhat mutilde v v_best", nonnegative=True)
    first, second, unseen = sp.symbols("b_1 b_2 z", nonnegative=True)
    coordinates, seen = (k, 1, d), 1 - unseen

    def size(change: sp.Expr, weight: sp.Expr) -> sp.Expr:
        return abs(sp.Sum(change * weight, coordinates))

    whole = size(tilde[k] - mu[k], v[k])
    region, error = size(tilde[k] - hat[k], v[k]), size(mu[k] - hat[k], star[k])
    drift = size(mu[k] - hat[k], v[k] - star[k])
    return (
        Derivation(whole)
        .given(unseen <= 1)
        .given(mu[k] <= 1, tilde[k] <= 1, v[k] <= w_bar, over=(coordinates,))
        .at_most(seen * whole + w_bar * d * unseen)
        .at_most(seen * (region + error + drift) + w_bar * d * unseen)
        .given(seen * region <= first, seen * error <= first, seen * drift <= second)
        .at_most(arm_loss(first, second, unseen))
        .chain()
    )


@step(
    "cmab.decomposition.chain",
    source="Analysis",
    rests_on=["cmab.decomposition.arm"],
    reading="`r_best` and `r` are the true values of the best action and of the one played, and `tilde(r)` "
    "is the oracle's. `s_i` is arm `i`'s term in the smoothness condition. The hypotheses are the theorem's: "
    "a joint oracle whose region holds the truth, and smoothness.",
)
def decomposition() -> verify.Comparison:
    """Under both concentration conditions, a round's `alpha`-regret is within the slide's last line."""
    alpha, best, played, hoped = sp.symbols("alpha r_best r rtilde", nonnegative=True)
    (term,) = sequences("s", nonnegative=True)
    first, second = F[i] * w[i] + I_bar * w[i] ** 2, G[i] * w[i] + J_bar * w[i] ** 2
    return (
        Derivation(alpha * best - played)
        .by(alpha * best <= hoped)
        .given(abs(hoped - played) <= sp.Sum(q[i] * term[i], ARMS))
        .at_most(sp.Sum(q[i] * term[i], ARMS))
        .by(term[i] <= arm_loss(first, second, z[i]), over=(ARMS,))
        .chain()
    )


def triggered(term: sp.Expr) -> sp.Expr:
    """The mean of a term's sum over the rounds in which arm i is triggered."""
    return mean(q[j, i] * term)


def over_arms(term: sp.Expr) -> sp.Expr:
    return sp.Sum(triggered(term), ARMS)


COUNTED = counted(triggered, z[j, i], w[j, i])
_first, _second = (sp.Sum(q[j, i] * constant[i] ** 2, ARMS) for constant in (F, G))
LEADING = (
    Derivation(sp.Sum((2 * F[i] + G[i]) * triggered(w[j, i]), ARMS))
    .by(COUNTED.widths, over=(ARMS,))
    .at_most(2 * sp.sqrt(m * sp.Sum((2 * F[i] + G[i]) ** 2 * triggered(1), ARMS)))
    .since((2 * F[i] + G[i]) ** 2 <= 8 * F[i] ** 2 + 2 * G[i] ** 2)
    .equals(2 * sp.sqrt(m * mean(8 * _first + 2 * _second)))
    .by(_first <= F_bar, _second <= G_bar, over=(OUTCOMES,))
    .given(sp.Eq(mean(1), T))
    .equals(2 * sp.sqrt(m * (8 * F_bar + 2 * G_bar) * T))
)


@step("cmab.theorem.leading", rests_on=["cmab.counting.mean"], reading=_HISTORIES)
def leading() -> verify.Comparison:
    """The terms in `1/sqrt(N)` sum to at most `2 sqrt(m (8 bar(F) + 2 bar(G)) T)` in the mean."""
    return LEADING.chain()


SQUARES = (
    Derivation(over_arms(w[j, i] ** 2)).by(COUNTED.squares, over=(ARMS,)).equals(m * COUNTED.squares.rhs)
)
UNSEEN = Derivation(over_arms(z[j, i])).by(COUNTED.unseen, over=(ARMS,)).equals(m)
EXCESS = (
    Derivation(over_arms(E[j, i] * w[j, i]))
    .at_most(sp.Sum(sp.sqrt(triggered(E[j, i] ** 2) * triggered(w[j, i] ** 2)), ARMS))
    .at_most(sp.sqrt(over_arms(E[j, i] ** 2) * SQUARES.start))
    .by(over_arms(E[j, i] ** 2) <= Z, SQUARES.conclusion)
)


@step(
    "cmab.theorem.squares",
    rests_on=["cmab.counting.mean"],
    reading=_HISTORIES,
)
def squares() -> list[verify.Comparison]:
    """In the mean, the terms in `1/N` sum to at most `m (1 + log(T))`, and `m` unseen arms are triggered."""
    return [SQUARES.chain(), UNSEEN.chain()]


@step(
    "cmab.theorem.excess",
    rests_on=["cmab.theorem.squares"],
    reading=f"{_HISTORIES} The theorem's `F_i` and `G_i` are constants, but OVI's radii depend on the "
    "history.",
)
def excess() -> verify.Comparison:
    """A part `E/sqrt(N)` of the radii that depends on the history adds `sqrt(Z m (1 + log(T)))` at most."""
    return EXCESS.chain()


(_loss,) = sequences("Delta")
_radii = (2 * F[i] + G[i] + E[j, i]) * w[j, i] + (2 * I_bar + J_bar) * w[j, i] ** 2
THEOREM = (
    Derivation(mean(_loss[j]))
    .by(
        _loss[j] <= sp.Sum(q[j, i] * (_radii + w_bar * d * z[j, i]), ARMS) + r_max * failed[j],
        over=(OUTCOMES,),
    )
    .equals(
        LEADING.start
        + EXCESS.start
        + (2 * I_bar + J_bar) * SQUARES.start
        + w_bar * d * UNSEEN.start
        + r_max * mean(failed[j])
    )
    .by(*(part.conclusion for part in (LEADING, EXCESS, SQUARES, UNSEEN)), mean(failed[j]) <= delta * T)
)
FORMULA = rf"E\,R_T \le {typeset(THEOREM.bound)}"


@step(
    "cmab.theorem.chain",
    role="result",
    rests_on=[
        "cmab.decomposition.chain",
        "cmab.theorem.leading",
        "cmab.theorem.squares",
        "cmab.theorem.excess",
    ],
    reading=f"{_HISTORIES} `Delta_j` is the next round's `alpha`-regret, or its positive part. `y_j` is 1 if "
    "a concentration condition fails there, which in any round has a chance of `delta` at most.",
    note="The slide has `Z = 0`, and omits the terms for unseen arms and for failed concentration.",
)
def main_theorem() -> verify.Comparison:
    """Under the theorem's conditions, CUCB-MT's mean `alpha`-regret is at most `2 sqrt(m (8 bar(F) + 2
    bar(G)) T) + m (2 bar(I) + bar(J)) (1 + log(T))`, plus three terms that the slide does not have.
    """
    return THEOREM.chain()


def instance(constants: dict[sp.Symbol, sp.Expr], bound: sp.Expr = THEOREM.bound) -> sp.Expr:
    """The theorem's bound, or a part of it, at these constants. Those of the radii are 0 unless they are
    given.
    """
    return bound.xreplace(dict.fromkeys((F_bar, G_bar, I_bar, J_bar, Z), sp.S.Zero) | constants)
