"""The paper's other natural reading: a context x for each round, and one parameter for each action."""

from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

import hcb
import verify
from verify.papers.baheri import analysis
from verify.papers.baheri.constraints import never_violates
from verify.papers.baheri.instances import DELTAS, NOISES, RIDGES, horizons, tenths, tuning
from verify.papers.baheri.regret import long_run, stays_within


@st.composite
def per_action_problems(draw: st.DrawFn) -> hcb.Hierarchical:
    """Contexts that come in turn. An action's features are the context, in a block of its own."""
    actions, dim = draw(st.integers(2, 3)), draw(st.integers(1, 2))
    vectors = st.lists(tenths(0, 10), min_size=dim, max_size=dim).map(_within_the_unit_ball)
    contexts = draw(st.lists(vectors, min_size=1, max_size=3))
    theta = np.concatenate([draw(vectors) for _ in range(actions)])
    cost = np.concatenate([np.zeros(dim), *(draw(vectors) for _ in range(actions - 1))])  # One is feasible.
    features = [np.kron(np.eye(actions), context) for context in contexts]
    return hcb.Hierarchical([-1] * actions, features, theta, [cost], [draw(tenths(0, 10))], draw(NOISES))


def _within_the_unit_ball(entries: list[float]) -> Any:
    return np.floor(1000 * np.divide(entries, max(1, float(np.linalg.norm(entries))))) / 1000


variant = partial(
    long_run,
    role="variant",
    deep=None,
    reading="The mean reward of action `a` is `x * theta_a`, as the proof of Theorem 1 suggests, and its "
    "cost likewise. One regression for each action is then ours with `x` in the action's own block of "
    "features, so that `d` becomes `d |A|`. There is one level.",
)
RUNS = {"problem": per_action_problems(), "ridge": RIDGES, "delta": DELTAS}


@variant(
    "hcb.per-action.regret",
    given=RUNS | {"rounds": horizons(2000, 10_000)},
    control={"make": "random"},
    control_statement="The same bound for a learner that plays at random.",
    budget=verify.Budget(instances=100, samples=300),
    source="Theorem 1",
    rests_on=["hcb.thm1.repaired.chain"],
    formula=rf"R_T^+ \le {analysis.formula(analysis.REGRET.bound)}",
    note="This bound grows with the number of actions, and the stated orders do not. Whether those hold in "
    "this reading is not settled, since the ramp gives its two arms different contexts.",
)
def regret(rng: Any, problem: Any, ridge: float, delta: float, rounds: int, make: str = "hc-ucb") -> Any:
    """With one parameter for each action, `R_T^+ <= B_T` in `d |A|` dimensions, but for `delta`."""
    return stays_within(
        analysis.B, "positive_regret", make, rng, problem, rounds, tuning(problem, ridge, delta)
    )


@variant(
    "hcb.per-action.thm2",
    given=RUNS | {"rounds": st.integers(1, 100)},
    budget=verify.Budget(instances=60, samples=600),
    source="Theorem 2",
    formula=r"P\left(\forall t: c_t \le \tau\right) \ge 1 - \delta",
    note="So Theorem 2 fails in either reading.",
)
def theorem_2(rng: Any, problem: Any, ridge: float, delta: float, rounds: int) -> Any:
    """With one parameter for each action, with probability `1 - delta`, no constraint is ever violated."""
    return never_violates("hc-ucb", rng, problem, ridge, delta, rounds)
