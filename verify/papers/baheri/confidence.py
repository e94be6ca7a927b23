"""The confidence sets, and the regret of one round (Theorem 4, steps 1 and 2)."""

from functools import lru_cache, partial
from typing import Any

import numpy as np
import sympy as sp
from hypothesis import strategies as st

import hcb
import verify
from verify.papers.baheri import NOTATION, PAPER, bounds, oracle
from verify.papers.baheri.instances import DELTAS, GENERIC, HARD, RIDGES, SEEDS, horizons, tuning

likely = partial(
    verify.with_probability, paper=PAPER, notation=NOTATION, role="step", source="Theorem 4, step 1"
)


@st.composite
def quiet_lines(draw: st.DrawFn) -> hcb.Hierarchical:
    """One dimension and parameters near 0, where the radius has the least to spare."""
    levels, size = draw(st.integers(1, 2)), draw(st.sampled_from([0.0, 0.01]))
    return hcb.Hierarchical(range(-1, levels - 1), [[1]] * levels, [size], [[size]] * levels, [1] * levels, 1)


RUNS = {"problem": GENERIC | quiet_lines(), "ridge": RIDGES, "delta": DELTAS, "rounds": horizons(10, 1000)}
ON_LEARNER = verify.Budget(instances=30, samples=120, given={"rounds": horizons(10, 100), "delta": 0.1})


def exposing(make: Any, problem: Any, rounds: int, rng: Any, settings: Any, *needs: str) -> Any:
    run = hcb.simulate(make, problem, rounds, rng, settings=settings, record=True)
    if missing := [name for name in needs if getattr(run, name) is None]:
        verify.inconclusive(
            f"The learner does not expose {' or '.join(missing)}, which this claim tests.", applies=False
        )
    return run


@likely(
    "hcb.coverage",
    given=RUNS,
    failure=lambda delta: delta,
    control={"scale": 0.5},
    control_statement="The same with intervals of half the width.",
    budget=verify.Budget(instances=80, samples=1200),
    learner="hc-ucb",
    on_learner=ON_LEARNER,
    rests_on=["hcb.coverage.ellipsoids", "hcb.ridge"],
    formula=r"P\left(\forall t, \phi: |\hat\theta_t^\top\phi - \theta^\top\phi| \le \beta_t "
    r"\|\phi\|_{V_t^{-1}}\right) \ge 1 - \delta",
    reading="This is the ellipsoids as the learner uses them: its own intervals, at every node on offer.",
)
def coverage(
    rng: Any, problem: Any, ridge: float, delta: float, rounds: int, make: Any = "hc-ucb", scale: float = 1
) -> Any:
    """With probability `1 - delta`, all reward and cost intervals hold the true means in all rounds."""
    needs = "upper_bounds", "lower_bounds", "cost_bounds"
    run = exposing(make, problem, rounds, rng, tuning(problem, ridge, delta), *needs)
    tree, checks = oracle.nodes(problem, rounds), []
    for truth, lower, upper, where in (
        (tree.means, run.lower_bounds, run.upper_bounds, tree.levels == len(problem.thresholds)),
        (tree.costs, run.cost_bounds[:, 0], run.cost_bounds[:, 1], tree.levels > 0),
    ):
        lower, upper = np.clip([lower, upper], -1e6, 1e6)  # An infinite interval has no middle.
        error, radius = abs(truth - (upper + lower) / 2), scale * (upper - lower) / 2
        sides = np.where(where, error, 0), np.where(where, radius, 0)
        checks.append(verify.at_most(*sides, atol=1e-6))  # The learner may compute in float32.
    return checks


