"""Expected SARSA."""

from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.tabular import QTable, largest, new_table
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, total
from hcb.problems.discounted_environment import NEXT_STATE, discounted_interface
from hcb.protocol.online import Online
from hcb.protocol.spec import Spec


def expected_sarsa(
    spec: Spec,
    rng: np.random.Generator,
    *,
    epsilon: float = 0.1,
    step_size: float = 0.1,
    initial: float = 0.0,
) -> Online:
    """Expected SARSA, for discounted MDPs. After each step from s to s',

        Q(s, a) += step_size (r + discount E Q(s', a') - Q(s, a))

    where a' follows its own policy. On termination the target is r alone, and on truncation it is not.
    It plays any action with probability `epsilon`, and otherwise a greedy one, with ties broken at random.
    Q starts at `initial`, and `q_values()` gives it. `epsilon` and `step_size` are in [0, 1].
    Source: Sutton and Barto, "Reinforcement Learning: An Introduction", chapter 6.
    """
    table = new_table(spec, rng, epsilon, step_size, initial)
    return Online(ExpectedSarsa(table), spec, discounted_interface(spec))


@jit
class ExpectedSarsa(NamedTuple):
    table: QTable

    def select(self, state: int) -> int:
        return self.table.draw_action(state)

    def update(self, state: int, action: int, step: Floats) -> None:
        following, epsilon = self.table.q[int(step[NEXT_STATE])], self.table.epsilon
        expected = (1 - epsilon) * largest(following) + epsilon * total(following) / len(following)
        self.table.learn(state, action, step, expected)

    def q_values(self) -> Floats:
        return self.table.q.copy()
