"""The bandit algorithms as formulas, in plain NumPy. They share no code with hcb.

A reference chooses nothing: it is told what the learner played, and gives the scores that follow.
Its parts are arguments, so that variants.py can exchange one at a time.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from verify.conformance.rulings import Array


def ucb_index(mean: Array, n: Array, t: int, spec: Any) -> Array:
    return mean + np.sqrt(-math.log(spec.delta) / n)


def ucb1_index(mean: Array, n: Array, t: int, spec: Any) -> Array:
    return mean + np.sqrt(2 * math.log(max(t, 1)) / n)


class Index:
    """`index` of each arm's mean and count n, after t rounds. An unseen arm's is infinite."""

    def __init__(self, spec: Any, index: Callable[..., Array], ahead: int = 0) -> None:
        self.spec, self.index, self.t = spec, index, ahead
        self.counts, self.sums = np.zeros(spec.arms), np.zeros(spec.arms)

    def update(self, context: None, arms: Any, rewards: Any) -> None:
        self.t += 1
        self.counts[arms] += 1
        self.sums[arms] += rewards

    def upper_bounds(self, context: None) -> Array:
        return self._scores(self.counts, self.t)

    def if_unpaid(self, arms: Any) -> tuple[Array, Array]:
        """The next round's scores and counts, should these arms now pay nothing."""
        counts = self.counts.copy()
        counts[arms] += 1
        return self._scores(counts, self.t + 1), counts

    def _scores(self, counts: Array, t: int) -> Array:
        n = np.maximum(counts, 1)
        return np.where(counts > 0, self.index(self.sums / n, n, t, self.spec), np.inf)


class Regression:
    """V = ridge I + sum of x x', and the estimate V^-1 (sum of y x), solved afresh in every round."""

    def __init__(self, spec: Any) -> None:
        self.gram, self.moment = spec.ridge * np.eye(spec.dim), np.zeros(spec.dim)
        self.inverse = np.eye(spec.dim) / spec.ridge

    def add(self, x: Array, y: float) -> None:
        self.gram += x[:, None] * x
        self.moment += y * x
        self.inverse = np.linalg.inv(self.gram)

    def predict(self, rows: Array) -> tuple[Array, Array]:
        """Each row's estimate, and its width sqrt(x' V^-1 x)."""
        solved = rows @ self.inverse
        return solved @ self.moment, np.sqrt((solved * rows).sum(axis=-1))


def linucb_score(estimate: Array, width: Array, spec: Any) -> Array:
    return estimate + spec.alpha * width


class LinUcb:
    def __init__(self, spec: Any, score: Callable[..., Array] = linucb_score) -> None:
        self.spec, self.score, self.regression = spec, score, Regression(spec)

    def update(self, features: Array, row: int, reward: float) -> None:
        self.regression.add(features[row], reward)

    def upper_bounds(self, features: Array) -> Array:
        return self.score(*self.regression.predict(features), self.spec)


def gamma(spec: Any, t: int) -> float:
    return float(spec.dim * math.log(1 + t / (spec.ridge * spec.dim)))


def beta(spec: Any, t: int, regression: Regression) -> float:
    union = 2 * math.log((len(spec.thresholds) + 1) / spec.delta)
    return float(math.sqrt(spec.ridge) * spec.norm_bound + spec.noise * math.sqrt(union + gamma(spec, t)))


class HcUcb:
    """Regression 0 is the reward's, on leaves. Regression h is the cost's at level h."""

    def __init__(self, spec: Any, radius: Callable[..., float] = beta) -> None:
        self.spec, self.radius, self.t = spec, radius, 0
        self.regressions = [Regression(spec) for _ in range(len(spec.thresholds) + 1)]

    def update(self, tree: Any, leaf: int, feedback: Array) -> None:
        self.t += 1
        self.regressions[0].add(tree.features[leaf], feedback[0])
        node = leaf
        for level in range(len(self.spec.thresholds), 0, -1):
            self.regressions[level].add(tree.features[node], feedback[level])
            node = tree.parents[node]

    def interval(self, regression: int, rows: Array) -> tuple[Array, Array]:
        """Each row's estimate, and beta times its width."""
        estimate, width = self.regressions[regression].predict(rows)
        return estimate, self.radius(self.spec, self.t, self.regressions[regression]) * width

    def upper_bounds(self, tree: Any) -> Array:
        return np.add(*self.interval(0, tree.features))

    def path_costs(self, tree: Any) -> Array:
        """(leaves, levels): the lower bound on the cost of each node on each path."""
        levels = enumerate(paths_of(tree).T, start=1)
        return np.array([np.subtract(*self.interval(h, tree.features[nodes])) for h, nodes in levels]).T


def paths_of(tree: Any) -> Array:
    """(leaves, levels): the nodes from the first level down to each leaf."""
    return _paths(tuple(tree.parents.tolist()))


@lru_cache(maxsize=64)
def _paths(parents: tuple[int, ...]) -> Array:
    paths: dict[int, list[int]] = {-1: []}
    for node, parent in enumerate(parents):
        paths[node] = [*paths[parent], node]
    return np.array([path for node, path in paths.items() if node not in parents])