@likely(
    "hcb.coverage.optimism",
    given=RUNS,
    failure=lambda delta: delta,
    control={"make": "hc-ucb", "scale": 0.25},
    control_statement="The same when HC-UCB is told a norm bound of `S/4`.",
    budget=verify.Budget(instances=60, samples=600),
    learner="hc-ucb",
    on_learner=ON_LEARNER,
    rests_on=["hcb.coverage"],
    reading="The part of coverage that needs only a learner's upper bounds.",
)
def optimism(
    rng: Any, problem: Any, ridge: float, delta: float, rounds: int, make: Any = "hc-ucb", scale: float = 1
) -> Any:
    """With probability `1 - delta`, each leaf's upper bound is at least its mean reward in all rounds."""
    settings = tuning(problem, ridge, delta)
    run = exposing(
        make, problem, rounds, rng, settings | {"norm_bound": scale * settings["norm_bound"]}, "upper_bounds"
    )
    tree = oracle.nodes(problem, rounds)
    leaves = tree.levels == len(problem.thresholds)
    return verify.at_most(np.where(leaves, tree.means, 0), np.where(leaves, run.upper_bounds, 0), atol=1e-6)


@likely(
    "hcb.coverage.ellipsoids",
    given=RUNS | {"rounds": horizons(10, 200)},
    failure=lambda delta: delta,
    control={"scale": 0.5},
    control_statement="The same with the radius `beta_t/2`.",
    budget=verify.Budget(instances=60, samples=600),
    repairs="hcb.coverage.half-delta",
    formula=r"P\left(\forall t: \|\hat\theta_t - \theta\|_{V_t} \le \beta_t\right) \ge 1 - \delta",
    reading="The radius has `log((H + 1)/delta)`, for a union bound over the reward and the `H` costs.",
)
def ellipsoids(rng: Any, problem: Any, ridge: float, delta: float, rounds: int, scale: float = 1) -> Any:
    """With probability `1 - delta`, all `H + 1` ellipsoids hold their parameters in all rounds."""
    run = exposing("hc-ucb", problem, rounds, rng, tuning(problem, ridge, delta))
    data, distances = oracle.regressions(oracle.nodes(problem, rounds), run), []
    for (inputs, outputs), theta in zip(data, [problem.theta, *problem.cost_thetas], strict=True):
        gram, estimate = oracle.ridge(inputs, outputs, ridge)
        distances.append(np.sqrt(np.einsum("ti,tij,tj->t", estimate - theta, gram, estimate - theta)))
    return verify.at_most(distances, scale * bounds.evaluate(bounds.BETA, run.spec, np.arange(rounds)))


@likely(
    "hcb.coverage.half-delta",
    given={
        "theta": st.sampled_from([0.0, 0.0, 0.01, 0.1, 1.0]),
        "ridge": verify.strategies.scales(0.1, 300),
        "delta": st.sampled_from([0.5, 0.3, 0.1, 0.05]),
        "rounds": horizons(300, 10_000),
    },
    failure=lambda delta: delta / 2,
    budget=verify.Budget(instances=100, samples=5000),
    formula=r"P\left(\forall t: \|\hat\theta_t - \theta\|_{V_t} \le \sqrt{\lambda} S + "
    r"\sqrt{2\log\frac{1}{\delta} + \Gamma_t}\right) \ge 1 - \frac{\delta}{2}",
    reading="One regression in one dimension, with every feature 1, standard normal noise `eta_s` and `S = "
    "|theta|`. The left side is then `|eta_1 + ... + eta_t - lambda theta|/sqrt(lambda + t)`, and the "
    "index of a failure is `t - 1`.",
    note="The cited lemma gives `1 - delta` for this radius. With `log(2/delta)`, as in Theorem 2, the "
    "step is right, and only constants change.",
)
def half_delta(rng: np.random.Generator, theta: float, ridge: float, delta: float, rounds: int) -> Any:
    """The radius with `log(1/delta)` holds at all times with probability `1 - delta/2`."""
    root, radius = _root_and_radius(theta, ridge, delta, rounds)
    return verify.at_most(abs(rng.standard_normal(rounds).cumsum() - ridge * theta) / root, radius)


@lru_cache(maxsize=2, typed=True)
def _root_and_radius(theta: float, ridge: float, delta: float, rounds: int) -> tuple[Any, Any]:
    """sqrt(lambda + t) and the radius, in each round. An instance's draws all share them."""
    t = np.arange(1, rounds + 1)
    spec = hcb.Spec(dim=1, thresholds=[1], ridge=ridge, norm_bound=theta, noise=1, delta=delta)
    return np.sqrt(ridge + t), bounds.evaluate(_ONE_RADIUS, spec, t)


