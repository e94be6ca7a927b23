"""The scalar inequalities at the core of the claims about runs and vectors. The slides omit them."""

from functools import partial
from typing import Any

import sympy as sp

import verify
from verify.papers.li import PAPER
from verify.papers.li.counting import delta
from verify.papers.li.set_bounds import UCB_RADIUS, N, gap

lemma = partial(verify.symbolic, paper=PAPER, role="step")
k, n = sp.symbols("k n", positive=True, integer=True)


@lemma(
    "cmab.hoeffding.level",
    source="Upper confidence bound (UCB)",
    formula=r"2\exp(-2 N r^2) \le \delta, \quad r = \sqrt{\log(1/\delta) / N}",
    reading="The left side is Hoeffding's bound on the chance that a mean of `N` rewards is off by `r`.",
)
def level() -> Any:
    """At the slide's radius, Hoeffding's bound is at most `delta`, for `delta <= 1/2`."""
    verify.assume(delta <= sp.S.Half)
    return verify.at_most(2 * sp.exp(-2 * N * UCB_RADIUS**2), delta)


@lemma(
    "cmab.ucb.pulls",
    source="Upper confidence bound (UCB)",
    formula=r"\Delta \le 2\sqrt{L / N} \implies (N + 1)\Delta \le 4 L / \Delta + \Delta",
    reading="`L = log(T)`. While all intervals hold, an arm with the gap `Delta` and `N` pulls is played "
    "again only if its gap is within twice its radius.",
)
def pulls() -> Any:
    """An arm played only while its gap is within twice its radius loses at most `4 L/Delta + Delta`."""
    log_t = sp.Symbol("L", positive=True)
    verify.assume(gap <= 2 * sp.sqrt(log_t / N))
    return verify.at_most((N + 1) * gap, 4 * log_t / gap + gap)


@lemma(
    "cmab.sum.roots",
    source="Combinatorial UCB",
    formula=r"\sum_{k=1}^n \frac{1}{\sqrt{k}} \le 2\sqrt{n}",
    reading="It sums the radii of one arm over its `n` observations.",
)
def roots() -> Any:
    """The sum of `1/sqrt(k)` up to `n` is at most `2 sqrt(n)`."""
    return verify.at_most(sp.Sum(1 / sp.sqrt(k), (k, 1, n)), 2 * sp.sqrt(n))


@lemma(
    "cmab.sum.harmonic",
    source="Result (the theorem)",
    formula=r"\sum_{k=1}^n \frac{1}{k} \le 1 + \log n",
    reading="It sums the terms in `1/N` of the two radii, and gives the main theorem its logarithm.",
)
def harmonic() -> Any:
    """The sum of `1/k` up to `n` is at most `1 + log(n)`."""
    return verify.at_most(sp.Sum(1 / k, (k, 1, n)), 1 + sp.log(n))


@lemma(
    "cmab.pmc.greedy.ratio",
    source="Application: Probabilistic Maximum Coverage",
    formula=r"1 - 1/e \le 1 - (1 - 1/K)^K",
    reading="Each of greedy's `K` picks closes a share `1/K` or more of the gap to the best set. At `K = 1` "
    "the right side is 1, so the proof is for `K >= 2`.",
)
def ratio() -> Any:
    """After `K` picks, what is left of the gap is at most `1/e` of it."""
    picks = sp.Symbol("K", positive=True, integer=True)
    verify.assume(picks >= 2)
    return verify.at_most(1 - sp.exp(-1), 1 - (1 - 1 / picks) ** picks)


@lemma(
    "cmab.pmc.smoothness.product",
    source="Application: Probabilistic Maximum Coverage",
    formula=r"|ab - xy| \le |a - x| + |b - y|",
    reading="All four are probabilities. A target is missed with a product of such chances, so this gives "
    "the smoothness of coverage, one source at a time.",
)
def product() -> Any:
    """A product of two probabilities moves by at most the sum of their moves."""
    a, b, x, y = chances = sp.symbols("a b x y", nonnegative=True)
    verify.assume(sp.And(*(chance <= 1 for chance in chances)))
    return verify.at_most(abs(a * b - x * y), abs(a - x) + abs(b - y))
