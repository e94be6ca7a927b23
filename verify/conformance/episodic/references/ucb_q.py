"""UCB-Q: at its n-th visit, an entry moves by (H + 1) / (H + n) toward r + V + c sqrt(H^3 L / n)."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from verify.conformance.algorithm import Algorithm, Fit, Maker, Stage
from verify.conformance.decisions import Array, Decision, Round
from verify.conformance.episodic.game import MdpGame, count_visits, judge_greedy
from verify.conformance.episodic.planning import CONTROL_WITH_C, planning_stages
from verify.conformance.formula import Formula, rewritten
from verify.conformance.variants import forgetful

_CLOCKS = {"t": "the episodes so far", "steps_left": ""}
START = Formula("the first Q", "H", others={"steps_left": ""})
RATE = Formula("the learning rate", "(H + 1) / (H + n)", others=_CLOCKS)
BONUS = Formula("the bonus", "c * sqrt(H ** 3 * log(S * A * H * T / delta) / n)", others=_CLOCKS)
VALUE = Formula("V", "minimum(H, max(Q_next))", others={"steps_left": ""})
UPDATE = Formula("the new Q", "(1 - rate) * Q + rate * (r + V + bonus)", ["Q + rate * (r + V + bonus - Q)"])


class UcbQ:
    """Steps update in the `order` 1, from first to last. If `pooled`, they share their counts."""

    def __init__(self, spec: Any, order: int = 1, pooled: bool = False) -> None:
        self.spec, self.steps, self.pooled, self.t = spec, range(spec.steps)[::order], pooled, 0
        self.visits, self.counts = np.zeros(spec.rewards.shape), np.zeros((*spec.rewards.shape, spec.states))
        self.q = np.zeros(spec.rewards.shape) + START(
            spec, steps_left=np.arange(spec.steps, 0, -1)[:, None, None]
        )

    def update(self, start: int, policy: Array, visited: Array) -> None:
        count_visits(self.counts, policy, visited)
        spec, self.t = self.spec, self.t + 1
        for h in self.steps:
            entry, left = (h, visited[h], policy[h, visited[h]]), spec.steps - h
            counted = (0, *entry[1:]) if self.pooled else entry
            self.visits[counted] += 1
            clocks = {"n": self.visits[counted], "t": self.t, "steps_left": left}
            value = (
                VALUE(spec, Q_next=self.q[h + 1, visited[h + 1]], steps_left=left - 1) if left > 1 else 0.0
            )
            rate, bonus = RATE(spec, **clocks), BONUS(spec, **clocks)
            self.q[entry] = UPDATE(
                spec, Q=self.q[entry], rate=rate, r=spec.rewards[entry], V=value, bonus=bonus
            )

    def judge_policy(self, round: Round) -> Decision:
        q, best, steps = self.q.copy(), self.q.max(axis=-1), self.spec.steps
        if round.scores is not None:  # They may be V, or the largest Q before it is capped.
            round = replace(
                round, scores=np.where(np.isclose(round.scores, steps) & (best > steps), best, round.scores)
            )
        decision = judge_greedy(
            round, best, self.counts, lambda h, s, a, slack: q[h, s, a] >= best[h, s] - slack, q
        )
        decision.branches += ["data lower a value"] * bool(best.min() < steps)
        richest = self.spec.rewards[0, round.context].argmax()
        decision.branches += ["data change the best action"] * bool(
            best[0, round.context] > q[0, round.context, richest]
        )
        return decision


def stages(parameters: Mapping[str, Any]) -> dict[str, Stage]:
    """The first action tried stays greedy until its Q falls below H, after some c^2 H^3 L visits or more."""
    if (c := parameters["c"]) <= 0.2:
        return planning_stages(12, 500)
    rounds = min(6000, round(500 + 2500 * c**2))
    small = {"states": (2, 1, 2), "actions": (2,), "steps": (2,), "delta": (0.9, 0.5), "rounds": (rounds,)}
    found = planning_stages(4, rounds, **small)
    menus = {**found["long-runs"].menus, "states": (1,), "steps": (3,), "rounds": (2 * rounds,)}
    note = "At this c the bonus hides the data on larger problems, so check it with c=0.05 too."
    return found | {"longest-run": Stage("a still longer run", 1, 2 * rounds, menus, note)}


VARIANTS: dict[str, list[Maker]] = {
    "the steps update from last to first": [partial(UcbQ, order=-1)],
    "the steps share their counts": [partial(UcbQ, pooled=True)],
    "the learning rate is 1 / n": [rewritten(UcbQ, RATE, "1 / n")],
    "Q starts at 0": [rewritten(UcbQ, START, "0")],
    "Q is clipped at H": [rewritten(UcbQ, UPDATE, f"minimum({UPDATE.text}, H)")],
}
ALGORITHM = Algorithm(
    MdpGame,
    stages({"c": 1.0}),
    {"": UcbQ},
    VARIANTS | forgetful(UcbQ),
    parameters={"c": 1.0},
    limits={"c": (0, 1e6)},
    passed=("c",),
    fit=Fit("c"),
    formulas=(RATE, BONUS, VALUE, UPDATE, START),
    rewards="unit",
    slow_start=150,
    control=CONTROL_WITH_C,
    stages_for=stages,
)
