"""Combinatorial UCB."""

import math
from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.estimates import Tally, new_tally
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints, take_top
from hcb.problems.bandit import bandit_interface
from hcb.protocol.online import LOWER, UPPER, Online
from hcb.protocol.spec import Spec


def cucb(spec: Spec, rng: np.random.Generator) -> Online:
    """CUCB, for bandits that play k arms a round, with any real rewards. It plays the k largest of

        index = m + sqrt(log(1 / delta) / n)

    where m and n are an arm's mean and count. The index is infinite while n = 0. `delta` is a setting.
    Source: S. Li, "Combinatorial Multivariant Multi-Armed Bandits", slide "Combinatorial UCB".
    """
    k, tally = vars(spec).get("k"), new_tally(spec.arms, unseen_mean=math.inf)
    kernel = Cucb(tally, -math.log(spec.delta), np.zeros((2, spec.arms)), np.arange(k or 1))
    return Online(kernel, spec, bandit_interface(spec.arms, k), exposes=2)


@jit
def index(tally: Tally, arm: int, level: float) -> float:
    """m + sqrt(level / n)."""
    return float(tally.means[arm] + math.sqrt(level) * tally.widths[arm])


@jit
class Cucb(NamedTuple):
    tally: Tally
    level: float  # log(1 / delta)
    table: Floats
    chosen: Ints

    def select(self, context: None) -> Ints:
        if not still_top(self.tally, self.level, self.chosen):
            fill_indices(self.tally, self.level, math.inf, self.table[UPPER])
            take_top(self.table[UPPER], self.chosen)
        return self.chosen

    def update(self, context: None, arms: Ints, rewards: Floats) -> None:
        for i in range(len(arms)):
            self.tally.observe(arms[i], rewards[i])

    def bounds(self, context: None) -> Floats:
        fill_indices(self.tally, self.level, math.inf, self.table[UPPER])
        mirror_indices(self.tally, self.table[UPPER], self.table[LOWER])
        return self.table


@jit
def fill_indices(tally: Tally, level: float, cap: float, out: Floats) -> None:
    for arm in range(len(out)):
        score = index(tally, arm, level)
        out[arm] = score if score < cap else cap


@jit
def mirror_indices(tally: Tally, upper: Floats, lower: Floats) -> None:
    """The lower ends of the intervals whose upper ends are given."""
    for arm in range(len(upper)):
        lower[arm] = 2 * tally.means[arm] - upper[arm] if tally.counts[arm] else -math.inf


@jit
def still_top(tally: Tally, level: float, chosen: Ints) -> bool:
    """Whether `chosen` is the top, in order and with no tie. It mostly is, and that is quick to see."""
    last, reaching = math.inf, 0
    for i in range(len(chosen)):
        before, last = last, index(tally, chosen[i], level)
        if last >= before:
            return False
    for arm in range(len(tally.means)):
        reaching += index(tally, arm, level) >= last
    return reaching == len(chosen)
