"""The confidence interval of the UCB slide: at one N, at all N, and as a learner reports it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from hypothesis import strategies as st

import hcb
import verify
from verify.papers.li import PAPER
from verify.papers.li.notation import BANDITS
from verify.papers.li.set_bounds import UCB_RADIUS, evaluate
from verify.strategies import bandits, scales

SLIDE = "Upper confidence bound (UCB)"
MEANS = st.sampled_from([0.5, 0.4, 0.3, 0.1, 0.01, 0.7, 0.9, 1.0])
COUNTS = st.sampled_from([1, 2, 5, 20, 100, 1000, 3000])
DELTAS = st.sampled_from([0.5, 0.4, 0.3, 0.1, 0.01, 0.001])
# The deep profile goes to the levels at which proofs use a radius, where the engine steers toward failures.
RARE = verify.Budget(instances=200, samples=40_000, given={"delta": DELTAS | scales(1e-9, 1e-3)})


@verify.with_probability(
    "cmab.hoeffding",
    {"mean": MEANS, "n": COUNTS, "delta": DELTAS},
    failure=lambda delta: delta,
    paper=PAPER,
    notation=BANDITS,
    source=SLIDE,
    reading="Rewards lie in `[0, 1]`, `N` is fixed in advance, and 'high probability' is `1 - delta`.",
    note="Hoeffding's inequality gives a failure rate of `2 delta^2`, which is at most `delta` up to `1/2`.",
    formula=r"|\hat\mu - \mu| \le \sqrt{\log(1/\delta) / N}",
    role="step",
    rests_on=["cmab.hoeffding.level"],
    control={"scale": 0.4},
    control_statement="The same with 0.4 times the radius.",
    budget=verify.Budget(samples=6_000),
    deep=RARE,
)
def hoeffding(rng: np.random.Generator, mean: float, n: int, delta: float, scale: float = 1) -> Any:
    """At a fixed `N`, the interval holds with probability `1 - delta`, for `delta <= 1/2`."""
    radius = scale * evaluate(UCB_RADIUS, N=n, delta=delta)
    return verify.at_most(abs(rng.binomial(n, mean) / n - mean), radius)


@verify.with_probability(
    "cmab.hoeffding.adaptive",
    {"mean": MEANS, "n": COUNTS, "delta": DELTAS},
    failure=lambda delta: delta,
    paper=PAPER,
    notation=BANDITS,
    source=SLIDE,
    reading="A learner's `N` is random, so it is tempting to use the interval at every `N` with the same "
    "`delta`. Rewards are Bernoulli, and the index of a failure is `N - 1`.",
    formula=r"\forall N \le n: |\hat\mu_N - \mu| \le \sqrt{\log(1/\delta) / N}",
    role="variant",
    rests_on=["cmab.hoeffding"],
    budget=verify.Budget(instances=150, samples=3_000),
)
def adaptive(rng: np.random.Generator, mean: float, n: int, delta: float) -> Any:
    """The interval holds at all `N` at once, with the same probability `1 - delta`."""
    counts = np.arange(1, n + 1)
    means = np.cumsum(rng.random(n) < mean) / counts
    return verify.at_most(abs(means - mean), evaluate(UCB_RADIUS, N=counts, delta=delta))


def covers(run: hcb.Run, problem: hcb.Bandit, *sides: str) -> list[verify.Comparison]:
    """That the true means lie within the learner's own bounds, in each round and for each arm."""
    if missing := [side for side in sides if getattr(run, side) is None]:
        verify.inconclusive(
            f"The learner has no method {' or '.join(missing)}, which this claim tests.", applies=False
        )
    details = {"Index": "[round, arm], both from 0"}
    pairs = {
        "upper_bounds": (problem.means, run.upper_bounds),
        "lower_bounds": (run.lower_bounds, problem.means),
    }
    return [verify.at_most(*pairs[side], details=details) for side in sides]


def guarantee(id: str, learner: str, sides: int, **options: Any) -> Callable[[Any], verify.Claim]:
    """A claim on `sides` ends of the intervals. Its control sets the built-in radius for delta = 0.7."""
    top_k = learner == "cucb"
    return verify.with_probability(
        id,
        {"problem": bandits(max_arms=6, top_k=top_k), "rounds": st.sampled_from([100, 1000])},
        failure=lambda problem, rounds: sides * len(problem.means) / rounds,
        paper=PAPER,
        notation=BANDITS,
        source="Combinatorial UCB" if top_k else SLIDE,
        reading="A union bound over the `m` arms and the `T` values of `N`, at `delta = 1/T`.",
        control={"make": learner, "delta": 0.7},
        control_statement="The same probability for the narrower intervals of `delta = 0.7`.",
        budget=verify.Budget(instances=24, samples=300),
        deep=verify.Budget(instances=120, samples=4_000),
        learner=learner,
        on_learner=verify.Budget(
            instances=24, samples=250, given={"problem": bandits(max_arms=4, top_k=top_k), "rounds": 80}
        ),
        **{"role": "step", "rests_on": ["cmab.hoeffding", f"cmab.{learner}.rule"], **options},
    )


def recorded(rng: np.random.Generator, problem: hcb.Bandit, rounds: int, make: Any, delta: Any) -> hcb.Run:
    return hcb.simulate(make, problem, rounds, rng, settings={"delta": delta or 1 / rounds}, record=True)


BOTH = r"\forall t, i: LCB_{t,i} \le \mu_i \le UCB_{t,i}"
UPPER = r"\forall t, i: \mu_i \le UCB_{t,i}"


@guarantee("cmab.hoeffding.union", "ucb", 2, formula=BOTH, repairs="cmab.hoeffding.adaptive")
def union(rng: Any, problem: hcb.Bandit, rounds: int, make: Any = "ucb", delta: Any = None) -> Any:
    """With `delta = 1/T`, all `m` of UCB's intervals hold at all times, with probability `1 - 2 m/T`."""
    return covers(recorded(rng, problem, rounds, make, delta), problem, "upper_bounds", "lower_bounds")


@guarantee("cmab.cucb.coverage", "cucb", 2, formula=BOTH)
def cucb_coverage(rng: Any, problem: hcb.Bandit, rounds: int, make: Any = "cucb", delta: Any = None) -> Any:
    """With `delta = 1/T`, all `m` of CUCB's intervals hold at all times, with probability `1 - 2 m/T`."""
    return covers(recorded(rng, problem, rounds, make, delta), problem, "upper_bounds", "lower_bounds")


@guarantee("cmab.ucb.optimism", "ucb", 1, formula=UPPER)
def ucb_optimism(rng: Any, problem: hcb.Bandit, rounds: int, make: Any = "ucb", delta: Any = None) -> Any:
    """With `delta = 1/T`, no index of UCB ever falls below its arm's mean, with probability `1 - m/T`."""
    return covers(recorded(rng, problem, rounds, make, delta), problem, "upper_bounds")


@guarantee("cmab.cucb.optimism", "cucb", 1, formula=UPPER)
def cucb_optimism(rng: Any, problem: hcb.Bandit, rounds: int, make: Any = "cucb", delta: Any = None) -> Any:
    """With `delta = 1/T`, no index of CUCB ever falls below its arm's mean, with probability `1 - m/T`."""
    return covers(recorded(rng, problem, rounds, make, delta), problem, "upper_bounds")
