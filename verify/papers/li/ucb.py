"""The regret of UCB and of top-K CUCB."""

from typing import Any

import numpy as np
import sympy as sp
from hypothesis import strategies as st

import hcb
import verify
from verify.papers.derivation import typeset
from verify.papers.li import PAPER
from verify.papers.li.counting import T, m
from verify.papers.li.notation import BANDITS
from verify.papers.li.set_analysis import ARM_REGRET, CUCB_REGRET, UCB_FAILURE
from verify.papers.li.set_bounds import L, evaluate, gap
from verify.strategies import bandits

SLIDE = "Upper confidence bound (UCB)"


@st.composite
def wide_gaps(draw: st.DrawFn, arms: list[int], k: int | None, gaps: list[float]) -> hcb.Bandit:
    """Gaps at which the bounds bite within few rounds. The best arms are never the first ones."""
    count, width = draw(st.sampled_from(arms)), draw(st.sampled_from(gaps))
    first = draw(st.integers(1, count - (k or 1)))
    means = np.full(count, (1 - width) / 2)
    means[first : first + (k or 1)] += width
    return hcb.Bandit(means.round(6), k)


def regret_range(problem: hcb.Bandit, rounds: int) -> tuple[float, float]:
    return 0, rounds * (problem.optimal_value - np.sort(problem.means)[: problem.k or 1].sum())


def gap_bound(problem: hcb.Bandit, rounds: int) -> float:
    gaps = problem.means.max() - problem.means
    covered = evaluate(ARM_REGRET, L=np.log(rounds), Delta=gaps[gaps > 0]).sum()
    return float(covered + evaluate(UCB_FAILURE, m=len(gaps)))


def regret_plot(rng: np.random.Generator) -> verify.Plot:
    problem, horizons = hcb.Bandit([0.3, 0.4, 0.5, 0.6]), np.geomspace(10, 100_000, 13).round().astype(int)
    curves: dict[str, Any] = {
        "ucb": [[hcb.simulate("ucb", problem, n, rng).regret[-1] for n in horizons] for _ in range(20)],
        "the bound": [gap_bound(problem, n) for n in horizons],
        "the trivial bound, T times the largest gap": [regret_range(problem, n)[1] for n in horizons],
    }
    title = "One instance: UCB on means 0.3, 0.4, 0.5 and 0.6, with δ = 1/T"
    return verify.Plot(title, horizons, curves, x_label="horizon T", y_label="regret", log=True)


@verify.in_expectation(
    "cmab.ucb.gap",
    {
        "problem": bandits() | wide_gaps([2, 3], None, [0.4, 0.3]),
        "rounds": st.sampled_from([300, 3_000, 30_000]),
    },
    within=regret_range,
    paper=PAPER,
    notation=BANDITS,
    source=SLIDE,
    reading="The upper half of `Theta(m log(T)/Delta)`, with `delta = 1/T` and our constants.",
    note="Small gaps make the bound vacuous. Instances where it exceeds `T` times the largest gap are "
    "skipped.",
    formula=rf"E[R_T] \le \sum_{{\Delta > 0}} \left({typeset(ARM_REGRET.subs(L, sp.log(T)))}\right) + "
    + typeset(UCB_FAILURE),
    rests_on=["cmab.ucb.chain", "cmab.failure"],
    control={"make": "random"},
    control_statement="The same bound for a learner that plays at random.",
    budget=verify.Budget(instances=30, samples=300),
    deep=verify.Budget(instances=200, samples=8_000, given={"rounds": st.sampled_from([3_000, 300_000])}),
    learner="ucb",
    # With no bonus, a learner gives up the best of these arms in a fifth of its runs or more. The bound is
    # then far enough below its regret only if the runs are this long.
    on_learner=verify.Budget(
        instances=1, samples=48, given={"problem": wide_gaps([3], None, [0.4]), "rounds": 8_000}
    ),
    plot=regret_plot,
)
def gap_regret(rng: np.random.Generator, problem: hcb.Bandit, rounds: int, make: Any = "ucb") -> Any:
    """UCB's mean regret is at most the sum of `4 log(T)/Delta_i + Delta_i` over worse arms, plus `2 m`."""
    return verify.at_most(hcb.simulate(make, problem, rounds, rng).regret[-1], gap_bound(problem, rounds))


@verify.symbolic(
    "cmab.ucb.worst-gap",
    paper=PAPER,
    notation=BANDITS,
    source=SLIDE,
    reading="The slide's '=' is the worst case over `Delta` of the lesser of the gap bound and `T Delta`.",
    note="The lesser of two numbers is at most their geometric mean, and equals it where they cross.",
    formula=r"\max_\Delta \min(4 m \log T / \Delta, T \Delta) = 2 \sqrt{m T \log T}",
    rests_on=["cmab.ucb.gap", "cmab.ucb.gap-free"],
    control={"logs": 0},
    control_statement="It turns it into `2 sqrt(m T)`.",
)
def worst_gap(logs: int = 1) -> Any:
    """The worst gap turns `m log(T)/Delta` into `sqrt(m T log T)`."""
    log_t = sp.Symbol("log_T", positive=True)
    leading, trivial = m * (ARM_REGRET - gap).subs(L, log_t), T * gap
    (crossing,) = sp.solve(leading - trivial, gap)
    rate = 2 * sp.sqrt(m * T * log_t**logs)
    return [verify.equal(sp.sqrt(leading * trivial), rate), verify.equal(trivial.subs(gap, crossing), rate)]


@verify.symbolic(
    "cmab.ucb.lower",
    paper=PAPER,
    notation=BANDITS,
    source=SLIDE,
    reading="The lower half of the slide's `Theta`.",
    formula=r"E[R_T] = \Omega(m \log T / \Delta)",
)
def lower() -> Any:
    """UCB's regret is at least of order `m log(T)/Delta`."""
    verify.inconclusive(
        "The slide gives no constant and no class of instances, and any positive regret at finitely many "
        "horizons fits some constant."
    )


@verify.in_expectation(
    "cmab.cucb.regret",
    {
        "problem": bandits(max_arms=6, top_k=True) | wide_gaps([4, 6, 8], 2, [0.9, 0.7, 0.5]),
        "rounds": st.just(30_000),
    },
    within=regret_range,
    paper=PAPER,
    notation=BANDITS,
    source="Combinatorial UCB",
    reading="An explicit form of the slide's `tilde(O)(sqrt(m K T))`, with `delta = 1/T` and our constants.",
    note="The bound is loose: even random play keeps it until `T` is in the thousands.",
    formula=rf"E[R_T] \le {typeset(CUCB_REGRET)}",
    rests_on=["cmab.cucb.chain", "cmab.failure"],
    control={"make": "random"},
    control_statement="The same bound for a learner that plays at random.",
    budget=verify.Budget(instances=20, samples=200),
    deep=verify.Budget(instances=60, samples=800, given={"rounds": 1_000_000}),
    learner="cucb",
    on_learner=verify.Budget(
        instances=1, samples=48, given={"problem": wide_gaps([6], 2, [0.96, 0.98]), "rounds": 3_000}
    ),
)
def cucb_regret(rng: np.random.Generator, problem: hcb.Bandit, rounds: int, make: Any = "cucb") -> Any:
    """CUCB's mean regret is at most `4 sqrt(m K T log T) + m + 2 m K`."""
    bound = evaluate(CUCB_REGRET, m=len(problem.means), K=problem.k, T=rounds)
    return verify.at_most(hcb.simulate(make, problem, rounds, rng).regret[-1], bound)
