"""EXP3: p = (1 - gamma) w / sum(w) + gamma / K, and the played w grows by exp(gamma reward / (p K))."""

from collections import deque
from functools import partial
from typing import Any

import numpy as np

from verify.conformance.algorithm import Fit, Maker
from verify.conformance.bandit.randomised import Tally, bandit_algorithm
from verify.conformance.decisions import SINGLE, Array, Game
from verify.conformance.formula import Formula, rewritten

_SHARE = {"share": "w / sum(w)", "t": "the rounds seen"}
GAIN = Formula("the gain in log w", "gamma * r / (p * K)", others=_SHARE)
MIXTURE = Formula("p", "(1 - gamma) * share + gamma / K", others=_SHARE)


class Exp3(Tally):
    """Late feedback is divided by the p of its draw. A warm start had no draw, so it takes the present p.

    Each gain is multiplied by `bias`, and `floor` gives each arm's part of the mixture's uniform term.
    """

    def __init__(self, spec: Any, bias: float = 1.0, floor: Any = None) -> None:
        super().__init__(spec)
        self.bias, self.floor, self.rounding = bias, floor, 0.0
        self.logs, self.drawn, self.p = np.zeros(spec.arms), deque[float](), np.empty(0)
        self._mix()

    def chances(self, context: None) -> Array:
        return self.p

    def doubt(self) -> float:
        return self.rounding

    def played(self, arm: int) -> None:
        self.drawn.append(self.p[arm])

    def update(self, context: None, arm: int, reward: float) -> None:
        p, self.t = self.drawn.popleft() if self.drawn else self.p[arm], self.t + 1
        chances = {"p": max(p, 1e-12), "share": max(self.share[arm], 1e-12)}
        self.logs[arm] += self.bias * GAIN(self.spec, r=reward, t=self.t, **chances)
        self.rounding += SINGLE * (4 + abs(self.logs[arm]))  # What float32 may have added to a log w.
        self._mix()

    def _mix(self) -> None:
        weights = np.exp(self.logs - self.logs.max())
        self.share = weights / weights.sum()
        if self.floor:
            p = (1 - self.spec.gamma) * self.share + self.spec.gamma * self.floor(self.arms)
        else:
            p = MIXTURE(self.spec, share=self.share, t=max(self.t, 1))
        self.p = p / p.sum()


class Watched(Exp3):
    """On a given history, late feedback overshoots, so an error of rounding can grow with every batch.

    A twin errs by more than float32 would. Once the two part, no learner can be held to p: it is `lost`.
    """

    def __init__(self, spec: Any) -> None:
        super().__init__(spec)
        self.late = False
        self.twin = Exp3(spec, bias=1 + 1e-5)

    def join(self, game: Game) -> None:
        self.late = game.case["delay"] > 0

    @property
    def lost(self) -> bool:
        return self.late and bool(np.abs(self.twin.p - self.p).max() > 1e-3)

    def doubt(self) -> float:
        return self.rounding + (float(abs(self.twin.p / self.p - 1).max()) if self.late else 0.0)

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
    "the reward is multiplied by p": "gamma * r * p / K",
    "the reward is not divided by p": "gamma * r / K",
    "the importance weight is wrong: the reward is divided by its share w / sum(w), not by p": (
        "gamma * r / (share * K)"
    ),
    "the exponent lacks its 1 / K": "gamma * r / p",
    "it learns from losses, 1 - reward": "gamma * (r - 1) / (p * K)",
}
FLOORS = {
    "there is no floor of gamma / K": lambda arms: 1e-12,
    "the floor is gamma, not gamma / K": lambda arms: 1.0,
    "only the last arm has the floor": lambda arms: (arms == arms[-1]) / len(arms) + 1e-12,
}
VARIANTS: dict[str, list[Maker]] = {
    **{name: [rewritten(Exp3, GAIN, gain)] for name, gain in GAINS.items()},
    **{name: [partial(Exp3, floor=floor)] for name, floor in FLOORS.items()},
    "late feedback is divided by the current p, not that of its draw": [_Current],
}
ALGORITHM = bandit_algorithm(
    {"": Watched},
    VARIANTS,
    parameters={"gamma": 0.1},
    limits={"gamma": (0, 1)},
    fit=Fit("gamma", "gamma is {found:.3g}, not {wanted:.3g}"),
    formulas=(GAIN, MIXTURE),
    rewards="unit",
)
