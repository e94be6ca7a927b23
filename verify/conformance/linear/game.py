"""The game of rows of features."""

import math
from typing import Any

import numpy as np

import hcb
from hcb.problems import linear
from hcb.protocol.interface import Slot
from verify.conformance.decisions import (
    SINGLE,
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
    "dim": (2, 1, 3, 4, 6),
    "arms": (2, 3, 5, 9),
    "ridge": (0.5, 2.0, 0.1, 1.0, 0.01, 5.0, 30.0),
    "alpha": (0.5, 2.0, 0.1, 1.0, 3.0),
    "noise": (0.5, 0.1, 2.0),
    "norm_bound": (2.0, 1.0, 0.5),
    "delta": (0.1, 0.01, 0.5),
    "features": ("close", "fresh", "close", "fixed"),
    "blocks": (False, False, False, True),
    "warm_start": (False,),
}


class Conditioning:
    """How many digits a ridge regression in float32 may have lost.

    Rounding in V's entries grows as the root of the rounds, and V's condition number magnifies it. With
    a small ridge and a direction that is never played, that passes any fixed tolerance.
    """

    def __init__(self, spec: hcb.Spec, regressions: int) -> None:
        self.grams, self.rounds = np.tile(spec.ridge * np.eye(spec.dim), (regressions, 1, 1)), 0
        self.blur = 0.0

    def add(self, rows: Array) -> None:
        self.grams += rows[:, :, None] * rows[:, None, :]
        self.rounds += 1
        spectra = np.linalg.eigvalsh(self.grams)
        condition = float((spectra[:, -1] / spectra[:, 0]).max())
        self.blur = max(0.9 * self.blur, 4 * SINGLE * math.sqrt(self.rounds) * condition)


def in_ball(rng: np.random.Generator, count: int, dim: int) -> Array:
    rows = rng.normal(size=(count, dim))
    return rows * (rng.uniform(0.3, 1, count) / np.sqrt((rows * rows).sum(axis=1)))[:, None]


def as_rewards(values: Array, case: Case, rng: np.random.Generator) -> Array:
    """Real values as the kind of reward that the learner accepts."""
    if case.get("rewards", "real") == "real":
        return np.round(values, 2)
    unit = np.round(np.clip(0.5 + values / 2, 0, 1), 2)
    return unit if case["rewards"] == "unit" else 1.0 * (rng.random(np.shape(unit)) < unit)


class LinearGame(Game):
    """With `blocks`, all arms see one vector, each in columns of its own: that is one model per arm."""

    family = linear.FAMILY
    branches = "ties", "near-ties", "clear choices", "more arms than dim", "one model per arm"

    def __init__(self, case: Case, rng: np.random.Generator) -> None:
        self.case, self.rng, self.arms = case, rng, case["arms"]
        fields = "rounds", "delta", "dim", "ridge", "alpha", "noise", "norm_bound"
        blocks = {"blocks": self.arms} if case["blocks"] else {}
        self.spec = hcb.Spec(**{name: case[name] for name in fields}, **blocks)
        self.action = Slot((), int, 0, self.arms - 1)
        self.theta, self.noise = 1.5 * in_ball(rng, 1, case["dim"])[0] / case["feature_scale"], 0.3
        if case.get("signal") == "none":  # Estimates then stay about one posterior deviation apart.
            self.theta, self.noise = 0 * self.theta, 1.5 * case["alpha"]
        if case.get("correlation"):
            direction = rng.normal(size=case["dim"] // self.arms if case["blocks"] else case["dim"])
            self.direction = direction / np.linalg.norm(direction)
        self.fixed, self.conditioning = self._draw(), Conditioning(self.spec, 1)

    def opening(self) -> list[Round]:
        return [Round(self._draw(), row, forced=True) for row in range(self.arms * self.case["warm_start"])]

    def pose(self, reference: Any) -> Round:
        features = self.fixed if self.case["features"] == "fixed" else self._draw()
        if self.case["features"] == "close":
            features = self._balanced(reference, features, self._draw())
        elif self.case["features"] == "fresh" and not self.case["blocks"] and self.rng.random() < 0.3:
            features[self.rng.integers(self.arms)] = features[reference.upper_bounds(features).argmax()]
        return Round(features, blur=self.conditioning.blur)

    def answer(self, reference: Any, round: Round) -> float:
        played = round.context[round.action]
        self.conditioning.add(played[None])
        return float(as_rewards(played @ self.theta + self.noise * self.rng.normal(), self.case, self.rng))

    def read(self, context: Array) -> tuple[tuple[int, ...], Any]:
        return (len(context),), ...

    def judge(self, reference: Any, round: Round) -> Decision:
        decision = judge_top(reference.upper_bounds(round.context), round, "row")
        decision.branches += ["one model per arm"] * self.case["blocks"]
        decision.branches += ["more arms than dim"] * (self.arms > self.spec.dim)
        if decision.fault:
            decision.table = {**decision.table, "features": round.context}
        return decision

    def row(self, round: Round) -> dict[str, Any]:
        return {"action": round.action, "its features": round.context[round.action], "reward": round.feedback}

    def summarise(self, history: list[Round]) -> tuple[Array, Array]:
        played = np.array([round.context[round.action] for round in history])
        grams = self.spec.ridge * np.eye(self.spec.dim) + totals_before(
            history, played[..., None] * played[:, None]
        )
        moments = totals_before(history, played * np.array([[round.feedback] for round in history]))
        rows = np.array([round.context for round in history if not round.forced])
        solved = rows @ np.linalg.inv(grams)
        return (solved * moments[:, None]).sum(axis=-1), (solved * rows).sum(axis=-1)

    def _draw(self) -> Array:
        if not self.case["blocks"]:
            return self._rows(self.arms, self.spec.dim)
        shared = self._rows(1, self.spec.dim // self.arms)
        return (np.eye(self.arms)[:, :, None] * shared).reshape(self.arms, -1) + 0.0

    def _rows(self, count: int, dim: int) -> Array:
        """Correlated rows lie near one line, but for a few rounds that probe the other directions."""
        rows = np.trunc(100 * in_ball(self.rng, count, dim)) / 100
        if (share := self.case.get("correlation")) and (share == 1 or self.rng.random() < 0.85):
            along = self.rng.uniform(0.1, 0.99, (count, 1)) * self.direction
            rows = np.round(share * along + (1 - share) * rows, 6)
        return self.case["feature_scale"] * rows

    def _balanced(self, reference: Any, one: Array, other: Array) -> Array:
        """A mixture of two contexts in which their best rows nearly tie, by the rule of false position."""
        scores = reference.upper_bounds(one), reference.upper_bounds(other)
        a, b = scores[0].argmax(), scores[1].argmax()
        if not np.isfinite(scores).all():
            return one
        gap = near_gap(self.rng, scores[0][a], self.case["tolerance"])
        above, below = (row[a] - row[b] - gap for row in scores)
        mixed = one
        for _ in range(3):
            if not np.inf > above > 0 > below > -np.inf:
                break
            mixed = np.round(one + (other - one) * (above / (above - below)), 6)
            row = reference.upper_bounds(mixed)
            if (lead := row[a] - row[b] - gap) > 0:
                one, above = mixed, lead
            else:
                other, below = mixed, lead
        return mixed
