"""UCB1."""

import math
from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.one_arm import Arm, index_policy
from hcb.jit.compiler import jit
from hcb.protocol.inputs import real
from hcb.protocol.online import Online
from hcb.protocol.spec import Spec


def ucb1(spec: Spec, rng: np.random.Generator, *, c: float = math.sqrt(2)) -> Online:
    """UCB1, for bandits with any real rewards. After t rounds, it plays the arm with the largest

        index = m + c sqrt(log t / n)

    where m and n are the arm's mean and count. The index is infinite while n = 0. `c` is at least 0, and
    its default suits rewards in [0, 1].
    Source: Auer, Cesa-Bianchi and Fischer, "Finite-time Analysis of the Multiarmed Bandit Problem".
    """
    squared = 2 * (real("c", c, 0) / math.sqrt(2)) ** 2  # Exactly 2 by default, which c**2 is not.
    return index_policy(Ucb1(squared), spec, exposes=2)


@jit
class Ucb1(NamedTuple):
    c_squared: float

    def arm_index(self, arm: Arm, log_t: float) -> float:
        return arm.mean + math.sqrt(self.c_squared * log_t) * arm.width  # The width is 1 / sqrt(n).
