"""EXP3's regret against an adversary."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from hypothesis import strategies as st

import hcb
import verify
from verify.papers.baheri.instances import horizons, tenths
from verify.papers.standard import PAPER


def rewards_of(arms: int, decoy: float, rest: float, best: int, rounds: int) -> Any:
    """A decoy arm pays 1 for the first share of the rounds, and then the best arm does. Others pay `rest`."""
    rewards, switch = np.full((rounds, arms), rest), round(decoy * rounds)
    rewards[:switch, (best + 1) % arms] = rewards[switch:, best % arms] = 1
    return rewards


@lru_cache(maxsize=2)
def table_of(arms: int, decoy: float, rest: float, best: int, rounds: int) -> tuple[hcb.Table, float]:
    """The problem, and its best arm's total. An instance's draws all share them."""
    rewards = rewards_of(arms, decoy, rest, best, rounds)
    return hcb.Table(rewards), rewards.sum(axis=0).max()


def regret_range(arms: int, decoy: float, rest: float, best: int, rounds: int) -> tuple[float, float]:
    _, total = table_of(arms, decoy, rest, best, rounds)
    return total - rounds, total - rest * rounds


@verify.in_expectation(
    "standard.exp3.regret",
    given={
        "arms": st.integers(2, 5),
        "decoy": tenths(0, 3),
        "rest": st.sampled_from([0.0, 0.1, 0.5]),
        "best": st.integers(0, 4),
        "rounds": horizons(500, 5000),
    },
    within=regret_range,
    control={"make": "random"},
    control_statement="Uniformly random play is within the same bound.",
    budget=verify.Budget(instances=30, samples=400),
    learner="exp3",
    on_learner=verify.Budget(instances=12, samples=120, given={"rest": 0.0, "rounds": 1000}),
    paper=PAPER,
    source="EXP3",
    formula=r"\mathbb{E}[R_T] \le (e - 1)\,\gamma\,G_{\max} + \frac{K\log K}{\gamma}",
    notation={r"G_{\max}": "The best arm's total reward.", r"\gamma": "EXP3's rate of exploration."},
    reading="Theorem 3.1 of Auer, Cesa-Bianchi, Freund and Schapire, The Nonstochastic Multiarmed Bandit "
    "Problem. The rewards favour one arm first, and another later. `gamma` is the learner's own parameter of "
    "that name, or else 0.1.",
)
def exp3_regret(
    rng: Any, arms: int, decoy: float, rest: float, best: int, rounds: int, make: Any = "exp3"
) -> Any:
    """On any sequence of rewards, EXP3's mean regret against the best arm is within Auer's bound."""
    table, total = table_of(arms, decoy, rest, best, rounds)
    run = hcb.simulate(make, table, rounds, rng)
    gamma = getattr(run.spec, "gamma", 0.1)
    bound = (math.e - 1) * gamma * total + arms * math.log(arms) / gamma
    return verify.at_most(run.regret[-1], bound)
