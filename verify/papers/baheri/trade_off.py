"""The steps of Theorem 6. Its two results are orders of growth, and stand in rates.py."""

import math
from functools import partial
from typing import Any

import sympy as sp
from hypothesis import strategies as st

import verify
from verify.papers.baheri import PAPER

NOTATION = {
    "A, N_a": "In Theorem 6, the set of high-level actions, and the number of rounds in which `a` is played.",
    "B": "In Theorem 6, the largest set of low-level actions under one high-level action.",
    "R_H, R_L": "The high-level regret compares the best feasible leaf with the best one under the chosen "
    "parent. The low-level regret is the rest.",
    "R_H^e, R_L^e": "The parts of those regrets that the paper puts down to exploration.",
}
step = partial(verify.symbolic, paper=PAPER, notation=NOTATION, role="step")


@step(
    "hcb.thm6.explorations",
    source="Theorem 6, step 2",
    formula=r"R_H^e = O(|A|\log T)",
    reading="We found no definition under which a round of a UCB rule is, or is not, an exploration.",
)
def explorations() -> Any:
    """Each action is explored `O(log T)` times."""
    verify.inconclusive("No experiment can test it: the paper does not define which rounds explore.")


@verify.always(
    "hcb.thm6.jensen",
    given={"counts": st.lists(st.integers(1, 10**6), min_size=1, max_size=10)},
    paper=PAPER,
    notation=NOTATION,
    role="step",
    rests_on=["hcb.thm6.jensen.tangent"],
    budget=verify.Budget(instances=1000),
    control={"extra": 1},
    control_statement="They sum to at most `|A| log(T/(|A| + 1))`.",
    source="Theorem 6, step 3",
    formula=r"\sum_{a \in A} \log N_a \le |A| \log\frac{T}{|A|}",
    reading="Every count is at least 1, and the counts sum to `T`.",
)
def jensen(counts: list[int], extra: int = 0) -> Any:
    """The logarithms of the counts sum to at most `|A| log(T/|A|)`."""
    return verify.at_most(
        sum(map(math.log, counts)), len(counts) * math.log(sum(counts) / (len(counts) + extra))
    )


@step(
    "hcb.thm6.jensen.tangent",
    source="Theorem 6, step 3",
    formula=r"\log N \le \log m + \frac{N - m}{m}",
    reading="The scalar core of Jensen's inequality. At `m = T/|A|`, the actions' last terms sum to 0.",
)
def tangent() -> Any:
    """The logarithm lies below each of its tangents."""
    count, mean = sp.symbols("N m", positive=True)
    return verify.at_most(sp.log(count), sp.log(mean) + (count - mean) / mean)


@step(
    "hcb.thm6.mediant",
    control={"pick": sp.Min},
    control_statement="A ratio of sums is at most the smaller of the two ratios.",
    source="Theorem 6, step 4",
    formula=r"\frac{a + b}{c + d} \le \max\left(\frac{a}{c}, \frac{b}{d}\right)",
    reading="Both denominators are positive.",
)
def mediant(pick: Any = sp.Max) -> Any:
    """A ratio of sums is at most the larger of the two ratios."""
    (a, b), (c, d) = sp.symbols("a b", nonnegative=True), sp.symbols("c d", positive=True)
    return verify.at_most((a + b) / (c + d), pick(a / c, b / d))


@step(
    "hcb.thm6.quotient",
    source="Theorem 6, step 4",
    formula=r"R_H^e = O(|A|\log T),\; R_L^e = O(|A||B|\log T) \implies R_H^e / R_L^e = O(1 / |B|)",
    reading="The proof states this ratio with only the bounds of steps 2 and 3 in hand. The counterexample "
    "writes `R_H` and `R_L` for the two regrets of exploring, and `A` and `B` for the sizes of those sets.",
    note="A bound on a ratio needs a lower bound on its denominator, and step 3 gives an upper one.",
)
def quotient() -> Any:
    """The upper bounds on the two regrets of exploring make their ratio `O(1/|B|)`."""
    high, low, parents, children, rounds = growing = sp.symbols("R_H R_L A B T", positive=True)
    verify.assume(high <= parents * sp.log(rounds))
    verify.assume(low <= parents * children * sp.log(rounds))
    return verify.big_o(high / low, 1 / children, *growing)
