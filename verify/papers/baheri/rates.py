"""The orders of growth that Theorems 1, 4, 5 and 6 state."""

from functools import partial
from typing import Any

import sympy as sp

import verify
from verify.papers import baheri
from verify.papers.baheri import PAPER, analysis, bounds, ramp, trade_off
from verify.papers.baheri.bounds import H, T, d

NOTATION = {
    **baheri.NOTATION,
    r"\alpha_T = \sqrt{d\log((1 + T / \lambda) / \delta)} + 1": "The radius in the proof of Theorem 1.",
    **trade_off.NOTATION,
}
symbolic = partial(verify.symbolic, paper=PAPER, notation=NOTATION)
_FIXED_DELTA = "The order is read as `T` and `d` grow, with `delta` and `lambda` fixed."
_ON_THE_RAMP = (
    "The order is read as `T` grows, with all else fixed. The ramp, which the counterexample defines, "
    "is a family of noise-free instances with `d = 2` on which the regret is at least a closed form `f`, of "
    "order `sqrt(T) log(T)`."
)
_SMALL_EXCESS = (
    "At fixed `d` the excess is only a factor `sqrt(log(T))`, and Theorem 1's order holds at `delta = 1/T`. "
    "The regret is `O(d sqrt(T) log(T))`: see hcb.thm1.repaired and hcb.thm1.order."
)
_ORDER_1 = r"O\left(\sqrt{dT\log(\lambda + T/d)} + d\sqrt{T}\log(1/\delta)\right)"
_ORDER_4 = r"O\left(\sqrt{dT\log(\lambda T + T/d)}\,\log(1/\delta)\right)"


def on_the_ramp(order: Any) -> Any:
    runs = [({T: rounds}, ramp.regret(rounds)) for rounds in ramp.HORIZONS]
    f, g = ramp.least_regret(2, 1), order.subs(ramp.fixed(2, 1))
    return verify.big_o(f, g, T, runs=runs, because=ramp.because(2, 1), details=ramp.description(2, 1))


@symbolic(
    "hcb.thm1",
    source="Theorem 1",
    rests_on=["hcb.thm1.explicit", "hcb.thm1.low-level", "hcb.thm1.simplify"],
    formula=rf"R_T \le {_ORDER_1}",
    reading=_ON_THE_RAMP,
    note=_SMALL_EXCESS,
)
def theorem_1() -> Any:
    """With probability `1 - delta`, `R_T` is `O(sqrt(d T log(lambda + T/d)) + d sqrt(T) log(1/delta))`."""
    return on_the_ramp(bounds.ORDER_1)


@symbolic(
    "hcb.thm1.simplify",
    role="step",
    source="Theorem 1, step 3",
    formula=rf"2\alpha_T\sqrt{{2T\Gamma_T}} + 2\sqrt{{\lambda}}S = {_ORDER_1}",
    reading=_FIXED_DELTA,
    note=_SMALL_EXCESS,
)
def simplify_1() -> Any:
    """The explicit bound of Theorem 1 is of the stated order."""
    return verify.big_o(bounds.EXPLICIT_1, bounds.ORDER_1, T, d)


@symbolic(
    "hcb.thm1.order",
    source="Theorem 1",
    repairs="hcb.thm1.simplify",
    rests_on=["hcb.thm1.repaired.chain"],
    control={"power": sp.Rational(1, 2)},
    control_statement="`B_T` is `O(d sqrt(T log(T)))`.",
    formula=r"B_T = O\left(d\sqrt{T}\log T\right)",
    reading=_FIXED_DELTA,
)
def order(power: Any = 1) -> Any:
    """`B_T` is `O(d sqrt(T) log(T))`."""
    return verify.big_o(analysis.B, d * sp.sqrt(T) * sp.log(T) ** power, T, d)


