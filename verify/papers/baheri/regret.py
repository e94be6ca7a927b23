"""Bounds on a run's total regret, as Theorems 1, 4 and 5 derive them, and as repaired."""

from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

import hcb
import verify
from verify.papers.baheri import NOTATION, PAPER, analysis, bounds
from verify.papers.baheri.instances import DELTAS, HARD, RIDGES, horizons, tuning, two_paths
from verify.papers.gaps import worst_over

RUNS = {"problem": HARD, "ridge": RIDGES, "delta": DELTAS, "rounds": horizons(1000, 10_000)}
READING = (
    "Regret is pseudo-regret against each round's best feasible path. An infeasible path can make it "
    "negative, so the bound is on `R_T^+`, the sum of its positive parts."
)
# A Python learner plays few rounds, and the bound says something there only with little noise.
QUIET = HARD.filter(lambda problem: problem.noise <= 0.1)
ON_LEARNER = verify.Budget(
    instances=20,
    samples=45,
    given={"problem": QUIET, "ridge": verify.strategies.scales(0.03, 0.5), "delta": 0.1, "rounds": 300},
)
long_run = partial(
    verify.with_probability,
    failure=lambda delta: delta,
    paper=PAPER,
    notation=NOTATION,
    reading=READING,
    budget=verify.Budget(instances=60, samples=300),
    deep=verify.Budget(instances=200, samples=1000, given={"rounds": horizons(10_000, 200_000)}),
)


def stays_within(
    bound: Any, measure: str, make: Any, rng: Any, problem: Any, rounds: int, settings: Any
) -> Any:
    """Whether a run's cumulative `measure` is within the bound after every round."""
    run = hcb.simulate(make, problem, rounds, rng, settings=settings, checkpoints=np.arange(1, rounds + 1))
    losses, allowed = getattr(run, measure).T, bounds.curve(bound, run.spec, rounds)[1:]

    def details() -> dict[str, Any]:
        shown = np.unique(np.geomspace(1, rounds, 12).round().astype(int)) - 1
        return {
            "Settings": vars(run.spec),
            "Rounds": {"`T`": shown + 1, measure.replace("_", " "): losses.T[shown], "bound": allowed[shown]},
        }

    return verify.at_most(losses, allowed, details=details)


@long_run(
    "hcb.thm1.explicit",
    given=RUNS
    | {"problem": two_paths(costly=False, max_levels=1), "ridge": verify.strategies.scales(0.1, 10_000)},
    failure=lambda delta: delta / 2,
    budget=verify.Budget(instances=400, samples=1600),  # Lambda spans five decades, and few of them matter.
    deep=verify.Budget(instances=600, samples=1600, given={"rounds": horizons(10_000, 200_000)}),
    role="step",
    source="Theorem 1, step 1",
    formula=r"R_T \le 2\alpha_T\sqrt{2T\Gamma_T} + 2\sqrt{\lambda}S, \quad \alpha_T = \sqrt{d\log\frac{1 + "
    r"T/\lambda}{\delta}} + 1",
    reading="As printed, with `sigma = 1` and `S = ||theta||`, on one level with no binding constraint.",
    note="`alpha_T` has 1 where `sqrt(lambda) S` belongs, which matters only for a large `lambda`. "
    f"{bounds.horizons(bounds.EXPLICIT_1)}",
)
def explicit_1(rng: Any, problem: Any, ridge: float, delta: float, rounds: int) -> Any:
    """With probability `1 - delta/2`, the regret is within the explicit bound of step 1."""
    settings = tuning(problem, ridge, delta) | {"noise": 1}
    return stays_within(bounds.EXPLICIT_1, "regret", "hc-ucb", rng, problem, rounds, settings)


