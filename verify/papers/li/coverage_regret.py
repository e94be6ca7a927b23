"""CUCB-MT on PMC-GD: its confidence region, its oracle and its regret."""

import math
from itertools import combinations
from typing import Any

import numpy as np
from hypothesis import strategies as st

import hcb
import verify
from verify.papers.li import PAPER
from verify.papers.li.coverage import SLIDE, decoys
from verify.papers.li.notation import COVERAGE
from verify.papers.li.set_analysis import GOODS_FORMULA, GOODS_REGRET
from verify.papers.li.set_bounds import GOODS_RADIUS, evaluate
from verify.papers.li.set_oracles import Array, by_arm, estimates, record
from verify.strategies import coverage_problems

ALPHA = 1 - 1 / math.e
GOODS = coverage_problems(exclusive=True)
SEEDS, DELTAS = st.integers(0, 2**32 - 1), st.sampled_from([0.1, 0.5, 0.01])
COVERED = "A round is covered when every seen row's `L_1` error is at most `b_u`."


@st.composite
def few_good(draw: st.DrawFn, max_k: int) -> hcb.Coverage:
    """K good sources with a target each, among many poor ones."""
    k = draw(st.integers(1, max_k))
    sources, targets = k * draw(st.integers(3, 5)), k + draw(st.integers(0, 1))
    rows = np.full((sources, targets), draw(st.sampled_from([0, 0.02, 0.1])) / targets)
    rows[-k:] = draw(st.sampled_from([1, 0.9, 0.7])) * np.eye(k, targets)
    return hcb.Coverage(np.roll(rows, draw(st.integers(0, sources - 1)), axis=0), k, exclusive=True)


@st.composite
def disjoint(draw: st.DrawFn) -> hcb.Coverage:
    """No two sources share a target, so that r is a sum over sources."""
    problem = draw(GOODS)
    sources, targets = problem.probabilities.shape
    owners = np.array([draw(st.integers(0, sources - 1)) for _ in range(targets)])
    return hcb.Coverage(problem.probabilities * (owners == np.arange(sources)[:, None]), problem.k, True)


def radius(run: hcb.Run, counts: Array) -> Any:
    spec = run.spec
    return evaluate(GOODS_RADIUS, U=spec.sources, V=spec.targets, T=spec.rounds, delta=spec.delta, N=counts)


def errors(run: hcb.Run, problem: hcb.Coverage) -> tuple[Array, Array]:
    """Every L1 error that a row had during the run, and the radius that went with it."""
    actions, feedback = record(run)
    found, counts = [], []
    for u, row in enumerate(problem.probabilities):
        outcomes = feedback[actions == u]
        counts.append(np.arange(1, len(outcomes) + 1))
        found.append(abs(outcomes.cumsum(axis=0) / counts[-1][:, None] - row).sum(axis=1))
    return np.concatenate(found), radius(run, np.concatenate(counts))


@verify.with_probability(
    "cmab.pmc.coverage",
    {"problem": GOODS, "rounds": st.sampled_from([10, 300]), "delta": DELTAS},
    failure=lambda delta: delta,
    paper=PAPER,
    notation=COVERAGE,
    source=SLIDE,
    reading=f"{COVERED} The radius is the slides' `L_1` radius for `V + 1` outcomes, at `delta/(U T)`.",
    formula=r"\|\hat p_u - p_u\|_1 \le b_u = \sqrt{2 (V + 1) \log(UT/\delta) / N_u}",
    role="step",
    control={"scale": 0.1},
    control_statement="The same with the radius `b_u/10`.",
    budget=verify.Budget(instances=30, samples=500),
    deep=verify.Budget(instances=200, samples=20_000),
)
def coverage(rng: Any, problem: hcb.Coverage, rounds: int, delta: float, scale: float = 1) -> Any:
    """In PMC-GD, all rounds of a run are covered with probability `1 - delta`."""
    run = hcb.simulate("cucb-mt", problem, rounds, rng, settings={"delta": delta}, record=True)
    found, radii = errors(run, problem)
    return verify.at_most(found, scale * radii)


@verify.always(
    "cmab.pmc.oracle",
    {
        "problem": GOODS | decoys(),
        "rounds": st.sampled_from([30, 300, 3_000]),
        "delta": DELTAS,
        "seed": SEEDS,
    },
    paper=PAPER,
    notation=COVERAGE,
    source=f"{SLIDE}, with Generalization of solver",
    reading=f"{COVERED} The optimistic value is the empirical `r(S_t)` plus the learner's own `b_u` over "
    "`S_t`.",
    formula=r"(1 - 1/e)\, r(S^*) \le \hat r(S_t) + \sum_{u \in S_t} b_u \le r(S_t) + 2 \sum_{u \in S_t} b_u",
    role="step",
    rests_on=["cmab.pmc.greedy", "cmab.pmc.smoothness", "cmab.pmc.rule"],
    control={"widths": 1},
    control_statement="The same without the factor 2.",
    budget=verify.Budget(instances=250),
)
def oracle(problem: hcb.Coverage, rounds: int, delta: float, seed: int, widths: float = 2) -> Any:
    """On covered rounds, the optimistic value lies between `(1 - 1/e) r(S^*)` and `r(S_t) + 2 sum_u b_u`."""
    run = hcb.simulate("cucb-mt", problem, rounds, seed, settings={"delta": delta}, record=True)
    actions, feedback = record(run)
    counts, means = estimates(by_arm(len(problem.probabilities), actions, feedback))
    radii = radius(run, np.maximum(counts[..., 0], 1))
    seen, played = counts[..., 0] > 0, (np.arange(rounds)[:, None], actions)
    covered = ((abs(means - problem.probabilities).sum(axis=2) <= radii) | ~seen).all(axis=1)
    kept = covered & seen[played].all(axis=1)  # An unseen source makes the value infinite.
    bonuses = (run.upper_bounds - means.sum(axis=2))[played].sum(axis=1)
    value = (1 - (1 - means[played]).prod(axis=1)).sum(axis=1) + bonuses
    ceiling = problem.optimal_value - np.diff(run.regret, prepend=0) + widths * radii[played].sum(axis=1)
    return [
        verify.at_most(ALPHA * problem.optimal_value, value[kept]),
        verify.at_most(value[kept], ceiling[kept]),
    ]


