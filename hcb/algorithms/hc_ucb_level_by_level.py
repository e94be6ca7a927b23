"""HC-UCB as its paper words it."""

from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.confidence import Confidence, tree_learner
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats
from hcb.problems.tree import ROOT, Offer, choose, fill_excess
from hcb.protocol.online import COST_LOWER, UPPER, Online
from hcb.protocol.spec import Spec


def hc_ucb_level_by_level(spec: Spec, rng: np.random.Generator) -> Online:
    """HC-UCB one level at a time, with no look-ahead, for hierarchical problems.

    A child is admissible if its cost estimate - beta w is within its threshold. From the root down, it takes
    the admissible child with the largest reward estimate + beta w at the child's own features. With none, it
    takes the child whose excess is least. beta, w and the settings are those of `hc-ucb`.
    Source: A. Baheri, "Hierarchical Upper Confidence Bounds for Constrained Online Learning", section 2.
    """
    return tree_learner(LevelByLevel(len(spec.thresholds)), spec)


@jit
class LevelByLevel(NamedTuple):
    levels: int

    def best_leaf(self, tree: Offer, bounds: Floats, confidence: Confidence) -> int:
        fill_excess(tree, bounds[COST_LOWER], confidence.thresholds, along_path=False)
        node = ROOT
        for level in range(1, self.levels + 1):
            node = choose(tree, bounds[UPPER], level, node)
        return node
