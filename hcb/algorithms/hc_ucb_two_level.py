"""The form of HC-UCB in its paper's proofs: UCB above, and Thompson sampling beneath."""

from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.confidence import Confidence, tree_learner
from hcb.errors import InputError
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats
from hcb.maths.ridge import sample
from hcb.maths.stream import Stream, new_stream
from hcb.problems.linear import fill_products
from hcb.problems.tree import ANYWHERE, Offer, choose, fill_excess
from hcb.protocol.online import COST_LOWER, UPPER, Online
from hcb.protocol.spec import Spec


def hc_ucb_two_level(spec: Spec, rng: np.random.Generator) -> Online:
    """HC-UCB with Thompson sampling at the lower level, for hierarchical problems with two levels.

    It takes the parent of the leaf that `hc-ucb` would play. It draws theta from N(estimate, beta^2 V^-1),
    and plays the parent's admissible child that theta scores highest. With no admissible path, it falls back
    as `hc-ucb` does. beta, V and the settings are those of `hc-ucb`.
    Source: A. Baheri, "Hierarchical Upper Confidence Bounds for Constrained Online Learning", Theorem 1.
    """
    if len(spec.thresholds) != 2:
        raise InputError(f"the two-level rule needs 2 levels, but thresholds sets {len(spec.thresholds)}")
    return tree_learner(TwoLevel(new_stream(rng), np.zeros(spec.dim)), spec)


@jit
class TwoLevel(NamedTuple):
    stream: Stream
    theta: Floats

    def best_leaf(self, tree: Offer, bounds: Floats, confidence: Confidence) -> int:
        fill_excess(tree, bounds[COST_LOWER], confidence.thresholds, along_path=True)
        scores = bounds[UPPER]
        leaf = choose(tree, scores, 2, ANYWHERE)
        if leaf < 0 or tree.excess[leaf] > 0:
            return leaf
        sample(confidence.ridges, 0, confidence.radius(), self.stream, self.theta)
        fill_products(self.theta, tree.phis, tree.first, scores)
        return choose(tree, scores, 2, tree.parents[leaf])