@long_run(
    "hcb.thm4.explicit",
    given=RUNS | {"rounds": horizons(5000, 30_000), "problem": two_paths(costly=False, max_levels=2) | HARD},
    budget=verify.Budget(instances=120, samples=160),
    control={"make": "random"},
    control_statement="The same bound for a learner that plays at random.",
    role="step",
    source="Theorem 4, step 2",
    rests_on=["hcb.coverage.half-delta", "hcb.step-regret", "hcb.potential", "hcb.det-trace"],
    formula=r"R_T^+ \le 2\beta_T\sqrt{T\Gamma_T}",
    reading=f"{READING} The paper's radius has `sigma = 1`, and so has ours here, unless the noise is "
    "larger.",
    note="With `sigma >= 1` this is within 5% of `B_T`, so the refuted lemmas in its proof barely touch "
    f"it. {bounds.horizons(bounds.EXPLICIT_4)}",
)
def explicit_4(rng: Any, problem: Any, ridge: float, delta: float, rounds: int, make: str = "hc-ucb") -> Any:
    """With probability `1 - delta`, `R_T^+ <= 2 beta_T sqrt(T Gamma_T)` at all `T`."""
    settings = tuning(problem, ridge, delta) | {"noise": max(1, problem.noise)}
    return stays_within(bounds.EXPLICIT_4, "positive_regret", make, rng, problem, rounds, settings)


@long_run(
    "hcb.thm4.explicit.small-noise",
    given=RUNS
    | {"problem": QUIET, "ridge": verify.strategies.scales(0.001, 1), "rounds": st.integers(1, 20)},
    budget=verify.Budget(instances=500, samples=2000),
    deep=None,
    role="variant",
    source="Theorem 4, step 2",
    formula=r"R_T^+ \le 2\beta_T\sqrt{T\Gamma_T}",
    reading="With `sigma` and `lambda` both small, the `1/2` in `B_T` is needed for the first rounds.",
)
def explicit_4_small_noise(rng: Any, problem: Any, ridge: float, delta: float, rounds: int) -> Any:
    """Theorem 4's explicit bound holds when the radius is scaled to a noise `sigma < 1`."""
    settings = tuning(problem, ridge, delta)
    return stays_within(bounds.EXPLICIT_4, "positive_regret", "hc-ucb", rng, problem, rounds, settings)


def regret_plot(rng: np.random.Generator) -> verify.Plot:
    """Under the settings of the note beside it, so that the two bounds cross where the note says."""
    features, settings = [[1, 0], [1, 0], [0.8, 0.2], [0, 1]], {"delta": 0.05, "ridge": 1, "norm_bound": 1}
    problem = hcb.Hierarchical([-1, 0, 0, 0], features, [0.8, 0.4], np.zeros((2, 2)), [1, 1], noise=1)
    marks = np.unique(np.geomspace(10, 100_000, 30).astype(int))
    runs = [
        hcb.simulate("hc-ucb", problem, 100_000, rng, settings=settings, checkpoints=marks) for _ in range(10)
    ]
    curves = {
        "HC-UCB": [run.positive_regret for run in runs],
        "the bound": bounds.evaluate(analysis.B, runs[0].spec, runs[0].checkpoints),
        "the trivial bound T": runs[0].checkpoints,
    }
    return verify.Plot(
        "Three leaves with mean rewards 0.8, 0.72 and 0.4, under the note's settings for d = 2",
        runs[0].checkpoints,
        curves,
        x_label="round",
        y_label="positive regret",
        log=True,
    )


@long_run(
    "hcb.thm1.repaired",
    given=RUNS,
    control={"make": "random"},
    control_statement="The same bound for a learner that plays at random.",
    learner="hc-ucb",
    on_learner=ON_LEARNER,
    plot=regret_plot,
    source="Theorem 1",
    repairs="hcb.thm1",
    rests_on=["hcb.thm1.repaired.chain", "hcb.step-regret"],
    formula=rf"R_T^+ \le B_T = {analysis.formula(analysis.REGRET.bound)}",
    note=bounds.horizons(analysis.B),
)
def repaired(rng: Any, problem: Any, ridge: float, delta: float, rounds: int, make: Any = "hc-ucb") -> Any:
    """With probability `1 - delta`, `R_T^+ <= B_T` at all `T`."""
    return stays_within(
        analysis.B, "positive_regret", make, rng, problem, rounds, tuning(problem, ridge, delta)
    )


