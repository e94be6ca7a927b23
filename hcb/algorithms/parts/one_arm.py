"""The two ways to play one arm a round: by the largest index, or by a random draw."""

import math
from typing import Any, NamedTuple

import numpy as np

from hcb.algorithms.parts.estimates import Tally, new_tally
from hcb.errors import InputError
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints
from hcb.maths.stream import Stream, new_stream
from hcb.problems.bandit import bandit_interface
from hcb.protocol.interface import Interface, Rewards
from hcb.protocol.online import UPPER, Online
from hcb.protocol.spec import Spec


@jit
class IndexPolicy(NamedTuple):
    """Plays the first arm with the largest `rule.arm_index(mean, variance, count, log t)`.

    An index must not fall as t grows. So its value a little later is a ceiling on it until then, and most
    arms can be passed over on that alone.
    """

    rule: Any
    tally: Tally
    squares: Floats  # Each arm's sum of squared deviations from its mean.
    seen: Floats  # t
    ceilings: Floats  # Infinite where none is known.
    later: Floats  # The log t up to which they hold.
    table: Floats
    chosen: Ints

    def index_of(self, arm: int, log_t: float) -> Any:
        n = self.tally.counts[arm]
        return self.rule.arm_index(self.tally.means[arm], self.squares[arm] / n, n, log_t) if n else math.inf

    def bounds(self, context: None) -> Floats:
        for arm in range(len(self.squares)):
            self.table[UPPER, arm] = self.index_of(arm, math.log(max(self.seen[0], 1.0)))
        return self.table

    def select(self, context: None) -> Ints:
        log_t, last = math.log(max(self.seen[0], 1.0)), self.chosen[0]
        if log_t > self.later[0] - 1e-6:  # The margin is for rounding.
            self.later[0] = log_t + 0.02
            self.ceilings.fill(math.inf)
        largest = self.index_of(last, log_t)
        for arm in range(len(self.ceilings)):
            if arm != last and self.ceilings[arm] >= largest:
                index, self.ceilings[arm] = self.index_of(arm, log_t), self.index_of(arm, self.later[0])
                if index > largest or (index == largest and arm < self.chosen[0]):
                    self.chosen[0], largest = arm, index
        return self.chosen

    def update(self, context: None, arms: Ints, rewards: Floats) -> None:
        arm, n = arms[0], self.tally.counts[arms[0]]
        self.squares[arm] += (rewards[0] - self.tally.means[arm]) ** 2 * n / (n + 1)  # Welford's update.
        self.tally.observe(arm, rewards[0])
        self.seen[0] += 1
        self.ceilings[arm] = math.inf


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


def index_policy(rule: Any, spec: Spec, rewards: Rewards = "real") -> Online:
    kernel = IndexPolicy(
        rule,
        new_tally(spec.arms, unseen_mean=0.0),
        squares=np.zeros(spec.arms),
        seen=np.zeros(1),
        ceilings=np.zeros(spec.arms),
        later=np.zeros(1),
        table=np.zeros((1, spec.arms)),
        chosen=np.zeros(1, np.int64),
    )
    return Online(kernel, spec, one_arm_interface(spec), exposes=1, rewards=rewards)


def randomised_policy(rule: Any, spec: Spec, rng: np.random.Generator, rewards: Rewards = "real") -> Online:
    tally = new_tally(spec.arms, unseen_mean=0.0)
    kernel = RandomisedPolicy(rule, tally, new_stream(rng), np.zeros(1, np.int64))
    return Online(kernel, spec, one_arm_interface(spec), rewards=rewards)


def one_arm(spec: Spec) -> Spec:
    if vars(spec).get("k", 1) > 1:
        raise InputError(f"this algorithm plays one arm, but the problem has k = {spec.k}: use cucb")
    return spec


def one_arm_interface(spec: Spec) -> Interface:
    return bandit_interface(one_arm(spec).arms, vars(spec).get("k", None))
