"""What Q-learning and its kin share: a table of action values, and epsilon-greedy play on it."""

from typing import NamedTuple

import numpy as np

from hcb.errors import InputError
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats
from hcb.maths.stream import Stream, below, new_stream, uniform
from hcb.problems.discounted_environment import REWARD, TERMINATED
from hcb.protocol.inputs import MAX_ENTRIES, real
from hcb.protocol.spec import Spec


@jit
class QTable(NamedTuple):
    q: Floats  # (states, actions)
    epsilon: float
    step_size: float
    discount: float
    stream: Stream

    def draw_action(self, state: int) -> int:
        if uniform(self.stream) < self.epsilon:
            return below(self.stream, self.q.shape[1])
        return any_greedy(self.q[state], self.stream)

    def learn(self, state: int, action: int, step: Floats, onward: float) -> None:
        """Move Q toward r + discount x `onward`, or toward r alone on termination. Truncation is neither."""
        target = step[REWARD] if step[TERMINATED] else step[REWARD] + self.discount * onward
        self.q[state, action] += self.step_size * (target - self.q[state, action])


def new_table(
    spec: Spec, rng: np.random.Generator, epsilon: float, step_size: float, initial: float
) -> QTable:
    if (size := spec.states * spec.actions) > MAX_ENTRIES:
        raise InputError(f"states x actions is {size:,}; the limit is {MAX_ENTRIES:,}")
    q = np.full((spec.states, spec.actions), real("initial", initial))
    rates = real("epsilon", epsilon, 0, 1), real("step_size", step_size, 0, 1)
    return QTable(q, *rates, real("discount", spec.discount, 0, 1), new_stream(rng))


@jit
def largest(values: Floats) -> float:
    best: float = values[0]
    for action in range(1, len(values)):
        best = max(best, values[action])
    return best


@jit
def any_greedy(values: Floats, stream: Stream) -> int:
    """One of the actions with the largest value, each as likely."""
    best, ties = largest(values), 0
    for action in range(len(values)):
        ties += values[action] == best
    passed = below(stream, ties) if ties > 1 else 0
    for action in range(len(values)):
        passed -= values[action] == best
        if passed < 0:
            return action
    return 0
