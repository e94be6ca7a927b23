"""EXP3: p = (1 - gamma) w / sum(w) + gamma / K, and the played w grows by exp(gamma reward / (p K))."""

from collections import deque
from functools import partial
from typing import Any

import numpy as np

from verify.conformance.algorithm import Fit, Maker
from verify.conformance.bandit.randomised import Tally, bandit_algorithm
from verify.conformance.decisions import Array, Game


class Exp3(Tally):
    """Late feedback is divided by the p of its draw. A warm start had no draw, so it takes the present p."""

    def __init__(
        self, spec: Any, gain: Any = lambda reward, p, arms: reward / (p * arms), floor: Any = None
    ) -> None:
        super().__init__(spec)
        self.gain, self.floor = gain, 1 / spec.arms if floor is None else floor(self.arms)
        self.logs, self.drawn, self.p = np.zeros(spec.arms), deque[float](), np.empty(0)
        self._mix()

    def chances(self, context: None) -> Array:
        return self.p

    def played(self, arm: int) -> None:
        self.drawn.append(self.p[arm])

    def update(self, context: None, arm: int, reward: float) -> None:
        p = self.drawn.popleft() if self.drawn else self.p[arm]
        self.logs[arm] += self.spec.gamma * self.gain(reward, max(p, 1e-12), self.spec.arms)
        self._mix()

    def _mix(self) -> None:
        weights = np.exp(self.logs - self.logs.max())
        p = (1 - self.spec.gamma) * weights / weights.sum() + self.spec.gamma * self.floor
        self.p = p / p.sum()


class Watched(Exp3):
    """On a given history, late feedback overshoots, so an error of rounding can grow with every batch.

    A twin errs by more than float32 would. Once the two part, no learner can be held to p: it is `lost`.
    """

    def __init__(self, spec: Any) -> None:
        super().__init__(spec)
        self.late = False
        self.twin = Exp3(spec, lambda reward, p, arms: (1 + 1e-5) * reward / (p * arms))

    def join(self, game: Game) -> None:
        self.late = game.case["delay"] > 0

    @property
    def lost(self) -> bool:
        return self.late and bool(np.abs(self.twin.p - self.p).max() > 1e-3)

    def played(self, arm: int) -> None:
        super().played(arm)
        if self.late:
            self.twin.played(arm)

    def update(self, context: None, arm: int, reward: float) -> None:
        super().update(context, arm, reward)
        if self.late:
            self.twin.update(context, arm, reward)


class _Current(Exp3):
    def played(self, arm: int) -> None: ...


GAINS = {
    "the reward is multiplied by p": lambda reward, p, arms: reward * p / arms,
    "the reward is not divided by p": lambda reward, p, arms: reward / arms,
    "the exponent lacks its 1 / K": lambda reward, p, arms: reward / p,
    "it learns from losses, 1 - reward": lambda reward, p, arms: (reward - 1) / (p * arms),
}
FLOORS = {
    "there is no floor of gamma / K": lambda arms: 1e-12,
    "the floor is gamma, not gamma / K": lambda arms: 1.0,
    "only the last arm has the floor": lambda arms: (arms == arms[-1]) / len(arms) + 1e-12,
}
VARIANTS: dict[str, list[Maker]] = {
    **{name: [partial(Exp3, gain=gain)] for name, gain in GAINS.items()},
    **{name: [partial(Exp3, floor=floor)] for name, floor in FLOORS.items()},
    "late feedback is divided by the current p, not that of its draw": [_Current],
}
ALGORITHM = bandit_algorithm(
    {"": Watched},
    VARIANTS,
    parameters={"gamma": 0.1},
    limits={"gamma": (0, 1)},
    fit=Fit("gamma", "gamma is {found:.3g}, not {wanted:.3g}"),
    rewards="unit",
)
