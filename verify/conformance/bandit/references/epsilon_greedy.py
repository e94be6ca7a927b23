"""Epsilon-greedy: with probability epsilon any of the K arms, and otherwise the largest mean."""

from functools import partial
from typing import Any

import numpy as np

from verify.conformance.algorithm import Fit, Maker
from verify.conformance.bandit.index import MEAN
from verify.conformance.bandit.randomised import Tally, bandit_algorithm, tie_with_best, wrong_means
from verify.conformance.decisions import Array
from verify.conformance.formula import Formula
from verify.conformance.variants import retuned

RATE = Formula("the rate of exploration", "epsilon", others={"K": "", "t": "the rounds seen"})
EXPLORATION_FIT = Fit("epsilon", "it explores in {percent:.3g}% of rounds, not {wanted_percent:.3g}%")


class EpsilonGreedy(Tally):
    """An unseen arm's mean counts as `unseen`. If `waits`, it does not explore while there is one.

    If `eager`, an arm is unseen only until it is played, though its feedback may be late.
    """

    def __init__(
        self, spec: Any, unseen: float = 0, waits: bool = False, eager: bool = False, explores: Any = None
    ) -> None:
        super().__init__(spec)
        self.unseen, self.waits, self.eager, self.explores = unseen, waits, eager, explores
        self.fresh = np.ones(spec.arms, bool)

    def played(self, arm: int) -> None:
        self.fresh[arm] &= not self.eager

    def update(self, context: None, arm: int, reward: float) -> None:
        super().update(context, arm, reward)
        self.fresh[arm] = False

    def ties(self, context: None, tie: float) -> Array:
        return tie_with_best(np.where(self.fresh, self.unseen, self.m), tie)

    def chances(self, context: None) -> Array:
        greedy = self.arms == np.where(self.fresh, self.unseen, self.m).argmax()
        epsilon = 0 if self.waits and self.fresh.any() else RATE(self.spec, t=self.t)
        return (1 - epsilon) * greedy + epsilon * (
            self.explores(greedy) if self.explores else 1 / len(greedy)
        )


CONVENTIONS: dict[str, Any] = {
    "that an unseen arm has mean 0": EpsilonGreedy,
    "that unseen arms are played first": partial(EpsilonGreedy, unseen=np.inf, waits=True),
    "that an unseen arm is the greedy choice": partial(EpsilonGreedy, unseen=np.inf),
}
EXPLORATIONS = {
    "it explores only among the arms that are not greedy": lambda greedy: ~greedy / max(len(greedy) - 1, 1),
    "it never explores the last arm": lambda greedy: np.diff(np.linspace(0, 1, len(greedy)), append=1),
    "it never explores the first arm": lambda greedy: np.diff(np.linspace(0, 1, len(greedy)), prepend=0),
    "it explores the first and last arms half as often, as when a uniform draw is rounded": lambda greedy: (
        np.convolve(np.full(len(greedy) - 1, 1 / (len(greedy) - 1)), [0.5, 0.5])
    ),
}
VARIANTS: dict[str, list[Maker]] = {
    name: [partial(make, explores=explores) for make in CONVENTIONS.values()]
    for name, explores in EXPLORATIONS.items()
}
VARIANTS["it never explores"] = [retuned(make, epsilon=lambda spec: 0) for make in CONVENTIONS.values()]
ALGORITHM = bandit_algorithm(
    CONVENTIONS,
    VARIANTS | wrong_means(CONVENTIONS.values()),
    late_conventions={
        "that unplayed arms are played first": partial(EpsilonGreedy, unseen=np.inf, waits=True, eager=True)
    },
    parameters={"epsilon": 0.1},
    limits={"epsilon": (0, 1)},
    fit=EXPLORATION_FIT,
    formulas=(RATE, MEAN),
)
