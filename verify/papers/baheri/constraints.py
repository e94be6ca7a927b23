"""Theorem 2: that no constraint is ever violated. And what can be had in its place."""

from typing import Any

import numpy as np
import sympy as sp
from hypothesis import strategies as st

import hcb
import verify
from verify.papers.baheri import NOTATION, PAPER, analysis, bounds, oracle
from verify.papers.baheri.instances import GENERIC, HARD, horizons, scalable_problems, tuning, two_paths
from verify.papers.baheri.regret import ON_LEARNER, RUNS, long_run, stays_within
from verify.papers.derivation import Derivation, counts, sequences

_NEVER = r"P\left(\forall t, h: c_t^{(h)} \le \tau^{(h)}\right) \ge 1 - \delta"
_MEAN_COSTS = (
    "A constraint is on a level's mean cost, not on its noisy observation. Some path is always feasible."
)


@verify.always(
    "hcb.thm2.step",
    given={"lower": st.floats(-1, 1), "cost": st.floats(0, 1), "threshold": st.floats(0, 1)},
    paper=PAPER,
    notation=NOTATION,
    role="step",
    source="Theorem 2, part 1",
    formula=r"\mathrm{LCB} \le \tau \text{ and } \mathrm{LCB} \le c \implies c \le \tau",
    reading="The proof also has `c <= UCB`, which does not help: the upper bound may be above the "
    "threshold. The left side is the cost, and the right side the threshold.",
)
def step(lower: float, cost: float, threshold: float) -> Any:
    """If a lower bound on the cost is within the threshold, then so is the cost."""
    verify.assume(lower <= threshold and lower <= cost)
    return verify.at_most(cost, threshold)


def never_violates(make: Any, rng: Any, problem: Any, ridge: float, delta: float, rounds: int) -> Any:
    run: Any = hcb.simulate(make, problem, rounds, rng, settings=tuning(problem, ridge, delta), record=True)
    tree = oracle.nodes(problem, rounds)
    costs = np.take_along_axis(tree.costs, tree.paths(run.actions), axis=1)

    def details() -> dict[str, Any]:
        t = int((costs > problem.thresholds + 1e-9).any(axis=1).argmax())
        shown = tree.levels[t] > 0
        nodes = {
            "node": np.flatnonzero(shown),
            "level": tree.levels[t, shown],
            "`phi`": tree.features[t, shown],
        }
        if run.upper_bounds is not None and run.cost_bounds is not None:
            nodes["reward estimate + `beta w`"] = run.upper_bounds[t, shown]
            nodes["cost estimate - `beta w`"] = run.cost_bounds[t, 0, shown]
        played = {"round": range(1, t + 2), "leaf": run.actions[: t + 1], "feedback": run.feedback[: t + 1]}
        return {
            "Radius": f"`beta = {bounds.evaluate(bounds.BETA, run.spec, t):.6g}` in round {t + 1}, with "
            f"`S = {run.spec.norm_bound:g}`. In round 1 all estimates are 0, and `w = ||phi||/sqrt(lambda)`.",
            f"The tree in round {t + 1}": nodes | {"mean cost": tree.costs[t, shown]},
            "Rounds up to the first violation": played | {"mean cost by level": costs[: t + 1]},
            "Thresholds": problem.thresholds,
        }

    return verify.at_most(costs, problem.thresholds, details=details)


def cost_plot(rng: np.random.Generator) -> verify.Plot:
    problem = hcb.Hierarchical([-1, -1], [[1, 0], [0, 1]], [0.3, 0.9], [[0.2, 0.8]], [0.5], noise=0.2, safe=0)
    curves: dict[str, Any] = {}
    for label, make in (("HC-UCB", "hc-ucb"), ("the safe rule", "hc-ucb-safe")):
        run = hcb.simulate(make, problem, 100, rng, settings={"delta": 0.05}, record=True)
        curves[label] = problem.cost_thetas[0][run.actions]
    return verify.Plot(
        "Another instance than the witness: two actions with mean rewards 0.3 and 0.9, mean costs 0.2 and "
        "0.8, and noise 0.2",
        range(1, 101),
        curves | {"threshold": 0.5},
        x_label="round",
        y_label="mean cost of the action",
    )