@long_run(
    "hcb.thm5.level-by-level",
    given=RUNS,
    role="variant",
    source="Theorem 5",
    rests_on=["hcb.selection.level-by-level"],
    formula=r"R_T^+ \le B_T",
    reading="Section 2 chooses one level at a time. Read so, the rule takes the admissible child with the "
    "highest upper bound at the child's own features, and the regret can be linear.",
    note="The paper may well mean a choice over whole paths, under which the theorem is supported.",
)
def level_by_level(rng: Any, problem: Any, ridge: float, delta: float, rounds: int) -> Any:
    """Under the level-by-level rule, with probability `1 - delta`, `R_T^+ <= B_T` at all `T`."""
    settings = tuning(problem, ridge, delta)
    return stays_within(
        analysis.B, "positive_regret", "hc-ucb-level-by-level", rng, problem, rounds, settings
    )


sublinear = partial(
    verify.growth,
    horizons=(3000, 60_000),
    below=0.75,
    control={"make": "random"},
    control_statement="The regret of random play grows sublinearly.",
    paper=PAPER,
    notation=NOTATION,
    source="Theorem 5",
    formula=r"\log(R^+_{T_2} / R^+_{T_1}) \,/\, \log(T_2 / T_1) < 3/4",
    reading="The worst case over a geometric grid of gaps from `1/sqrt(T)` to `1/2`, on a two-level tree "
    "whose best leaf is infeasible. Sublinear is read as an exponent below `3/4`.",
)


def worst_over_gaps(make: str, rng: np.random.Generator, horizons: tuple[int, int]) -> Any:
    """The best feasible leaf is not the first, on which a learner that never explores would settle."""
    features, costs = [[0] * 4] * 2 + np.eye(4).tolist(), [[0, 0, 0, 0], [0, 0, 0, 1]]

    def regret(gap: float) -> Any:
        problem = hcb.Hierarchical(
            [-1, -1, 0, 0, 1, 1], features, [0.5 - gap, 0.5 - gap, 0.5, 0.6], costs, [1, 0.5], 0.3
        )
        run = hcb.simulate(make, problem, horizons[1], rng, settings={"delta": 0.05}, checkpoints=horizons)
        return run.positive_regret

    return worst_over(np.geomspace(horizons[1] ** -0.5, 0.5, 7), horizons, regret)


@sublinear(
    "hcb.thm5",
    rests_on=["hcb.thm1.repaired", "hcb.thm5.limit"],
    note="The printed proof starts from the order in Theorem 4, which is refuted. `B_T` serves as well.",
)
def theorem_5(rng: np.random.Generator, horizons: tuple[int, int], make: str = "hc-ucb") -> Any:
    """Under HC-UCB with look-ahead, `R_T^+` grows sublinearly."""
    return worst_over_gaps(make, rng, horizons)


@sublinear("hcb.thm5.two-level", rests_on=["hcb.selection.two-level", "hcb.selection.thompson"])
def two_level(rng: np.random.Generator, horizons: tuple[int, int], make: str = "hc-ucb-two-level") -> Any:
    """Under the two-level rule, with Thompson sampling beneath, `R_T^+` grows sublinearly."""
    return worst_over_gaps(make, rng, horizons)


@sublinear(
    "hcb.thm1.low-level",
    horizons=(1000, 20_000),
    role="step",
    source="Theorem 1, step 2",
    rests_on=["hcb.selection.thompson"],
    reading="The proof assumes that Thompson sampling has the low-level regret `O(sqrt(m T log(T/delta)))` "
    "over `m` actions. Here one parent has `m = 3` children, so all regret is low-level. It is the worst "
    "case over gaps from `1/sqrt(T)` to `1/2`.",
    note="Only the power of `T` is tested, and only on fixed actions. The power of `m` is not, nor the "
    "absence of `d`.",
)
def low_level(rng: np.random.Generator, horizons: tuple[int, int], make: str = "hc-ucb-two-level") -> Any:
    """With Thompson sampling beneath, the low-level regret grows with an exponent below `3/4`."""

    def regret(gap: float) -> Any:
        theta = [0.5 - gap, 0.5, 0.5 - gap]
        problem = hcb.Hierarchical([-1, 0, 0, 0], np.eye(4, 3, -1), theta, np.zeros((2, 3)), [1, 1], 0.3)
        return hcb.simulate(
            make, problem, horizons[1], rng, settings={"delta": 0.05}, checkpoints=horizons
        ).regret

    return worst_over(np.geomspace(horizons[1] ** -0.5, 0.5, 5), horizons, regret)
