"""The PMC-GD rate as a case of the main theorem, and its saving over the per-edge baseline."""

from typing import Any

import numpy as np
import sympy as sp
from hypothesis import strategies as st

import hcb
import verify
from verify.papers.derivation import Derivation, sequences, within_rate
from verify.papers.gaps import worst_over
from verify.papers.li import PAPER, theorem
from verify.papers.li.counting import ARMS, T, delta, i, m, w, z
from verify.papers.li.coverage import SLIDE
from verify.papers.li.coverage_regret import ALPHA, alpha_regret_of, few_good
from verify.papers.li.notation import COUNTING, COVERAGE, MAIN_THEOREM
from verify.papers.li.set_analysis import GOODS_REGRET, TRIGGER_REGRET
from verify.papers.li.set_bounds import GOODS_LEVEL, B, K, U, V, evaluate

GAPS = 2.0 ** -np.arange(6)
BERNSTEIN = (
    "The baseline has Hoeffding radii. The gain mostly vanishes against per-edge Bernstein radii, whose "
    "sum over a row is also of order `sqrt(V/N)`, because the row sums to at most 1."
)


_F, (_q,) = sp.Symbol("F", positive=True), sequences("q", nonnegative=True)
SQUARES = (
    Derivation(sp.Sum(_q[i] * _F**2, ARMS))
    .equals(_F**2 * sp.Sum(_q[i], ARMS))
    .by(sp.Eq(sp.Sum(_q[i], ARMS), K))
)
_SIZES = {m: U, theorem.d: V, theorem.w_bar: 1, theorem.r_max: K}
BY_THE_THEOREM = theorem.instance(_SIZES | {theorem.F_bar: SQUARES.bound.subs(_F**2, GOODS_LEVEL)})
INSTANCE = (
    "An arm is a source, so `m = U` and `d = V`. `F^2 = 2 (V + 1) L`, `G = I = J = Z = 0`, `bar(w) = 1`, "
    "`r_max = K` and `delta = 1/T`."
)


@verify.symbolic(
    "cmab.pmc.constants",
    paper=PAPER,
    notation=COVERAGE | COUNTING,
    source=SLIDE,
    role="step",
    rests_on=["cmab.pmc.coverage", "cmab.pmc.oracle"],
    reading="`q_i` is 1 for the `K` sources chosen, and `Delta` is a covered round's `alpha`-regret. With no "
    "unseen source among them it is at most twice their radii `F w`, and in any case at most `V`.",
    note="The slide's smoothness condition fails with weights of 1, by cmab.pmc.smoothness.signed. So the "
    "oracle's guarantee takes the place of the theorem's decomposition, and gives its last line directly.",
)
def constants() -> Any:
    """PMC-GD meets the main theorem's bound on one round, with `bar(F) = K F^2`."""
    loss, radii, unseen = (
        sp.Symbol("Delta", real=True),
        sp.Sum(_q[i] * w[i], ARMS),
        sp.Sum(_q[i] * z[i], ARMS),
    )
    verify.assume((loss <= V) & ((unseen >= 1) | (loss <= 2 * _F * radii)))
    each = theorem.arm_loss(_F * w[i], sp.S.Zero, z[i]).xreplace(_SIZES)
    return [
        verify.chain(loss, "<=", 2 * _F * radii + V * unseen, "==", sp.Sum(_q[i] * each, ARMS)),
        SQUARES.chain(),
    ]


@verify.in_expectation(
    "cmab.theorem.pmc",
    {"problem": few_good(2), "rounds": st.just(200_000)},
    within=lambda problem, rounds: (0, rounds * ALPHA * problem.optimal_value),
    paper=PAPER,
    notation=COVERAGE | MAIN_THEOREM,
    source=theorem.SLIDE,
    reading=f"{INSTANCE} Each round counts the positive part of its `alpha`-regret, as the proof allows.",
    note="The bound is loose, so only a gross fault breaks it. cmab.pmc.rule catches the others.",
    formula=theorem.FORMULA,
    rests_on=["cmab.theorem.chain", "cmab.pmc.constants"],
    control={"make": "random"},
    control_statement="The same bound for a learner that plays at random.",
    budget=verify.Budget(instances=12, samples=30),
    deep=verify.Budget(instances=24, samples=96, given={"rounds": 2_000_000}),
)
def main_theorem(rng: Any, problem: hcb.Coverage, rounds: int, make: str = "cucb-mt") -> Any:
    """In PMC-GD, where `alpha = 1 - 1/e`, CUCB-MT's mean `alpha`-regret is within the main theorem's."""
    run = hcb.simulate(make, problem, rounds, rng, checkpoints=np.arange(1, rounds + 1))
    sources, targets = problem.probabilities.shape
    bound = evaluate(BY_THE_THEOREM, U=sources, V=targets, K=problem.k, T=rounds, delta=run.spec.delta)
    return verify.at_most(alpha_regret_of(run, problem, ALPHA), bound)