@long_run(
    "hcb.thm2",
    given=RUNS | {"problem": two_paths(costly=True) | GENERIC, "rounds": st.integers(1, 100)},
    budget=verify.Budget(instances=60, samples=1500),
    deep=None,
    plot=cost_plot,
    source="Theorem 2",
    rests_on=["hcb.coverage", "hcb.thm2.step"],
    formula=_NEVER,
    reading=_MEAN_COSTS,
    note="Before any data, every lower cost bound is at most 0, so every path is admissible in round 1.",
)
def theorem_2(rng: Any, problem: Any, ridge: float, delta: float, rounds: int) -> Any:
    """With probability `1 - delta`, no constraint is violated in any round."""
    return never_violates("hc-ucb", rng, problem, ridge, delta, rounds)


@verify.symbolic(
    "hcb.thm2.union",
    paper=PAPER,
    notation=NOTATION,
    role="step",
    source="Theorem 2, part 2",
    reading="The run `j` has the chance `p_j`, and `y` is 1 if it violates the low-level constraint in round "
    "`t`. The hypothesis is the property that the proof assumes of its low-level algorithm.",
)
def union() -> Any:
    """A chance of `delta/(2 T)` to violate in each round is one of `delta/2` at most in all."""
    (t, j, n), (p, y) = counts("t j n"), sequences("p y", nonnegative=True)
    rounds, runs, delta = (t, 1, bounds.T), (j, 1, n), bounds.delta
    return (
        Derivation(sp.Sum(p[j] * verify.max_over(y[t, j], rounds), runs))
        .since(verify.max_over(y[t, j], rounds) <= sp.Sum(y[t, j], rounds))
        .equals(sp.Sum(sp.Sum(p[j] * y[t, j], runs), rounds))
        .given(sp.Sum(p[j] * y[t, j], runs) <= delta / (2 * bounds.T), over=(rounds,))
        .at_most(delta / 2)
        .chain()
    )


@long_run(
    "hcb.thm2.low-level",
    given={
        "problem": verify.strategies.hierarchical_problems(min_levels=2, max_levels=2),
        "ridge": RUNS["ridge"],
        "delta": RUNS["delta"],
        "rounds": st.integers(1, 100),
    },
    budget=verify.Budget(instances=60, samples=600),
    deep=None,
    source="Theorem 2",
    rests_on=["hcb.thm2.union", "hcb.selection"],
    formula=r"P\left(\forall t: c_t^{(2)} \le \tau^{(2)}\right) \ge 1 - \delta",
    reading=f"The theorem's second part, under the rule of section 2, on two levels. {_MEAN_COSTS}",
    note="The proof assumes a low-level algorithm that almost never violates. Section 2's rule is not one, "
    "and the proof names no other. The safe rule is one: see hcb.thm2.safe.",
)
def low_level(rng: Any, problem: Any, ridge: float, delta: float, rounds: int) -> Any:
    """With probability `1 - delta`, the low-level constraint holds in every round."""
    run = hcb.simulate("hc-ucb", problem, rounds, rng, settings=tuning(problem, ridge, delta), record=True)
    costs = oracle.nodes(problem, rounds).costs[np.arange(rounds), run.actions]
    return verify.at_most(costs, problem.thresholds[1], details={"Index": "The round, from 0"})


