"""The game of discounted MDPs."""

import math
from typing import Any

import numpy as np

import hcb
from hcb.problems import discounted
from hcb.protocol.interface import Slot
from verify.conformance.decisions import SINGLE, Array, Case, Game, Round

MENUS = {
    "states": (3, 2, 4, 5),
    "actions": (2, 3, 2, 4),
    "discount": (0.9, 0.5, 0.99, 0.7),
    "limit": (0, 2, 3, 5, 10),  # 0 is none.
    "delta": (0.1,),
    "terminals": (1, 1, 1, 0, 2),
    "payouts": ("close",),
    "spread": (1.0, 0.0, 0.3),
}
GRID = 4096  # Rewards are multiples of 1 / GRID, which float32 holds exactly.
LARGEST = 100  # Reward.
WIDEST_GAP = 0.3
KICKS = 0.05  # The share of a close run's rewards that are left to chance.


class StepGame(Game):
    """In a close run, rewards steer Q.

    They lift each state's values to a level of its own, so that what follows a step matters. They hold one
    action `spread` below that, so that the best value differs from the mean and from a drawn one. And they
    keep the others nearly tied, so that a small error in Q changes the greedy action.
    """

    family = discounted.FAMILY

    def __init__(self, case: Case, rng: np.random.Generator) -> None:
        self.case, self.rng = case, rng
        states, actions = shape = case["states"], case["actions"]
        fields = "rounds", "delta", "states", "actions", "discount"
        self.spec = hcb.Spec(**{name: case[name] for name in fields})
        self.action = Slot((), int, 0, actions - 1)
        self.live = rng.permutation(states) >= min(case["terminals"], states - 1)
        weights = rng.gamma(1.0, size=(*shape, states)) * np.where(self.live, 1, 0.6)
        self.ladders = weights.cumsum(axis=-1) / weights.sum(axis=-1, keepdims=True)
        self.starts = rng.choice(np.flatnonzero(self.live), 3)
        self.means = np.round(rng.uniform(-1, 1, (*shape, states)), 2)
        signed = case.get("rewards", "real") == "real"
        levels = rng.choice([0.7, 3]) * rng.uniform(-1, 1, (states, 1)) if signed else np.zeros((states, 1))
        poor = (rng.integers(actions, size=(states, 1)) == np.arange(actions)) & (actions > 2)
        if (
            actions == 2 and self.live.sum() > 1
        ):  # One state gives up its near-tie, and the others keep theirs.
            poor[rng.choice(np.flatnonzero(self.live)), rng.integers(2)] = True
        self.goals = levels - 1.5 * case["spread"] * poor
        self.state, self.elapsed, self.t = 0, 0, 0

    def pose(self, reference: Any) -> Round:
        if not self.elapsed:
            self.state = int(self.starts[int(3 * self.rng.random())])
        self.t += 1
        return Round(self.state, blur=4 * SINGLE * math.sqrt(self.t), live=self.live)

    def answer(self, reference: Any, round: Round) -> tuple[int, float, bool, bool]:
        ladder = self.ladders[round.context, round.action]
        self.state, self.elapsed = int(ladder[:-1].searchsorted(self.rng.random(), "right")), self.elapsed + 1
        terminated, truncated = not self.live[self.state], self.elapsed == self.case["limit"]
        if terminated or truncated:
            self.elapsed = 0
        reward = self._unsteered(round, terminated)
        if self.case["payouts"] == "close" and hasattr(reference, "if_paid") and self.rng.random() > KICKS:
            reward = self._steered(reference, round, terminated, truncated)
        return self.state, self._accepted(reward), terminated, truncated

    def read(self, context: int) -> tuple[tuple[int, ...], Any]:
        return (self.spec.actions,), ...

    def row(self, round: Round) -> dict[str, Any]:
        following, reward, terminated, truncated = round.feedback
        end = " and ".join(["terminated"] * terminated + ["truncated"] * truncated)
        return {
            "state": round.context,
            "action": round.action,
            "reward": reward,
            "next state": following,
            "end": end,
        }

    def summarise(self, history: list[Round]) -> tuple[Array, Array]:
        counts, sums = np.zeros((2, self.spec.states, self.spec.actions))
        seen = np.empty((2, len(history), self.spec.actions))
        for t, round in enumerate(history):
            seen[0, t], seen[1, t] = counts[round.context], sums[round.context]
            counts[round.context, round.action] += 1
            sums[round.context, round.action] += round.feedback[1]
        return seen[1] / np.maximum(seen[0], 1), 1 / np.sqrt(seen[0] + 1)

    def moments(self, history: list[Round]) -> dict[str, Array]:
        steps = [(round.context, *round.feedback) for round in history[:-1]]
        state, following, _, terminated, truncated = np.array([(0, 1, 0, 0, 0), *steps]).T
        return {
            "just after a termination": terminated > 0,
            "just after a truncation": truncated > terminated,
            "just after a step that stayed in its state": (state == following) & (truncated == 0),
        }

    def _unsteered(self, round: Round, terminated: bool) -> float:
        if self.case["payouts"] == "constant":  # Values then tie exactly, and not at 0.
            return -1.0
        if self.case["payouts"] == "sparse":
            return float(terminated)
        return float(self.means[round.context, round.action, self.state] + self.rng.uniform(-1, 1))

    def _steered(self, reference: Any, round: Round, terminated: bool, truncated: bool) -> float:
        """The reward that puts this entry at its goal or, if its best rival is there, just beside that."""
        low, high, unpaid, rate = reference.if_paid(round, (self.state, 0.0, terminated, truncated))
        aim, doubt = self.goals[round.context, round.action], (high - low).max()
        rivals = (low + high) / 2
        rivals[round.action] = -np.inf
        if abs((rival := rivals.max()) - aim) < 2 * WIDEST_GAP:
            narrowest = 3 * round.tie * (1 + abs(rival))
            gap = narrowest * max(WIDEST_GAP / narrowest, 1) ** self.rng.random() + doubt
            aim = rival + gap if self.rng.random() < 0.5 + (aim - rival) / (8 * WIDEST_GAP) else rival - gap
        return float((aim - unpaid) / rate) if rate and math.isfinite(unpaid + rate + aim) else 0.0

    def _accepted(self, reward: float) -> float:
        """The nearest reward of the kind that the learner accepts."""
        kind = self.case.get("rewards", "real")
        low, high = (-LARGEST, LARGEST) if kind == "real" else (0, 1)
        grid = 1 if kind == "binary" else GRID
        return round(min(max(reward, low), high) * grid) / grid