def alpha_regret_of(run: hcb.Run, problem: hcb.Coverage, alpha: float) -> float:
    """The sum of the positive parts of each round's alpha-regret. The run has a checkpoint for each round."""
    return float(np.maximum(np.diff(run.regret, prepend=0) - (1 - alpha) * problem.optimal_value, 0).sum())


def keeps_bound(make: str, problem: hcb.Coverage, rounds: int, delta: float, seed: int, alpha: float) -> Any:
    """That a run's alpha-regret is within the bound, unless the run was not covered."""
    (sources, targets), settings = problem.probabilities.shape, {"delta": delta}
    bound = evaluate(GOODS_REGRET, U=sources, V=targets, K=problem.k, T=rounds, delta=delta)
    least = min(problem.mean_reward(chosen) for chosen in combinations(range(sources), problem.k))
    verify.assume(rounds * (alpha * problem.optimal_value - least) > bound)  # Or no learner could break it.
    marks = np.arange(1, rounds + 1) if alpha < 1 else None
    run = hcb.simulate(make, problem, rounds, seed, settings=settings, checkpoints=marks)
    regret = alpha_regret_of(run, problem, alpha) if alpha < 1 else run.regret[-1]
    if regret > bound:  # A record is costly, and only now does it matter whether the run was covered.
        run = hcb.simulate(make, problem, rounds, seed, settings=settings, record=True)
        verify.assume(np.less_equal(*errors(run, problem)).all())
    return verify.at_most(regret, bound)


@verify.always(
    "cmab.pmc.alpha-regret",
    {"problem": few_good(2) | GOODS, "rounds": st.just(150_000), "delta": DELTAS, "seed": SEEDS},
    paper=PAPER,
    notation=COVERAGE,
    source=SLIDE,
    reading=f"An explicit form of the slide's `tilde(O)(sqrt(K U V T))`, with our constants. {COVERED}",
    note="The signed `alpha`-regret is mostly negative, which would let good rounds pay for bad ones. So "
    "each round counts only its positive part, as the proof allows. Random play still keeps the bound on "
    "most generic instances. Half of those drawn here have few good sources, and none is played on which the "
    "worst set would keep it.",
    formula=rf"\sum_t \left((1 - 1/e)\, r(S^*) - r(S_t)\right)^+ \le {GOODS_FORMULA}",
    rests_on=["cmab.pmc.chain"],
    control={"make": "random"},
    control_statement="The same bound for a learner that plays at random.",
    budget=verify.Budget(instances=52),
    deep=verify.Budget(instances=2_000),
)
def alpha_regret(problem: hcb.Coverage, rounds: int, delta: float, seed: int, make: str = "cucb-mt") -> Any:
    """In PMC-GD, on covered runs, the `(1 - 1/e)`-regret is at most `U + K + 4 sqrt(2 (V + 1) L K U T)`."""
    return keeps_bound(make, problem, rounds, delta, seed, ALPHA)


@verify.always(
    "cmab.pmc.regret",
    {
        "problem": few_good(1) | coverage_problems(exclusive=True, max_k=1) | disjoint(),
        "rounds": st.just(100_000),
        "delta": DELTAS,
        "seed": SEEDS,
    },
    paper=PAPER,
    notation=COVERAGE,
    source=SLIDE,
    reading="With `K = 1`, or sources with disjoint neighbours, the oracle is exact, so `alpha = 1`. "
    f"{COVERED}",
    formula=rf"\sum_t r(S^*) - r(S_t) \le {GOODS_FORMULA}",
    rests_on=["cmab.pmc.chain"],
    control={"make": "random"},
    control_statement="The same bound for a learner that plays at random.",
    budget=verify.Budget(instances=60),
    deep=verify.Budget(instances=3_000),
)
def regret(problem: hcb.Coverage, rounds: int, delta: float, seed: int, make: str = "cucb-mt") -> Any:
    """Where greedy maximises the optimistic objective exactly, the plain regret of covered runs is at most `U
    + K + 4 sqrt(2 (V + 1) L K U T)`.
    """
    return keeps_bound(make, problem, rounds, delta, seed, 1)
