"""HC-UCB made pessimistic about costs."""

from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.confidence import Confidence, tree_learner
from hcb.errors import InputError
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats
from hcb.problems.tree import ANYWHERE, Offer, choose, fill_excess
from hcb.protocol.online import COST_UPPER, UPPER, Online
from hcb.protocol.spec import Spec


def hc_ucb_safe(spec: Spec, rng: np.random.Generator) -> Online:
    """A safe HC-UCB, for hierarchical problems with a known `safe` path.

    It plays the largest reward estimate + beta w among the safe path and the paths whose every cost
    estimate + beta w is within its threshold. beta, w and the settings are those of `hc-ucb`.
    Source: our repair of Theorem 2 of A. Baheri, "Hierarchical Upper Confidence Bounds for Constrained
    Online Learning".
    """
    if not hasattr(spec, "safe"):
        raise InputError("the safe rule needs a known safe path: give the problem `safe`, that path's leaf")
    return tree_learner(Safe(spec.safe), spec)


@jit
class Safe(NamedTuple):
    safe_leaf: int

    def best_leaf(self, tree: Offer, bounds: Floats, confidence: Confidence) -> int:
        fill_excess(tree, bounds[COST_UPPER], confidence.thresholds, along_path=True)
        if self.safe_leaf < len(tree.parents):  # Compiled code has no bounds checks.
            tree.excess[self.safe_leaf] = 0
        return choose(tree, bounds[UPPER], len(confidence.thresholds), ANYWHERE)