@long_run(
    "hcb.thm2.violation",
    given=RUNS,
    control={"make": "random"},
    control_statement="The same bound for a learner that plays at random.",
    learner="hc-ucb",
    on_learner=verify.Budget(
        instances=ON_LEARNER.instances,
        samples=ON_LEARNER.samples,
        given={
            **ON_LEARNER.given,
            "problem": (two_paths(costly=True) | two_paths(costly=True) | HARD).filter(
                lambda p: p.noise <= 0.1
            ),
        },
    ),
    source="Theorem 2",
    repairs="hcb.thm2",
    rests_on=["hcb.thm2.violation.chain", "hcb.step-regret"],
    formula=r"\sum_{t=1}^T \left(c_t^{(h)} - \tau^{(h)}\right)^+ \le B_T = "
    + analysis.formula(analysis.VIOLATION.bound),
    reading="Keep the algorithm, and weaken the claim. Violation is summed in positive parts.",
    note=bounds.horizons(analysis.B),
)
def violation(rng: Any, problem: Any, ridge: float, delta: float, rounds: int, make: Any = "hc-ucb") -> Any:
    """With probability `1 - delta`, each level's total violation is at most `B_T` at all `T`."""
    settings = tuning(problem, ridge, delta)
    return stays_within(analysis.B_VIOLATION, "violation", make, rng, problem, rounds, settings)


@long_run(
    "hcb.thm2.safe",
    given=RUNS | {"rounds": horizons(10, 2000)},
    budget=verify.Budget(instances=100, samples=1000),
    deep=None,
    control={"make": "hc-ucb"},
    control_statement="The same for HC-UCB, which admits a path by its lower cost bounds.",
    learner="hc-ucb-safe",
    on_learner=verify.Budget(instances=40, samples=200, given={"rounds": horizons(10, 200), "delta": 0.1}),
    source="Theorem 2",
    repairs="hcb.thm2",
    rests_on=["hcb.coverage", "hcb.selection.safe"],
    formula=_NEVER,
    reading="Keep the claim, and change the algorithm: admit a path by its upper cost bounds, and know one "
    "safe path.",
)
def safe(rng: Any, problem: Any, ridge: float, delta: float, rounds: int, make: Any = "hc-ucb-safe") -> Any:
    """With probability `1 - delta`, the safe rule violates no constraint in any round."""
    return never_violates(make, rng, problem, ridge, delta, rounds)


@long_run(
    "hcb.thm2.safe.finite-regret",
    given=RUNS,
    role="variant",
    source="Theorem 2",
    rests_on=["hcb.selection.safe"],
    formula=r"R_T^+ \le B_T",
    reading="The safe rule admits a path by its upper cost bounds, and knows one safe leaf. A feasible "
    "action that is orthogonal to the safe one may never be tried.",
)
def finite_regret(rng: Any, problem: Any, ridge: float, delta: float, rounds: int) -> Any:
    """On finite action sets, with probability `1 - delta`, the safe rule has `R_T^+ <= B_T`."""
    return stays_within(
        analysis.B, "positive_regret", "hc-ucb-safe", rng, problem, rounds, tuning(problem, ridge, delta)
    )


@long_run(
    "hcb.thm2.safe.scalable-regret",
    given=RUNS | {"problem": scalable_problems(), "rounds": horizons(3000, 20_000)},
    control={"make": "random"},
    control_statement="The same bound for a learner that plays at random.",
    source="Theorem 2",
    repairs="hcb.thm2.safe.finite-regret",
    rests_on=["hcb.selection.scalable", "hcb.potential.sum"],
    formula=rf"R_T^+ \le {analysis.formula(analysis.SCALABLE)}",
    reading="One level, `tau > 0`, and any action may be scaled by `rho in [0, 1]`. Regret is against the "
    "best feasible scaled action.",
    note=bounds.horizons(analysis.B_SCALABLE),
)
def scalable_regret(
    rng: Any, problem: Any, ridge: float, delta: float, rounds: int, make: str = "hc-ucb-scalable"
) -> Any:
    """With probability `1 - delta`, the scalable safe rule's `R_T^+` is within its bound at all `T`."""
    return stays_within(
        analysis.B_SCALABLE, "positive_regret", make, rng, problem, rounds, tuning(problem, ridge, delta)
    )