@symbolic(
    "hcb.thm4",
    source="Theorem 4",
    rests_on=["hcb.thm4.explicit", "hcb.thm4.low-level", "hcb.thm4.simplify"],
    formula=rf"R_T \le {_ORDER_4}",
    reading=_ON_THE_RAMP,
    note=_SMALL_EXCESS,
)
def theorem_4() -> Any:
    """With probability `1 - delta`, `R_T` is `O(sqrt(d T log(lambda T + T/d)) log(1/delta))`."""
    return on_the_ramp(bounds.ORDER_4)


@symbolic(
    "hcb.thm4.low-level",
    role="step",
    source="Theorem 4, step 3",
    formula=r"R_T^L \le C\sqrt{T\log(1/\delta)}",
    reading="The proof assumes this of some low-level algorithm. The theorem is about HC-UCB, so we test the "
    f"rule of section 2. {_ON_THE_RAMP}",
    note="Another low-level algorithm may meet the assumption, but the paper names none. The excess is a "
    "factor `log(T)`.",
)
def low_level() -> Any:
    """With probability `1 - delta/2`, the low-level regret is at most `C sqrt(T log(1/delta))`."""
    runs = [({T: rounds}, ramp.low_level_regret(rounds)) for rounds in ramp.HORIZONS]
    stated = sp.sqrt(T * sp.log(1 / bounds.delta)).subs(ramp.fixed(2, 2))
    details = ramp.description(2, 2, ramp.ONE_PARENT)
    return verify.big_o(
        ramp.least_regret(2, 2), stated, T, runs=runs, because=ramp.because(2, 2), details=details
    )


@symbolic(
    "hcb.thm4.simplify",
    role="step",
    source="Theorem 4, step 4",
    formula=rf"2\beta_T\sqrt{{T\Gamma_T}} = {_ORDER_4}",
    reading=_FIXED_DELTA,
    note=_SMALL_EXCESS,
)
def simplify_4() -> Any:
    """The explicit bound of Theorem 4 is of the stated order."""
    return verify.big_o(bounds.EXPLICIT_4, bounds.ORDER_4, T, d)


@symbolic(
    "hcb.thm4.repaired",
    source="Theorem 4",
    repairs="hcb.thm4",
    rests_on=["hcb.thm4.explicit"],
    formula=r"2\beta_T\sqrt{T\Gamma_T} = O\left(d\sqrt{T}\log T\right)",
    reading=f"{_FIXED_DELTA} That it bounds the regret is hcb.thm4.explicit, which is not proved.",
)
def repaired_4() -> Any:
    """The explicit bound of Theorem 4 is `O(d sqrt(T) log(T))`."""
    return verify.big_o(bounds.EXPLICIT_4, d * sp.sqrt(T) * sp.log(T), T, d)


@symbolic(
    "hcb.thm5.limit",
    role="step",
    source="Theorem 5, step 2",
    control={"power": sp.Rational(1, 2)},
    control_statement="`B_T/sqrt(T)` is `O(1/log(T))`.",
    formula=r"\lim_{T \to \infty} B_T / T = 0",
    reading="With `B_T` in place of the order that the paper starts from. It is shown as "
    "`B_T/T = O(1/log(T))`.",
)
def limit(power: Any = 1) -> Any:
    """`B_T/T` tends to 0."""
    return verify.big_o(analysis.B / T**power, 1 / sp.log(T), T)


@symbolic(
    "hcb.thm6.sum",
    source="Theorem 6",
    rests_on=["hcb.thm6.explorations", "hcb.thm6.jensen", "hcb.thm6.exploitation"],
    formula=r"R_H + R_L \le O\left(\sqrt{dT\log T}\right)",
    reading=f"`R_H + R_L` is the whole regret. {_ON_THE_RAMP}",
    note=_SMALL_EXCESS,
)
def theorem_6_sum() -> Any:
    """The high-level and low-level regrets sum to `O(sqrt(d T log(T)))`."""
    return on_the_ramp(bounds.ORDER_6)


