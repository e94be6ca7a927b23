"""HC-UCB, with look-ahead over whole paths."""

from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.confidence import Confidence, tree_learner
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints
from hcb.problems.tree import ANYWHERE, Offer, choose, fill_excess
from hcb.protocol.online import COST_LOWER, UPPER, Online
from hcb.protocol.spec import Spec


def hc_ucb(spec: Spec, rng: np.random.Generator) -> Online:
    """HC-UCB, for hierarchical problems. The reward and each of the H costs have a ridge regression, with

        w    = sqrt(phi' V^-1 phi),    V = lambda I + the sum of phi phi' over the t rounds seen
        beta = sqrt(lambda) S + sigma sqrt(2 log((H + 1) / delta) + d log(1 + t / (lambda d)))

    A path is admissible if every node's cost estimate - beta w is within its threshold. It plays the
    admissible path with the largest reward estimate + beta w. With none, it plays the path whose worst excess
    is least, and adds 1 to `fallbacks`. The settings are `ridge` (lambda), `norm_bound` (S), `noise` (sigma)
    and `delta`.
    Source: A. Baheri, "Hierarchical Upper Confidence Bounds for Constrained Online Learning", section 2.
    """
    return tree_learner(HcUcb(np.zeros(1, np.int64)), spec)


@jit
class HcUcb(NamedTuple):
    fallbacks: Ints

    def best_leaf(self, tree: Offer, bounds: Floats, confidence: Confidence) -> int:
        fill_excess(tree, bounds[COST_LOWER], confidence.thresholds, along_path=True)
        leaf = choose(tree, bounds[UPPER], len(confidence.thresholds), ANYWHERE)
        self.fallbacks[0] += leaf >= 0 and tree.excess[leaf] > 0
        return leaf
