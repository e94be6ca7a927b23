"""UCBVI: Q = min(its last value, H, r + p.U + 7 c H L / sqrt(N)), with L = log(5 S A H T / delta)."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from verify.conformance.algorithm import Algorithm, Fit, Maker, Stage
from verify.conformance.decisions import Array, Decision, Round
from verify.conformance.episodic.game import MdpGame, count_visits, judge_greedy
from verify.conformance.episodic.planning import CONTROL_WITH_C, planning_stages, union_log
from verify.conformance.formula import Formula
from verify.conformance.variants import forgetful

BONUS = Formula("the bonus", "7 * c * H * log(5 * S * A * H * T / delta) / sqrt(n)")


def bonus(n: Array, h: int, spec: Any) -> Array:
    return BONUS(spec, n=n)


class Ucbvi:
    """It plans after every update or, if `lazy`, only before an episode. A delay parts the two."""

    def __init__(self, spec: Any, bonus: Any = bonus, remembers: bool = True, lazy: bool = False) -> None:
        self.spec, self.bonus, self.remembers, self.lazy, self.stale = spec, bonus, remembers, lazy, False
        self.counts = np.zeros((*spec.rewards.shape, spec.states))
        self.q = np.full(spec.rewards.shape, float(spec.steps))

    def update(self, start: int, policy: Array, visited: Array) -> None:
        count_visits(self.counts, policy, visited)
        self.stale = True
        if not self.lazy:
            self._plan()

    def upper_bounds(self, start: int) -> Array:
        if self.stale:
            self._plan()
        return self.q.max(axis=-1)

    def judge_policy(self, round: Round) -> Decision:
        values, q = self.upper_bounds(round.context), self.q.copy()
        decision = judge_greedy(
            round, values, self.counts, lambda h, s, a, slack: q[h, s, a] >= values[h, s] - slack, q
        )
        decision.branches += ["data lower a value"] * bool(q.min() < self.spec.steps)
        rewards = self.spec.rewards[0, round.context]
        overtaken = values[0, round.context] > q[0, round.context, rewards.argmax()]
        decision.branches += ["data change the best action"] * bool(overtaken)
        return decision

    def _plan(self) -> None:
        spec, upper, seen, self.stale = self.spec, np.zeros(self.spec.states), self.counts.sum(axis=-1), False
        for h in reversed(range(spec.steps)):
            n = np.maximum(seen[h], 1)
            q = spec.rewards[h] + self.counts[h] @ upper / n + self.bonus(n, h, spec)
            self.q[h] = np.where(
                seen[h], np.minimum(q, self.q[h] if self.remembers else spec.steps), spec.steps
            )
            upper = self.q[h].max(axis=1)


def stages(parameters: Mapping[str, Any]) -> dict[str, Stage]:
    """Q stays at H, and all actions tie, until a pair has had about (7 c L)^2 tries: 8,000 at c = 1."""
    if (c := parameters["c"]) <= 0.15:
        rounds = max(400, round(150_000 * c**2))
        return planning_stages(min(14, 9000 // rounds), rounds)
    rounds = min(20_000, round(4000 + 16_000 * c**2))
    least = {"states": (1,), "actions": (2,), "steps": (2,), "delta": (0.9,), "payouts": ("meagre",)}
    found = planning_stages(1, rounds, **least)
    note = "At this c the bonus hides all but the last step, so set c=0.01 to test the rest."
    menus = {**found["long-runs"].menus, "rounds": (rounds,)}
    return found | {"long-runs": Stage("a long run with one state", 1, rounds, menus, note)}


BONUSES = {
    "L lacks the factor 5": lambda n, h, spec: bonus(n, h, spec) * union_log(spec, 1) / union_log(spec, 5),
    "L has T H for T": lambda n, h, spec: (
        bonus(n, h, spec) * union_log(spec, 5 * spec.steps) / union_log(spec, 5)
    ),
    "L is inside the square root": lambda n, h, spec: bonus(n, h, spec) / math.sqrt(union_log(spec, 5)),
    "the bonus has the steps left for H": lambda n, h, spec: (
        bonus(n, h, spec) * (spec.steps - h) / spec.steps
    ),
    "the bonus divides by N, not its root": lambda n, h, spec: bonus(n**2, h, spec),
}
VARIANTS: dict[str, list[Maker]] = {name: [partial(Ucbvi, bonus=other)] for name, other in BONUSES.items()}
VARIANTS["Q is not capped by its last value"] = [partial(Ucbvi, remembers=False)]
ALGORITHM = Algorithm(
    MdpGame,
    stages({"c": 1.0}),
    {"to plan after every update": Ucbvi},
    VARIANTS | forgetful(Ucbvi),
    late_conventions={"to plan once for each batch of feedback": partial(Ucbvi, lazy=True)},
    parameters={"c": 1.0},
    limits={"c": (0, 1e6)},
    passed=("c",),
    fit=Fit("c"),
    formulas=(BONUS,),
    rewards="unit",
    slow_start=150,
    control=CONTROL_WITH_C,
    stages_for=stages,
)
