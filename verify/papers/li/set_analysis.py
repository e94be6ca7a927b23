"""The regret of UCB, of CUCB and of CUCB-MT on PMC-GD at any size, from their intervals to their bounds."""

from functools import partial

import sympy as sp

import verify
from verify.papers.derivation import Derivation, sequences, typeset
from verify.papers.li import PAPER, set_bounds
from verify.papers.li.counting import ARMS, ROUNDS, T, counted, i, m, t, w, with_failure, x, z
from verify.papers.li.notation import BANDITS, COUNTING, COVERAGE
from verify.papers.li.set_bounds import GOODS_LEVEL, B, K, L, U, r_max

step = partial(verify.symbolic, paper=PAPER, notation=BANDITS | COUNTING, role="step")
UCB_SLIDE = "Upper confidence bound (UCB)"

(gap,) = sequences("Delta", positive=True)
mu, estimate, upper = sequences("mu muhat U")
earlier, chosen = sequences("n y", nonnegative=True)
best = sp.Symbol("mu_best", real=True)
_AT_ONE_OVER_T = {L: sp.log(T)}
_MISSED = 2 * m / T  # The chance that some interval fails, by cmab.hoeffding.union.

UCB = (
    Derivation(sp.Sum(gap[i] * (earlier[i] + 1), ARMS))
    .given(
        sp.Eq(gap[i], best - mu[i]),
        sp.sqrt(earlier[i]) * (estimate[i] - mu[i]) <= sp.sqrt(L),
        sp.sqrt(earlier[i]) * (best - estimate[i]) <= sp.sqrt(L),
        over=(ARMS,),
    )
    .since(earlier[i] <= 4 * L / gap[i] ** 2)
)
_EACH_ARM = sp.expand(UCB.bound.function)
ARM_REGRET = _EACH_ARM.xreplace({gap[i]: set_bounds.gap})
UCB_FAILURE = with_failure(sp.S.Zero, _MISSED, T)


@step(
    "cmab.ucb.chain",
    source=UCB_SLIDE,
    rests_on=["cmab.hoeffding.union", "cmab.ucb.rule", "cmab.ucb.pulls"],
    reading="The sum is over the worse arms, and `L = log(1/delta)`. Before its last pull, arm `i` had `n_i` "
    "pulls and the estimate `hat(mu)_i`. Its interval held, and its index was at least the best arm's, and "
    "so at least `mu_best`. Both hypotheses are multiplied by `sqrt(n_i)`, so that they cover `n_i = 0`.",
)
def ucb() -> verify.Comparison:
    """While all intervals hold, UCB's regret is at most the sum of `4 L/Delta_i + Delta_i`."""
    return UCB.equals(sp.Sum(_EACH_ARM, ARMS)).chain()


@step(
    "cmab.ucb.gap-free",
    source=UCB_SLIDE,
    rests_on=["cmab.ucb.chain"],
    reading="Arm `i` is pulled `N_i` times. Gaps below `epsilon` cost `epsilon` a round at most, and the "
    "others keep their bound. The best `epsilon` is derived.",
)
def gap_free() -> list[verify.Comparison]:
    """Whatever the gaps, the regret is then at most `4 sqrt(m T L) + m`."""
    (pulls,), cut = sequences("N", nonnegative=True), sp.Symbol("epsilon", positive=True)
    split = (
        Derivation(sp.Sum(gap[i] * pulls[i], ARMS))
        .given(gap[i] <= 1, gap[i] * pulls[i] <= _EACH_ARM, over=(ARMS,))
        .at_most(sp.Sum(cut * pulls[i] + 4 * L / cut + 1, ARMS))
        .equals(cut * sp.Sum(pulls[i], ARMS) + 4 * m * L / cut + m)
        .by(sp.Sum(pulls[i], ARMS) <= T)
    )
    choice, least = verify.minimise(split.bound, cut)
    return [split.chain(), verify.equal(split.bound.subs(cut, choice), least)]


def _played(term: sp.Expr) -> sp.Expr:
    """The sum over the rounds in which arm i is played."""
    return sp.Sum(x[t, i] * term, ROUNDS)


_COUNTED = counted(_played, z[t, i], w[t, i])
WIDTHS = (
    Derivation(sp.Sum(_played(w[t, i]), ARMS))
    .by(_COUNTED.widths, over=(ARMS,))
    .at_most(2 * sp.sqrt(m * sp.Sum(_played(1), ARMS)))
    .equals(2 * sp.sqrt(m * sp.Sum(sp.Sum(x[t, i], ARMS), ROUNDS)))
    .given(sp.Sum(x[t, i], ARMS) <= K, over=(ROUNDS,))
    .at_most(2 * sp.sqrt(m * K * T))
)


