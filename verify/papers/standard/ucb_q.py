"""UCB-Q's optimism, and the properties of its learning rates from which that follows."""

from functools import partial
from typing import Any

import sympy as sp
from hypothesis import strategies as st

import hcb
import verify
from verify.papers.standard import PAPER

JIN = "Jin, Allen-Zhu, Bubeck and Jordan, Is Q-learning Provably Efficient?"
DELTA = 0.1
H, n, i, j, t = sp.symbols("H n i j t", positive=True, integer=True)


def rate(visit: sp.Expr) -> sp.Expr:
    return (H + 1) / (H + visit)


def weight(visit: sp.Expr, visits: sp.Expr = n) -> sp.Expr:
    """What one visit's target counts for in Q, after so many visits."""
    return rate(visit) * sp.Product(1 - rate(j), (j, visit + 1, visits))


step = partial(
    verify.symbolic,
    paper=PAPER,
    source="UCB-Q",
    role="step",
    notation={
        r"\alpha_n^i = \alpha_i \prod_{j=i+1}^n (1 - \alpha_j)": "The weight of visit `i` after `n` visits, "
        "at the rate `alpha_j = (H + 1) / (H + j)`.",
    },
    reading=f"Section 4 of {JIN}, for every horizon `H` and count `n`.",
)


@step("standard.ucb-q.weights")
def weights_sum_to_one() -> Any:
    """The weights of the visits sum to 1, so Q forgets where it started."""
    return verify.equal(sp.Sum(weight(i), (i, 1, n)), 1)


@step("standard.ucb-q.bonuses")
def bonuses() -> Any:
    """The weighted mean of `1 / sqrt(i)` lies between `1 / sqrt(n)` and `2 / sqrt(n)`."""
    return verify.chain(1 / sp.sqrt(n), "<=", sp.Sum(weight(i) / sp.sqrt(i), (i, 1, n)), "<=", 2 / sp.sqrt(n))


@step("standard.ucb-q.largest")
def largest() -> Any:
    """No visit has a weight above `2 H / n`."""
    verify.assume(n >= i)
    return verify.at_most(weight(i), 2 * H / n)


@step("standard.ucb-q.squares")
def squares() -> Any:
    """The squares of the weights sum to at most `2 H / n`."""
    return verify.at_most(sp.Sum(weight(i) ** 2, (i, 1, n)), 2 * H / n)


@step("standard.ucb-q.influence")
def influence() -> Any:
    """Over all later counts, the weights of one visit sum to at most `1 + 1 / H`."""
    verify.assume(n >= i)
    telescoped = 1 + 1 / H - n * weight(i) / H
    return verify.chain(sp.Sum(weight(i, t), (t, i, n)), "==", telescoped, "<=", 1 + 1 / H)


@verify.with_probability(
    "standard.ucb-q.optimism",
    given={
        "mdp": verify.strategies.episodic_mdps(max_states=3, max_actions=2, max_steps=3),
        "rounds": st.sampled_from([300, 3000]),
    },
    failure=DELTA,
    control={"make": "ucb-q", "settings": {"c": 0}},
    control_statement="The same with no bonus.",
    budget=verify.Budget(instances=24, samples=200),
    learner="ucb-q",
    on_learner=verify.Budget(instances=12, samples=60, given={"rounds": 300}),
    rests_on=["standard.ucb-q.weights", "standard.ucb-q.bonuses", "standard.ucb-q.squares"],
    paper=PAPER,
    source="UCB-Q",
    formula=r"P\left(\exists k, h, s: V_h^k(s) < V_h^*(s)\right) \le \delta",
    notation={"V_h^k(s)": "The learner's value of state `s` at step `h`, before episode `k`."},
    reading=f"Lemma 4.3 of {JIN}, which leaves `c` open. With the steps that this rests on, the "
    "Azuma-Hoeffding inequality gives it for `c = 1`.",
)
def optimism(rng: Any, mdp: Any, rounds: int, make: Any = "ucb-q", settings: Any = None) -> Any:
    """With probability 0.9, UCB-Q's values never fall below the optimal ones."""
    run = hcb.simulate(make, mdp, rounds, rng, settings={"delta": DELTA, **(settings or {})}, record=True)
    if run.upper_bounds is None:
        verify.inconclusive(
            "The learner does not expose upper_bounds, which this claim tests.", applies=False
        )
    return verify.at_most(mdp.q_values().max(axis=2), run.upper_bounds.min(axis=0), atol=1e-6)  # float32
