"""UCB-V: an index from the empirical Bernstein inequality."""

import math
from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.one_arm import Arm, index_policy
from hcb.jit.compiler import jit
from hcb.protocol.inputs import real
from hcb.protocol.online import Online
from hcb.protocol.spec import Spec


def ucb_v(spec: Spec, rng: np.random.Generator, *, zeta: float = 1.0) -> Online:
    """UCB-V, for bandits with rewards in [0, 1]. After t rounds, it plays the arm with the largest

        index = m + sqrt(2 v E / n) + 3 E / n,    E = zeta log t

    where m, v and n are the arm's mean, variance (divided by n) and count. The index is infinite while n = 0.
    `zeta` is at least 0. The source's regret bound is for zeta = 1.2.
    Source: Audibert, Munos and Szepesvari, "Exploration-exploitation Tradeoff Using Variance Estimates in
    Multi-armed Bandits".
    """
    return index_policy(UcbV(real("zeta", zeta, 0)), spec, rewards="unit", with_variance=True)


@jit
class UcbV(NamedTuple):
    zeta: float

    def arm_index(self, arm: Arm, log_t: float) -> float:
        exploration = self.zeta * log_t
        return arm.mean + math.sqrt(2 * arm.variance * exploration / arm.n) + 3 * exploration / arm.n