@verify.symbolic(
    "cmab.pmc.rate",
    paper=PAPER,
    notation=COVERAGE,
    source=SLIDE,
    reading=INSTANCE,
    note="`U V` pays for unseen sources, and `K <= U` for failed concentration. The slide omits both, and "
    "they are the smaller terms once `T >= U V`.",
    formula=r"\text{each bound} = O(\sqrt{K U V T \log(UT)} + UV + K)",
    rests_on=["cmab.theorem.chain", "cmab.pmc.constants", "cmab.pmc.chain"],
    control={"power": sp.Rational(1, 2)},
    control_statement="The same with `sqrt(V)` in place of `V` under the root.",
)
def rate(power: Any = 1) -> Any:
    """The main theorem gives PMC-GD the rate `sqrt(K U V T)`, up to a logarithm, as does our own bound."""
    stated = sp.sqrt(K * U * V**power * T * sp.log(U * T)) + U * V + K
    by_the_theorem, own = (bound.subs(delta, 1 / T) for bound in (BY_THE_THEOREM, GOODS_REGRET))
    return [*within_rate(by_the_theorem, stated, K, U, V, T), verify.big_o(own, stated, K, U, V, T)]


@verify.symbolic(
    "cmab.pmc.saving.rate",
    paper=PAPER,
    notation=COVERAGE,
    source=SLIDE,
    reading="The existing work is the triggering bound with an arm per edge: `U V` arms, `K V` a round, "
    "and `B = 1`.",
    note=f"This is a ratio of upper bounds. {BERNSTEIN}",
    formula=r"\sqrt{UV \cdot KV \cdot T} / \sqrt{KUVT} = \sqrt{V}",
    rests_on=["cmab.pmc.rate", "cmab.trigger.regret"],
    control={"power": 2},
    control_statement="It is of order `V` times that rate.",
)
def saving_rate(power: int = 1) -> Any:
    """The per-edge bound's leading term is of order `sqrt(V)` times the PMC-GD rate."""
    per_edge = TRIGGER_REGRET.subs({m: U * V, K: K * V, B: 1}, simultaneous=True)
    ratio = sp.limit(per_edge / sp.sqrt(K * U * V * T * sp.log(T)), T, sp.oo)
    return [verify.big_o(ratio, sp.sqrt(V**power), K, U, V), verify.big_o(sp.sqrt(V**power), ratio, K, U, V)]


def worst_regret(rng: np.random.Generator, make: str, sources: int, targets: int, rounds: int) -> float:
    """The largest regret over a grid of gaps, when each source spreads evenly and one has more to give."""
    best = np.arange(sources) == rng.integers(sources)

    def regret(gap: float) -> Any:
        rows = np.outer(0.5 + gap * (best - 0.5), np.ones(targets) / targets)
        return hcb.simulate(make, hcb.Coverage(rows, 1, True), rounds, rng).regret[-1]

    return float(worst_over(GAPS, rounds, regret))


def saving_plot(rng: np.random.Generator) -> verify.Plot:
    targets = [2, 4, 8, 16, 32]
    curves = {
        make: [[worst_regret(rng, make, 2, size, 20_000) for size in targets] for _ in range(3)]
        for make in ("cucb-mt", "per-edge-cucb")
    }
    title = "Shorter runs than the test's: PMC-GD with two sources and T = 20,000, at the worst gap"
    return verify.Plot(title, targets, curves, x_label="targets V", y_label="regret", log=True)


@verify.growth(
    "cmab.pmc.saving",
    {"sources": st.integers(2, 3), "rounds": st.just(30_000)},
    horizons=(4, 32),
    below=0.75,
    paper=PAPER,
    notation=COVERAGE,
    source=SLIDE,
    reading="The exponent is in the number of targets `V`, at a fixed `T`. Regret is the worst case over "
    "gaps from `1/32` to 1. The slide's rate has the exponent `1/2`, and the per-edge bound has 1.",
    note=BERNSTEIN,
    formula=r"\log(R_{V_2} / R_{V_1}) / \log(V_2 / V_1) < 3/4",
    rests_on=["cmab.pmc.rule", "cmab.pmc.baseline.rule"],
    control={"make": "per-edge-cucb"},
    control_statement="The per-edge baseline's exponent is below `3/4` too.",
    plot=saving_plot,
)
def saving(rng: Any, horizons: tuple[int, int], sources: int, rounds: int, make: str = "cucb-mt") -> Any:
    """In PMC-GD, CUCB-MT's regret grows with an exponent below `3/4` in `V`. The per-edge baseline's does
    not.
    """
    return [worst_regret(rng, make, sources, targets, rounds) for targets in horizons]
