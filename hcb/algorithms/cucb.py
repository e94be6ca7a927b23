"""Combinatorial UCB, of which UCB and UCB1 are the cases with one arm."""

import math
from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.estimates import Tally, new_tally
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints, take_top
from hcb.problems.bandit import bandit_interface
from hcb.protocol.online import LOWER, UPPER, Online
from hcb.protocol.spec import Spec

UNTIL, LEVEL, RIVAL = range(3)


def cucb(spec: Spec, rng: np.random.Generator) -> Online:
    """CUCB, for bandits that play k arms a round, with any real rewards. It plays the k largest of

        index = m + sqrt(log(1 / delta) / n)

    where m and n are an arm's mean and count. The index is infinite while n = 0. `delta` is a setting.
    Source: S. Li, "Combinatorial Multivariant Multi-Armed Bandits", slide "Combinatorial UCB".
    """
    return top_indices(spec, fixed=-math.log(spec.delta), growing=0.0)


@jit
def index(tally: Tally, arm: int, level: float) -> float:
    """m + sqrt(level / n)."""
    return float(tally.means[arm] + math.sqrt(level) * tally.widths[arm])


@jit
class Cucb(NamedTuple):
    tally: Tally
    fixed: float
    growing: float
    seen: Floats
    table: Floats
    chosen: Ints
    lead: Floats  # See `look_ahead`.

    def level(self, t: float) -> float:
        return self.fixed + (self.growing * math.log(t) if self.growing and t > 1 else 0.0)

    def select(self, context: None) -> Ints:
        t, lead = self.seen[0], self.lead
        if t < lead[UNTIL] and index(self.tally, self.chosen[0], lead[LEVEL]) > lead[RIVAL]:
            return self.chosen
        level = self.level(t)
        if not still_top(self.tally, level, self.chosen):
            fill_indices(self.tally, level, math.inf, self.table[UPPER])
            take_top(self.table[UPPER], self.chosen)
            lead[RIVAL] = math.inf
        elif t >= lead[UNTIL] and len(self.chosen) == 1:
            look_ahead(self, t, level)
        return self.chosen

    def update(self, context: None, arms: Ints, rewards: Floats) -> None:
        self.seen[0] += 1
        if arms[0] != self.chosen[0]:
            self.lead[RIVAL] = math.inf
        for i in range(len(arms)):
            self.tally.observe(arms[i], rewards[i])

    def bounds(self, context: None) -> Floats:
        fill_indices(self.tally, self.level(self.seen[0]), math.inf, self.table[UPPER])
        mirror_indices(self.tally, self.table[UPPER], self.table[LOWER])
        return self.table


def top_indices(spec: Spec, fixed: float, growing: float) -> Online:
    """The learner whose level under the root is fixed + growing log t."""
    k = vars(spec).get("k")
    interface, tally = bandit_interface(spec.arms, k), new_tally(spec.arms, unseen_mean=math.inf)
    kernel = Cucb(
        tally, fixed, growing, np.zeros(1), np.zeros((2, spec.arms)), np.arange(k or 1), np.zeros(3)
    )
    return Online(kernel, spec, interface, exposes=2)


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


@jit
def look_ahead(learner: Cucb, t: float, level: float) -> None:
    """Note the most that any other arm's index can reach in the next 64 rounds, as the level only grows.

    While the chosen arm's index at today's level is above that, it is the top, and no logarithm is needed.
    """
    later, rival = learner.level(t + 64), -math.inf
    for arm in range(len(learner.tally.means)):
        score = index(learner.tally, arm, later)
        rival = score if score > rival and arm != learner.chosen[0] else rival
    learner.lead[UNTIL], learner.lead[LEVEL], learner.lead[RIVAL] = t + 64, level, rival