@symbolic(
    "hcb.thm6.exploitation",
    role="step",
    source="Theorem 6, step 4",
    formula=r"2\beta_T\sqrt{T\Gamma_T} = O\left(\sqrt{dT\log T}\right)",
    reading="The proof takes this order for the regret of exploiting from the standard analysis of UCB. We "
    f"read that as the explicit bound that the paper derives for Theorem 4. {_FIXED_DELTA}",
    note="Each of `beta_T` and `sqrt(Gamma_T)` can have the order `sqrt(d log(T))`, and the stated order has "
    "room for only one of them.",
)
def exploitation() -> Any:
    """The standard analysis of UCB gives a bound of order `sqrt(d T log(T))`."""
    return verify.big_o(bounds.EXPLICIT_4, bounds.ORDER_6, T, d)


@symbolic(
    "hcb.thm6.sum.repaired",
    source="Theorem 6",
    repairs="hcb.thm6.sum",
    rests_on=["hcb.thm1.repaired"],
    formula=r"B_T = O\left(d\sqrt{T}\log T\right)",
    reading=f"`R_H + R_L` is the whole regret, so hcb.thm1.repaired bounds it by `B_T`, with no need to "
    f"split off exploration. What is proved here is the order of that bound. {_FIXED_DELTA}",
)
def repaired_6() -> Any:
    """The bound on the sum of the high-level and low-level regrets is `O(d sqrt(T) log(T))`."""
    return order()


@symbolic(
    "hcb.thm6.ratio",
    source="Theorem 6",
    rests_on=["hcb.thm6.explorations", "hcb.thm6.mediant", "hcb.thm6.quotient"],
    formula=r"R_H / R_L = O(\log T)",
    reading="One round makes `R_L = 1/2`, and then the ramp runs with each arm an only child. The "
    "counterexample defines it in full.",
    note="Nothing bounds `R_L` from below, so the ratio can grow as fast as `R_H`, and no bound on it is "
    "much better than that on the sum. The sum is still sublinear: see hcb.thm6.sum.repaired.",
)
def theorem_6_ratio() -> Any:
    """The ratio of high-level to low-level regret is `O(log(T))`."""
    runs = [({T: rounds}, ramp.regret_ratio(rounds)) for rounds in ramp.HORIZONS]
    f, because = 2 * ramp.least_regret(3, 2), ramp.because(3, 2)
    return verify.big_o(
        f, sp.log(T), T, runs=runs, because=because, details=ramp.description(3, 2, ramp.BY_LEVEL)
    )


@symbolic(
    "hcb.thm7.near-optimal",
    source="Theorem 7, implication",
    formula=r"\sqrt{dT\log(\lambda + T/d)} + d\sqrt{T}\log(1/\delta) = \tilde O\left(\sqrt{dHT}\right)",
    reading=f"The paper's upper bound is that of Theorem 1, and its lower bound that of Theorem 7. "
    f"{_FIXED_DELTA}",
    note="They differ by `sqrt(d)`. The order that Theorem 4 states would match, but its proof reaches only "
    "`d sqrt(T)`, up to logarithms: see hcb.thm4.simplify. This compares two bounds, and not HC-UCB with "
    "the best learner.",
)
def near_optimal() -> Any:
    """The upper bound matches the lower bound up to logarithmic factors."""
    return verify.big_o_tilde(bounds.ORDER_1, sp.sqrt(d * H * T), T, d)


@symbolic(
    "hcb.thm7.near-optimal.repaired",
    source="Theorem 7, implication",
    repairs="hcb.thm7.near-optimal",
    rests_on=["hcb.thm1.repaired.chain"],
    formula=r"B_T = \tilde O\left(\sqrt{d}\,\sqrt{dHT}\right)",
    reading=_FIXED_DELTA,
)
def within_root_d() -> Any:
    """`B_T` is within `sqrt(d)` of the stated lower bound, up to logarithmic factors."""
    return verify.big_o_tilde(analysis.B, sp.sqrt(d) * sp.sqrt(d * H * T), T, d)
