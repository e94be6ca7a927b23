"""UCB with a fixed confidence level."""

import math
from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.one_arm import Arm, index_policy
from hcb.jit.compiler import jit
from hcb.protocol.online import Online
from hcb.protocol.spec import Spec


def ucb(spec: Spec, rng: np.random.Generator) -> Online:
    """UCB, for bandits with any real rewards. It plays the arm with the largest

        index = m + sqrt(log(1 / delta) / n)

    where m and n are the arm's mean and count. The index is infinite while n = 0. `delta` is a setting.
    Source: S. Li, "Combinatorial Multivariant Multi-Armed Bandits", slide "Upper confidence bound".
    """
    return index_policy(Ucb(-math.log(spec.delta)), spec, exposes=2)


@jit
class Ucb(NamedTuple):
    level: float  # log(1 / delta)

    def arm_index(self, arm: Arm, log_t: float) -> float:
        return arm.mean + math.sqrt(self.level) * arm.width  # The width is 1 / sqrt(n).
