"""The confidence bounds that all forms of HC-UCB share (Baheri, section 2 and Theorem 4, step 1).

Regression 0 is the reward's, and regression h is level h's cost. Each gives the bounds estimate -+ beta_t w.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hcb.jit.compiler import jit
from hcb.jit.simd import LANES, put
from hcb.maths.arrays import Floats
from hcb.maths.ridge import Ridges, new_ridges, observe, predict
from hcb.problems.tree import ROOT, Offer, tree_interface
from hcb.protocol.online import COST_LOWER, COST_UPPER, LOWER, UPPER, Online
from hcb.protocol.spec import Spec


@jit
class Confidence(NamedTuple):
    ridges: Ridges
    thresholds: Floats
    ridge: float  # lambda
    noise: float  # sigma
    norm_bound: float  # S
    delta: float
    seen: Floats  # t

    def radius(self) -> float:
        """beta_t = sqrt(lambda) S + sigma sqrt(2 log((H + 1) / delta) + d log(1 + t / (lambda d)))."""
        dim, levels = len(self.ridges.gain), len(self.thresholds)
        gamma = dim * math.log(1 + self.seen[0] / (self.ridge * dim))
        deviation = math.sqrt(2 * math.log((levels + 1) / self.delta) + gamma)
        return math.sqrt(self.ridge) * self.norm_bound + self.noise * deviation


def new_confidence(spec: Spec) -> Confidence:
    ridges, thresholds = new_ridges(len(spec.thresholds) + 1, spec.dim, spec.ridge), np.array(spec.thresholds)
    return Confidence(ridges, thresholds, spec.ridge, spec.noise, spec.norm_bound, spec.delta, np.zeros(1))


@jit
class TreeLearner(NamedTuple):
    """The forms of HC-UCB on a tree learn alike, and differ in `rule.best_leaf`."""

    rule: Any
    confidence: Confidence

    def bounds(self, tree: Offer) -> Floats:
        fill_bounds(self.confidence.ridges, self.confidence.radius(), tree)
        return tree.table

    def select(self, tree: Offer) -> Any:
        return self.rule.best_leaf(tree, self.bounds(tree), self.confidence)

    def update(self, tree: Offer, node: int, feedback: Floats) -> None:
        self.confidence.seen[0] += 1
        observe(self.confidence.ridges, 0, tree.phis, tree.first + node, feedback[0])
        while node != ROOT:
            level = tree.levels[node]
            observe(self.confidence.ridges, level, tree.phis, tree.first + node, feedback[level])
            node = tree.parents[node]

    @property
    def fallbacks(self) -> Any:
        return self.rule.fallbacks


def tree_learner(rule: Any, spec: Spec) -> Online:
    interface = tree_interface(spec.dim, len(spec.thresholds))
    return Online(TreeLearner(rule, new_confidence(spec)), spec, interface, exposes=3)


@jit
def fill_bounds(ridges: Ridges, beta: float, tree: Offer) -> None:
    """Each node's reward interval, and its cost interval at its own level."""
    nodes, table = len(tree.parents), tree.table
    for node in range(0, nodes, LANES):
        reward, width = predict(ridges, 0, tree.phis, tree.first + node)
        put(table[LOWER], node, reward - beta * width)
        put(table[UPPER], node, reward + beta * width)
    level = reach = 0
    for node in range(nodes):
        if tree.levels[node] != level or node == reach:  # Otherwise the last lanes have done this node too.
            level, reach = tree.levels[node], node + LANES
            cost, width = predict(ridges, level, tree.phis, tree.first + node)
            put(table[COST_LOWER], node, cost - beta * width)
            put(table[COST_UPPER], node, cost + beta * width)
    for node in range(nodes, table.shape[1]):
        for row in range(len(table)):
            table[row, node] = math.nan
