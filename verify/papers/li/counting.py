"""What every analysis of the slides shares: the sums of one arm's widths, and the price of a failure."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import sympy as sp

import verify
from verify.papers.derivation import Derivation, counts, sequences
from verify.papers.li import PAPER
from verify.papers.li.notation import COUNTING

step = partial(verify.symbolic, paper=PAPER, notation=COUNTING, role="step", source="Analysis")

T, m, n, t, i, j = counts("T m n t i j")  # Rounds, arms, outcomes of a finite space, and an index of each.
ROUNDS, ARMS, OUTCOMES = (t, 1, T), (i, 1, m), (j, 1, n)
w, z, x, p = sequences("w z x p", nonnegative=True)
delta = sp.Symbol("delta", positive=True)


class Counted(NamedTuple):
    """Bounds on the sums of z, w and w^2 over the rounds in which one arm is triggered."""

    unseen: sp.Rel
    widths: sp.Rel
    squares: sp.Rel


def counted(total: Callable[[sp.Expr], sp.Expr], unseen: sp.Expr, width: sp.Expr) -> Counted:
    """`total` sums a term over those rounds, in one run or in the mean."""
    return Counted(
        total(unseen) <= 1, total(width) <= 2 * sp.sqrt(total(sp.S.One)), total(width**2) <= 1 + sp.log(T)
    )


def mean(term: sp.Expr) -> sp.Expr:
    return sp.Sum(p[j] * term, OUTCOMES)


@step(
    "cmab.counting.round",
    reading="`x` is 1 if the arm is triggered in this round, and otherwise 0. It was seen `N` times before.",
)
def one_round() -> list[verify.Comparison]:
    """In one round, each of `x z`, `x w` and `x w^2` is at most the rise of a potential of the count."""
    count, triggered = sp.symbols("N x", nonnegative=True, integer=True)
    unseen, width = sp.symbols("z w", nonnegative=True)
    verify.assume(triggered <= 1)
    never = sp.Eq(count, 0) & sp.Eq(unseen, 1) & sp.Eq(width, 0)
    verify.assume(never | ((count >= 1) & sp.Eq(unseen, 0) & sp.Eq(count * width**2, 1)))
    rises = _rises(count, count + triggered)
    return [
        verify.at_most(triggered * term, rise)
        for term, rise in zip((unseen, width, width**2), rises, strict=True)
    ]


def _potentials(count: sp.Expr) -> list[sp.Expr]:
    return [sp.Min(1, count), 2 * sp.sqrt(sp.Max(0, count - 1)), sp.log(sp.Max(1, 2 * count - 1))]


def _rises(before: sp.Expr, after: sp.Expr) -> list[sp.Expr]:
    return [new - old for old, new in zip(_potentials(before), _potentials(after), strict=True)]


@step(
    "cmab.counting",
    rests_on=["cmab.counting.round"],
    reading="`N_t` counts the arm's observations after round `t`. Each sum telescopes.",
)
def one_run() -> list[verify.Comparison]:
    """An arm that is triggered `N` times is unseen once at most. Its widths sum to at most `2 sqrt(N)`, and
    their squares to at most `1 + log(T)`.
    """
    (count,) = sequences("N", nonnegative=True)
    lemmas = counted(lambda term: sp.Sum(x[t] * term, ROUNDS), z[t], w[t])
    verify.assume(sp.Eq(count[T], sp.Sum(x[t], ROUNDS)) & (count[T] <= T))
    parts = zip(
        lemmas, _rises(count[t - 1], count[t]), _rises(count[0], count[T]), _potentials(count[T]), strict=True
    )
    return [
        Derivation(lemma.lhs)
        .by(lemma.lhs.function <= rise, over=(ROUNDS,))
        .equals(whole)
        .at_most(last)
        .at_most(lemma.rhs)
        .chain()
        for lemma, rise, whole, last in parts
    ]


@step(
    "cmab.counting.mean",
    rests_on=["cmab.counting"],
    reading="First, `j` is a history, `f` depends only on it, and the next round has the outcome `k` with "
    "the chance `P`. Then `j` is a whole run, in which the widths sum to `W` and the arm is triggered `N` "
    "times. The other two bounds of cmab.counting are constants, and hold in the mean as they are.",
)
def in_the_mean() -> list[verify.Comparison]:
    """In the mean, an arm's triggering probability `q` may stand for its being triggered, and the bound
    `2 sqrt(N)` holds of the mean count.
    """
    k, outcomes = counts("k K")
    q, f, chance, widths, count = sequences("q f P W N", nonnegative=True)
    verify.assume(sp.Eq(mean(1), 1))
    equivalence = (
        Derivation(mean(q[j] * f[j]))
        .by(sp.Eq(q[j], sp.Sum(chance[j, k] * x[j, k], (k, 1, outcomes))), over=(OUTCOMES,))
        .equals(sp.Sum(p[j] * chance[j, k] * x[j, k] * f[j], (k, 1, outcomes), OUTCOMES))
    )
    jensen = (
        Derivation(mean(widths[j]))
        .by(widths[j] <= 2 * sp.sqrt(count[j]), over=(OUTCOMES,))
        .at_most(2 * sp.sqrt(mean(count[j])))
    )
    return [equivalence.chain(), jensen.chain()]


_covered, _worst = sp.symbols("B R_max", nonnegative=True)
_regret, _failed = sequences("R y", nonnegative=True)
_FAILURE = (
    Derivation(mean(_regret[j]))
    .given(sp.Eq(mean(1), 1))
    .by(_regret[j] <= _covered + _worst * _failed[j], over=(OUTCOMES,))
    .equals(_covered + _worst * mean(_failed[j]))
    .by(mean(_failed[j]) <= delta)
)


@step(
    "cmab.failure",
    reading="The run `j` has the chance `p_j` and the regret `R_j`, and `y_j` is 1 if concentration fails in "
    "it. The regret is at most `B` if it does not, and at most `R_max` in any case.",
)
def failure() -> verify.Comparison:
    """A bound that holds but for a probability `delta` holds in the mean, with `delta R_max` added."""
    return _FAILURE.chain()


def with_failure(covered: sp.Expr, chance: sp.Expr, worst: sp.Expr) -> sp.Expr:
    """The bound of cmab.failure on the mean regret."""
    return _FAILURE.bound.xreplace({_covered: covered, delta: chance, _worst: worst})
