"""Randomised policies for plain arms, and the runs on which their faults show.

A reference has `chances`, each action's probability, or can only `draw` actions. Its `ties` name, for each
action, the first that a right learner may play in its place.
"""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from verify.conformance.algorithm import Algorithm, Maker, Stage
from verify.conformance.bandit.game import MENUS, BanditGame
from verify.conformance.bandit.index import MEAN
from verify.conformance.decisions import Array
from verify.conformance.formula import rewritten
from verify.conformance.variants import forgetful

DRAWS = 63


def _stage(about: str, runs: int, rounds: int, arms: tuple[int, ...], *payouts: str) -> Stage:
    return Stage(about, runs, rounds, MENUS | {"arms": arms, "payouts": payouts})


STAGES = {
    "decisions": _stage("short runs", 70, 50, (2, 3, 5, 8), "coins", "balanced", "fractions", "equal"),
    "long-runs": _stage("long runs", 3, 2500, (2, 3, 5), "balanced"),
    "first-rounds": _stage(
        "very short runs", 400, 10, (2, 2, 3, 4), "coins", "balanced"
    ),  # Priors show here.
    "two-arms": _stage("runs with two arms", 16, 300, (2,), "balanced", "balanced", "coins", "fractions"),
    "ten-arms": _stage("runs with about ten arms", 14, 400, (8, 13), "balanced", "coins", "fractions"),
    "many-arms": _stage("runs with many arms", 6, 400, (40, 40, 150), "coins", "balanced"),
    "constant-rewards": _stage("runs with constant rewards", 16, 100, (2, 3, 5), "constant"),
    "full-rewards": _stage("runs in which every arm pays 1", 1, 3000, (2,), "ones"),  # Weights overflow here.
}


class Tally:
    """Each arm's count n and mean m, which is 0 while it is unseen."""

    def __init__(self, spec: Any) -> None:
        self.spec, self.arms = spec, np.arange(spec.arms)
        self.n, self.sums, self.m = np.zeros((3, spec.arms))
        self.t = 0

    def update(self, context: None, arm: int, reward: float) -> None:
        self.n[arm] += 1
        self.sums[arm] += reward
        self.t += 1
        self.m[arm] = MEAN(self.spec, m=self.m[arm], r=reward, n=self.n[arm], total=self.sums[arm], t=self.t)

    def ties(self, context: None, tie: float) -> Array:
        return self.arms


def tie_with_best(scores: Array, tie: float) -> Array:
    best = float(scores.max())
    tied = scores >= (best if best == np.inf else best - tie * (1 + abs(best)))
    return np.where(tied, tied.argmax(), np.arange(len(scores)))


def first_equal(rows: Array) -> Array:
    return (rows[:, None] == rows).all(axis=-1).argmax(axis=1)


def wrong_means(makers: Collection[Maker]) -> dict[str, list[Maker]]:
    means = {
        "the sum of rewards is used for their mean": "total",
        "the mean divides by n + 1": "total / (n + 1)",
    }
    return {name: [rewritten(make, MEAN, text) for make in makers] for name, text in means.items()}


def bandit_algorithm(
    conventions: Mapping[str, Maker], variants: dict[str, list[Maker]], **fields: Any
) -> Algorithm:
    variants = variants | forgetful(next(iter(conventions.values())))
    passed = tuple(fields.get("parameters", ()))
    return Algorithm(BanditGame, STAGES, conventions, variants, passed=passed, randomised=True, **fields)
