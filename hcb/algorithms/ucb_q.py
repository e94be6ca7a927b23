"""Q-learning with a Hoeffding bonus."""

import math
from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.planning import union_log
from hcb.errors import InputError
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints, argmax
from hcb.problems.episodic_environment import episodic_interface
from hcb.protocol.inputs import real, reals
from hcb.protocol.online import UPPER, Online
from hcb.protocol.spec import Spec


def ucb_q(spec: Spec, rng: np.random.Generator, *, c: float = 1.0) -> Online:
    """UCB-Q, for episodic MDPs. It plays greedily on Q, which starts at H. At an entry's n-th visit,

        Q += (H + 1) / (H + n) (r + V + c sqrt(H^3 L / n) - Q),    L = log(SAHT / delta)

    V is min(H, the next step's largest Q), or 0 after the last step, and `upper_bounds` gives it.
    Steps update from first to last, and Q is not clipped. T counts episodes.
    `c`, at least 0, scales the bonus, and `delta` is a setting.
    Source: Jin, Allen-Zhu, Bubeck and Jordan, "Is Q-learning Provably Efficient?", Algorithm 1.
    """
    steps, states, _ = shape = spec.steps, spec.states, spec.actions
    rewards = reals("rewards", spec.rewards, 3, low=0, high=1).copy()
    if rewards.shape != shape:
        raise InputError(f"rewards has shape {rewards.shape}, not (steps, states, actions) = {shape}")
    bonus = real("c", c, 0) * math.sqrt(steps**3 * union_log(spec, events=1))
    q, values = np.full(shape, float(steps)), np.zeros((1, steps + 1, states))
    values[UPPER, :-1] = steps
    kernel = UcbQ(rewards, bonus, np.zeros(shape), q, values, np.zeros((steps, states), np.int64))
    return Online(kernel, spec, episodic_interface(spec), exposes=1)


@jit
class UcbQ(NamedTuple):
    rewards: Floats
    bonus: float  # c sqrt(H^3 L)
    counts: Floats
    q: Floats
    values: Floats
    policy: Ints

    def select(self, start: int) -> Ints:
        return self.policy

    def bounds(self, start: int) -> Floats:
        return self.values[:, :-1]

    def update(self, start: int, policy: Ints, visited: Ints) -> None:
        steps, q = len(policy), self.q
        for h in range(steps):
            s, a = visited[h], policy[h, visited[h]]
            self.counts[h, s, a] += 1
            n = self.counts[h, s, a]
            onward = self.values[UPPER, h + 1, visited[h + 1]]
            target = self.rewards[h, s, a] + onward + self.bonus / math.sqrt(n)
            q[h, s, a] += (steps + 1) / (steps + n) * (target - q[h, s, a])
            self.policy[h, s] = argmax(q[h, s])
            self.values[UPPER, h, s] = min(steps, q[h, s, self.policy[h, s]])