_ONE_RADIUS = bounds.radius(bounds.delta)
one_round = partial(
    verify.always,
    given={"problem": HARD, "ridge": RIDGES, "delta": DELTAS, "rounds": st.integers(1, 60), "seed": SEEDS},
    budget=verify.Budget(instances=300),
    paper=PAPER,
    notation=NOTATION,
    source="Theorem 4, step 2",
    formula=r"r_t \le 2\beta_t \|\phi_t\|_{V_t^{-1}}",
)


def losses_within_widths(
    make: str, problem: Any, ridge: float, delta: float, rounds: int, seed: int, factor: float
) -> Any:
    run = exposing(make, problem, rounds, seed, tuning(problem, ridge, delta))
    tree = oracle.nodes(problem, rounds)
    beta = bounds.evaluate(bounds.BETA, run.spec, np.arange(rounds))[:, None]
    reward, width, cost, cost_width = oracle.predictions(tree, run)
    inside = (abs(reward - tree.means) <= beta * width + 1e-14) & (
        abs(cost - tree.costs) <= beta * cost_width + 1e-14
    )
    every = np.arange(rounds)[:, None]
    paths = tree.paths(run.actions)
    covered = inside.all(axis=1, keepdims=True)
    losses = np.column_stack([np.diff(run.regret, prepend=0), tree.costs[every, paths] - problem.thresholds])
    allowed = factor * beta * np.column_stack([width[every, paths[:, -1:]], cost_width[every, paths]])
    table = {"round": every[:, 0] + 1, "leaf": run.actions, "regret": losses[:, 0], "bound": allowed[:, 0]}
    return verify.at_most(losses * covered, allowed * covered, atol=1e-9, details={"Rounds": table})


@one_round(
    "hcb.step-regret",
    role="step",
    control={"factor": 0.5},
    control_statement="The same with the bound `beta_t w/2`.",
    rests_on=["hcb.coverage", "hcb.selection", "hcb.step-regret.optimism"],
    reading="A round is covered if all its intervals hold. Regret is against the round's best feasible path.",
)
def step_regret(factor: float = 2, **instance: Any) -> Any:
    """On covered rounds, the regret and each level's violation are at most `2 beta_t w`."""
    return losses_within_widths("hc-ucb", factor=factor, **instance)


@verify.symbolic(
    "hcb.step-regret.optimism",
    paper=PAPER,
    notation=NOTATION,
    role="step",
    source="Theorem 4, step 2",
    formula=r"\mu^* \le U^* \le \hat\mu + \beta w,\; |\hat\mu - \mu| \le \beta w \implies "
    r"\mu^* - \mu \le 2\beta w",
    reading="The scalar core. The best feasible leaf has the mean `mu^*` and the upper bound `U^*`. The leaf "
    "played has the mean `mu`, the estimate `hat(mu)` and the width `w`.",
)
def by_optimism() -> Any:
    """A leaf that is played for the largest upper bound loses at most twice its radius."""
    best, upper, mean, estimate, beta, w = sp.symbols("mu_best U_best mu mu_hat beta w", real=True)
    verify.assume((best <= upper) & (upper <= estimate + beta * w) & (abs(estimate - mean) <= beta * w))
    return verify.at_most(best - mean, 2 * beta * w)


@one_round(
    "hcb.step-regret.level-by-level",
    role="variant",
    rests_on=["hcb.selection.level-by-level"],
    reading="The rule takes the admissible child with the highest upper bound at each level. Without "
    "look-ahead, the parent that scores higher may have no good feasible child.",
)
def step_regret_level_by_level(**instance: Any) -> Any:
    """Under the level-by-level rule too, a covered round's regret is at most `2 beta_t w`."""
    return losses_within_widths("hc-ucb-level-by-level", factor=2, **instance)