@step(
    "cmab.cucb.widths",
    source="Combinatorial UCB",
    rests_on=["cmab.counting"],
    reading="At most `K` arms are played in a round.",
)
def widths() -> verify.Comparison:
    """The widths of all the arms played sum to at most `2 sqrt(m K T)`."""
    return WIDTHS.chain()


def _over_rounds(term: sp.Expr) -> sp.Expr:
    return sp.Sum(sp.Sum(term, ARMS), ROUNDS)


CUCB = (
    Derivation(_over_rounds((chosen[i] - x[t, i]) * mu[i]))
    .given(mu[i] <= upper[t, i], upper[t, i] <= estimate[t, i] + sp.sqrt(L) * w[t, i], over=(ARMS, ROUNDS))
    .given(estimate[t, i] <= mu[i] + z[t, i] + sp.sqrt(L) * w[t, i], over=(ARMS, ROUNDS))
    .at_most(_over_rounds(chosen[i] * upper[t, i] - x[t, i] * mu[i]))
    .given(sp.Sum(chosen[i] * upper[t, i], ARMS) <= sp.Sum(x[t, i] * upper[t, i], ARMS), over=(ROUNDS,))
    .at_most(_over_rounds(x[t, i] * (upper[t, i] - mu[i])))
    .at_most(_over_rounds(x[t, i] * (z[t, i] + 2 * sp.sqrt(L) * w[t, i])))
    .equals(sp.Sum(_played(z[t, i]), ARMS) + 2 * sp.sqrt(L) * WIDTHS.start)
    .by(WIDTHS.conclusion)
    .given(_COUNTED.unseen, over=(ARMS,))
    .since(sp.Sum(_played(z[t, i]), ARMS) <= m)
)
CUCB_REGRET = with_failure(CUCB.bound, _MISSED, K * T).xreplace(_AT_ONE_OVER_T)
TRIGGER_REGRET = with_failure(B * CUCB.bound, _MISSED, r_max * T).xreplace(_AT_ONE_OVER_T)


@step(
    "cmab.cucb.chain",
    source="Combinatorial UCB",
    rests_on=["cmab.cucb.coverage", "cmab.cucb.rule", "cmab.cucb.widths", "cmab.counting"],
    reading="`y_i` is 1 for the arms of the best set, and `L = log(1/delta)`. `U` is the index clipped at 1, "
    "which keeps the order of the indices. An unseen arm has `hat(mu) = 1`.",
)
def cucb() -> verify.Comparison:
    """While all intervals hold, CUCB's regret is at most `m + 4 sqrt(m K T L)`."""
    return CUCB.chain()


_level = sp.Symbol("C", positive=True)
_loss, _exploring = sequences("Delta e", nonnegative=True)
GOODS = (
    Derivation(sp.Sum(_loss[t], ROUNDS))
    .by(_loss[t] <= K * _exploring[t] + 2 * sp.sqrt(_level) * sp.Sum(x[t, i] * w[t, i], ARMS), over=(ROUNDS,))
    .equals(K * sp.Sum(_exploring[t], ROUNDS) + 2 * sp.sqrt(_level) * WIDTHS.start)
    .by(WIDTHS.conclusion, sp.Sum(_exploring[t], ROUNDS) <= sp.ceiling(m / K))
    .since(sp.ceiling(m / K) <= m / K + 1)
)
GOODS_REGRET = sp.expand(GOODS.bound).xreplace({m: U, _level: GOODS_LEVEL})
GOODS_FORMULA = typeset(GOODS_REGRET)


@step(
    "cmab.pmc.chain",
    source="Application: Probabilistic Maximum Coverage",
    notation=COVERAGE | COUNTING,
    rests_on=["cmab.pmc.coverage", "cmab.pmc.oracle", "cmab.cucb.widths"],
    reading="There are `m = U` sources, and `b_u = sqrt(C) w`. `Delta_t` is the positive part of a round's "
    "`alpha`-regret. `e_t` is 1 while some source is unseen, and those are taken first.",
)
def goods() -> verify.Comparison:
    """On covered runs, the `alpha`-regret in PMC-GD is at most `m + K + 4 sqrt(C m K T)`."""
    return GOODS.chain()
