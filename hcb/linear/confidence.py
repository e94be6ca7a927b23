"""The confidence bounds that all forms of HC-UCB share (Baheri, section 2 and Theorem 4, step 1).

    Gamma_t = d log(1 + t / (lambda d)), with t the rounds seen
    beta_t  = sqrt(lambda) S + sigma sqrt(2 log((H + 1) / delta) + Gamma_t)
    bounds  = estimate -+ beta_t w

Regression 0 is the reward's, and regression h is level h's cost.
"""

import math
from typing import NamedTuple

import numpy as np

from hcb.arrays import Floats
from hcb.compiler import compiled
from hcb.linear.ridge import Ridges, new_ridges, observe, predict
from hcb.linear.tree import ROOT, Offer
from hcb.online import COST_LOWER, COST_UPPER, LOWER, UPPER
from hcb.spec import Spec


@compiled
def fill_bounds(ridges: Ridges, beta: float, tree: Offer) -> None:
    """Each node's reward interval, and its cost interval at its own level."""
    for node in range(len(tree.parents)):
        reward, width = predict(ridges, 0, tree.features[node])
        tree.table[LOWER, node], tree.table[UPPER, node] = reward - beta * width, reward + beta * width
        cost, width = predict(ridges, tree.levels[node], tree.features[node])
        tree.table[COST_LOWER, node], tree.table[COST_UPPER, node] = cost - beta * width, cost + beta * width
    for node in range(len(tree.parents), tree.table.shape[1]):
        for row in range(len(tree.table)):
            tree.table[row, node] = math.nan


@compiled
class Confidence(NamedTuple):
    ridges: Ridges
    thresholds: Floats
    ridge: float
    noise: float
    norm_bound: float
    delta: float
    seen: Floats

    def radius(self) -> float:
        dim, levels = len(self.ridges.gain), len(self.thresholds)
        gamma = dim * math.log(1 + self.seen[0] / (self.ridge * dim))
        deviation = math.sqrt(2 * math.log((levels + 1) / self.delta) + gamma)
        return math.sqrt(self.ridge) * self.norm_bound + self.noise * deviation

    def bounds(self, tree: Offer) -> Floats:
        fill_bounds(self.ridges, self.radius(), tree)
        return tree.table

    def update(self, tree: Offer, node: int, feedback: Floats) -> None:
        self.seen[0] += 1
        observe(self.ridges, 0, tree.features[node], feedback[0])
        while node != ROOT:
            observe(self.ridges, tree.levels[node], tree.features[node], feedback[tree.levels[node]])
            node = tree.parents[node]


def new_confidence(spec: Spec) -> Confidence:
    ridges, thresholds = new_ridges(len(spec.thresholds) + 1, spec.dim, spec.ridge), np.array(spec.thresholds)
    return Confidence(ridges, thresholds, spec.ridge, spec.noise, spec.norm_bound, spec.delta, np.zeros(1))
