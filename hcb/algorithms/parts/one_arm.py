"""The two ways to play one arm a round: by the largest index, or by a random draw."""

import math
from typing import Any, NamedTuple

import numpy as np

from hcb.algorithms.parts.estimates import Tally, new_tally
from hcb.errors import InputError
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints, argmax
from hcb.maths.stream import Stream, new_stream
from hcb.problems.bandit import bandit_interface
from hcb.protocol.interface import Interface, Rewards
from hcb.protocol.online import LOWER, UPPER, Online
from hcb.protocol.spec import Spec

NOW, UNTIL, FLOOR, CEILING, RIVAL = range(5)  # The entries of an index policy's `outlook`.
_AHEAD = 64  # Rounds. A longer outlook is renewed less often, but its ceilings rule out fewer arms.
_EARLY = 500  # Rounds in which the lead changes too often for ceilings to pay.
_MARGIN = 1e-6  # In log t, for an index that is found only to some precision.


class Arm(NamedTuple):
    """What an index may depend on, besides t. The arm has been played."""

    mean: float
    variance: float  # Divided by n. It is 0 unless the rule asks for it.
    n: float
    width: float  # 1 / sqrt(n)


@jit
class IndexPolicy(NamedTuple):
    """Plays the first arm with the largest `rule.arm_index(arm, log t)`.

    An index must not fall as t grows. So for the next few rounds, its value at their start is a floor under
    it, and its value at their end a ceiling. Mostly the last arm's floor is above every other ceiling, and
    nothing else need be computed. If not, the ceilings still rule out most arms.
    """

    rule: Any
    tally: Tally
    with_variance: bool  # Only on request, since it slows a cheap index.
    squares: Floats  # Each arm's sum of squared deviations from its mean.
    outlook: Floats  # t; the t at which it ends; log t at its start and end; the other arms' highest ceiling.
    ceilings: Floats  # Of the arms other than the chosen one.
    table: Floats
    chosen: Ints

    def index_of(self, arm: int, log_t: float) -> Any:
        tally, n = self.tally, self.tally.counts[arm]
        if n == 0:
            return math.inf
        return self.rule.arm_index(Arm(tally.means[arm], self.squares[arm] / n, n, tally.widths[arm]), log_t)

    def bounds(self, context: None) -> Floats:
        fill_table(self)
        return self.table

    def select(self, context: None) -> Ints:
        outlook = self.outlook
        if outlook[NOW] >= outlook[UNTIL] or self.index_of(self.chosen[0], outlook[FLOOR]) <= outlook[RIVAL]:
            choose_anew(self)
        return self.chosen

    def update(self, context: None, arms: Ints, rewards: Floats) -> None:
        arm, n = arms[0], self.tally.counts[arms[0]]
        if self.with_variance:  # Welford's update.
            self.squares[arm] += (rewards[0] - self.tally.means[arm]) ** 2 * n / (n + 1)
        self.tally.observe(arm, rewards[0])
        self.outlook[NOW] += 1
        if arm != self.chosen[0]:
            self.outlook[UNTIL] = 0  # That arm's ceiling is void.


@jit
def choose_anew(policy: IndexPolicy) -> None:
    outlook, ceilings, last = policy.outlook, policy.ceilings, policy.chosen[0]
    t, indices = outlook[NOW], policy.table[UPPER]
    log_t = math.log(max(t, 1.0))
    if t < _EARLY:
        for arm in range(len(indices)):
            indices[arm] = policy.index_of(arm, log_t)
        policy.chosen[0] = argmax(indices)
        return
    if t >= outlook[UNTIL]:
        renew_outlook(policy, t, log_t)
    best, largest = last, policy.index_of(last, log_t)
    ceilings[last] = -math.inf
    for arm in range(len(ceilings)):
        if ceilings[arm] >= largest:
            index = policy.index_of(arm, log_t)
            if index > largest or (index == largest and arm < best):
                best, largest = arm, index
    if best != last:
        ceilings[last], ceilings[best] = policy.index_of(last, outlook[CEILING]), -math.inf
    rival = -math.inf
    for arm in range(len(ceilings)):
        rival = ceilings[arm] if ceilings[arm] > rival else rival
    policy.chosen[0], outlook[RIVAL] = best, rival


@jit
def renew_outlook(policy: IndexPolicy, t: float, log_t: float) -> None:
    outlook = policy.outlook
    outlook[UNTIL] = t + min(t / 8, max(_AHEAD, len(policy.ceilings)))
    outlook[FLOOR], outlook[CEILING] = log_t - _MARGIN, math.log(outlook[UNTIL]) + _MARGIN
    for arm in range(len(policy.ceilings)):
        policy.ceilings[arm] = policy.index_of(arm, outlook[CEILING])


@jit
def fill_table(policy: IndexPolicy) -> None:
    """Each index, and its mirror image about the mean."""
    for arm in range(len(policy.squares)):
        index = policy.index_of(arm, math.log(max(policy.outlook[NOW], 1.0)))
        policy.table[UPPER, arm], policy.table[LOWER, arm] = index, 2 * policy.tally.means[arm] - index


@jit
class RandomisedPolicy(NamedTuple):
    """Plays `rule.draw_arm(tally, stream)`. An unseen arm has a mean of 0."""

    rule: Any
    tally: Tally
    stream: Stream
    chosen: Ints

    def select(self, context: None) -> Ints:
        self.chosen[0] = self.rule.draw_arm(self.tally, self.stream)
        return self.chosen

    def update(self, context: None, arms: Ints, rewards: Floats) -> None:
        self.tally.observe(arms[0], rewards[0])


def index_policy(
    rule: Any, spec: Spec, rewards: Rewards = "real", exposes: int = 1, with_variance: bool = False
) -> Online:
    """`exposes` is 2 if the index is the upper end of an interval about the mean."""
    tally, squares, ceilings = new_tally(spec.arms, unseen_mean=0.0), np.zeros(spec.arms), np.zeros(spec.arms)
    outlook, table, chosen = np.zeros(5), np.zeros((2, spec.arms)), np.zeros(1, np.int64)
    kernel = IndexPolicy(rule, tally, with_variance, squares, outlook, ceilings, table, chosen)
    return Online(kernel, spec, one_arm_interface(spec), exposes, rewards)


def randomised_policy(rule: Any, spec: Spec, rng: np.random.Generator, rewards: Rewards = "real") -> Online:
    tally = new_tally(spec.arms, unseen_mean=0.0)
    kernel = RandomisedPolicy(rule, tally, new_stream(rng), np.zeros(1, np.int64))
    return Online(kernel, spec, one_arm_interface(spec), rewards=rewards)


def one_arm_interface(spec: Spec) -> Interface:
    if (k := vars(spec).get("k")) and k > 1:
        raise InputError(f"this algorithm plays one arm, but the problem has k = {k}: use cucb")
    return bandit_interface(spec.arms, k)
