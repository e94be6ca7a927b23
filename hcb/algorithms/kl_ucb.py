"""KL-UCB: an index from Chernoff's bound."""

import math
from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.one_arm import Arm, index_policy
from hcb.jit.compiler import jit
from hcb.protocol.online import Online
from hcb.protocol.spec import Spec


def kl_ucb(spec: Spec, rng: np.random.Generator) -> Online:
    """KL-UCB, for bandits with rewards in [0, 1]. After t rounds, it plays the arm with the largest

        index    = the largest q with n kl(m, q) <= log t
        kl(m, q) = m log(m / q) + (1 - m) log((1 - m) / (1 - q))

    where m and n are the arm's mean and count. The index is infinite while n = 0. It has no parameters.
    Source: Garivier and Cappe, "The KL-UCB Algorithm for Bounded Stochastic Bandits and Beyond", with c = 0.
    """
    return index_policy(KlUcb(precision=1e-12), spec, rewards="unit")


@jit
class KlUcb(NamedTuple):
    precision: float

    def arm_index(self, arm: Arm, log_t: float) -> float:
        return largest_within(arm.mean, log_t / arm.n, self.precision)


@jit
def kl(m: float, q: float) -> float:
    """For m <= q < 1."""
    return (m * math.log(m / q) if m > 0 else 0.0) + (1 - m) * math.log((1 - m) / (1 - q))


@jit
def largest_within(m: float, level: float, precision: float) -> float:
    """The largest q with kl(m, q) <= level. kl is convex in q, so Newton's steps from above stay above."""
    q, step = min(m + math.sqrt(level / 2), tail_bound(m, level)), math.inf  # The first is Pinsker's bound.
    while m < q < 1 and step > precision:
        step = (kl(m, q) - level) * q * (1 - q) / (q - m)
        q -= step
    return q


@jit
def tail_bound(m: float, level: float) -> float:
    """A bound on that q which is close near 1, from m log(m / q) >= m - 1."""
    return 1 - (1 - m) * math.exp(-level / (1 - m) - 1) if m < 1 else 1.0
