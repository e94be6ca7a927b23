"""MOSS: minimax optimal strategy in the stochastic case."""

import math
from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.one_arm import Arm, index_policy
from hcb.jit.compiler import jit
from hcb.protocol.online import Online
from hcb.protocol.spec import Spec


def moss(spec: Spec, rng: np.random.Generator) -> Online:
    """MOSS, for bandits with any real rewards. With K arms and a horizon T, it plays the arm with the largest

        index = m + sqrt(max(0, log(T / (K n))) / n)

    where m and n are the arm's mean and count. The index is infinite while n = 0. It has no parameters.
    Source: Audibert and Bubeck, "Minimax Policies for Adversarial and Stochastic Bandits".
    """
    return index_policy(Moss(spec.rounds, spec.arms), spec)


@jit
class Moss(NamedTuple):
    horizon: int
    arms: int

    def arm_index(self, arm: Arm, log_t: float) -> float:
        return arm.mean + math.sqrt(max(0.0, math.log(self.horizon / (self.arms * arm.n))) / arm.n)
