"""The game of plain arms, played one or k at a time."""

from typing import Any

import numpy as np

import hcb
from hcb.problems import bandit
from hcb.protocol.interface import Slot
from verify.conformance.decisions import (
    Array,
    Case,
    Decision,
    Game,
    Round,
    judge_top,
    near_gap,
    totals_before,
)

MENUS = {
    "arms": (2, 3, 4, 5, 8, 13),
    "delta": (0.1, 0.5, 0.01, 0.9, 0.001, 1e-6),
    "payouts": ("close", "coins", "close", "fractions", "equal"),
    "warm_start": (False,),
}
TOP_K_MENUS = MENUS | {"arms": (3, 4, 5, 8, 13), "k": (2, 1, 3, 5)}
GRID = 4096  # Rewards are multiples of 1 / GRID, which float32 adds up exactly.
CONSTANTS = 0.1, 0.1, 0.3, 0.7, 0.9, 1 / 3  # No float holds them, so a variance may come out below 0.
REAL_RANGES = (-1, 0), (-2, 2), (0, 5), (-10, 10), (100, 101)
_STEPS = np.linspace(0, 1, 33)


class BanditGame(Game):
    family = bandit.FAMILY
    rewards = "unit"
    branches = "first pulls", "ties", "near-ties", "clear choices"

    def __init__(self, case: Case, rng: np.random.Generator) -> None:
        self.case, self.rng, arms = case, rng, case["arms"]
        fields = {name: case[name] for name in ("rounds", "delta", "arms", "k") if name in case}
        self.spec = hcb.Spec(**fields)
        self.action = Slot((case["k"],) if "k" in case else (), int, 0, arms - 1)
        self.means: Any = rng.uniform(0.05, 0.95, arms)
        if case["payouts"] == "equal":
            self.means = rng.choice(rng.choice([0, 0.25, 0.5, 1], 2), arms)
        elif case["payouts"] in ("constant", "ones"):
            self.means = rng.choice(
                rng.choice(CONSTANTS if case["payouts"] == "constant" else [1.0], 2), arms
            )
        self.favourite = rng.uniform(0.55, 0.9) * (2 / arms) ** 0.5 if case["payouts"] == "balanced" else 0.0
        real = case.get("rewards") == "real"
        self.low, self.high = REAL_RANGES[rng.integers(len(REAL_RANGES))] if real else (0, 1)

    def opening(self) -> list[Round]:
        if not self.case["warm_start"]:
            return []
        arms, k = self.spec.arms, self.case.get("k")
        actions = [(first + np.arange(k)) % arms for first in range(0, arms, k)] if k else range(arms)
        return [Round(None, action, forced=True) for action in actions]

    def pose(self, reference: Any) -> Round:
        return Round(None)

    def answer(self, reference: Any, round: Round) -> Any:
        arms = np.atleast_1d(round.action)
        rewards: Any = self.means[arms]
        payouts = self.case["payouts"]
        if payouts in ("coins", "balanced"):
            # A balanced run holds back the favourite, so that a randomised reference stays in doubt.
            held = payouts == "balanced" and round.chance > self.favourite
            rewards = self.rng.random(len(arms)) < (0.1 * rewards if held else rewards)
        elif payouts in ("close", "fractions"):
            rewards = rewards + self.rng.uniform(-0.4, 0.4, len(arms))
        if payouts == "close" and hasattr(type(reference), "if_paid") and len(arms) < self.spec.arms:
            self._close_the_gap(reference, arms, rewards)
        if payouts in ("close", "fractions"):
            rewards = np.rint(np.minimum(np.maximum(rewards, 0.0), 1.0) * GRID) / GRID
        if self.case.get("rewards") == "binary":
            rewards = rewards > (0.5 if payouts == "constant" else self.rng.random(len(arms)))
        rewards = self.low + float(self.high - self.low) * rewards
        return rewards if self.action.shape else float(rewards[0])

    def _close_the_gap(self, reference: Any, arms: Array, rewards: Array) -> None:
        """Pay what leaves the first of these arms just ahead of its best rival, or just behind."""
        scores, own = reference.if_paid(arms.min(), self.low + (self.high - self.low) * _STEPS)
        scores[arms] = -np.inf
        if (rival := scores.max()) < np.inf:
            leads = own - rival - near_gap(self.rng, rival, self.case["tolerance"])
            if len(crossings := np.flatnonzero((leads[:-1] <= 0) & (leads[1:] > 0))):
                around = slice(crossings[0], crossings[0] + 2)
                rewards[arms.argmin()] = np.interp(0, leads[around], _STEPS[around])

    def read(self, context: None) -> tuple[tuple[int, ...], Any]:
        return (self.spec.arms,), ...

    def any_action(self, context: None) -> Any:
        return np.arange(self.case["k"]) if self.action.shape else 0

    def objection(self, round: Round) -> str:
        repeats = self.action.shape and len(set(round.action.tolist())) < len(round.action)
        return f"{round.action.tolist()} names an arm twice" if repeats else ""

    def judge(self, reference: Any, round: Round) -> Decision:
        doubt = reference.doubt() if hasattr(reference, "doubt") else None
        return judge_top(reference.upper_bounds(None), round, "arm", doubt)

    def row(self, round: Round) -> dict[str, Any]:
        return {"action": round.action, "reward": round.feedback}

    def summarise(self, history: list[Round]) -> tuple[Array, Array]:
        pulls = np.eye(self.spec.arms)[[round.action for round in history]]
        paid = pulls * np.array([round.feedback for round in history])[:, None]
        counts, sums = totals_before(history, pulls), totals_before(history, paid)
        return sums / np.maximum(counts, 1), 1 / np.sqrt(counts + 1)
