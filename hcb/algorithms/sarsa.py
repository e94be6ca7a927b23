"""SARSA."""

from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.tabular import QTable, new_table
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints
from hcb.problems.discounted_environment import NEXT_STATE, TERMINATED, TRUNCATED, discounted_interface
from hcb.protocol.online import Online
from hcb.protocol.spec import Spec


def sarsa(
    spec: Spec,
    rng: np.random.Generator,
    *,
    epsilon: float = 0.1,
    step_size: float = 0.1,
    initial: float = 0.0,
) -> Online:
    """SARSA, for discounted MDPs. After each step from s to s', it draws its next action a', and then

        Q(s, a) += step_size (r + discount Q(s', a') - Q(s, a))

    On termination the target is r alone. On truncation it draws an a' that it does not play.
    It plays any action with probability `epsilon`, and otherwise a greedy one, with ties broken at random.
    Q starts at `initial`, and `q_values()` gives it. `epsilon` and `step_size` are in [0, 1].
    Source: Sutton and Barto, "Reinforcement Learning: An Introduction", chapter 6.
    """
    table = new_table(spec, rng, epsilon, step_size, initial)
    return Online(Sarsa(table, np.full(2, -1)), spec, discounted_interface(spec))


@jit
class Sarsa(NamedTuple):
    table: QTable
    planned: Ints  # s' and a'. Between episodes, s' is -1.

    def select(self, state: int) -> int:
        return int(self.planned[1]) if state == self.planned[0] else self.table.draw_action(state)

    def update(self, state: int, action: int, step: Floats) -> None:
        next_state = int(step[NEXT_STATE])
        next_action = self.table.draw_action(next_state)
        self.table.learn(state, action, step, self.table.q[next_state, next_action])
        self.planned[0] = -1 if step[TERMINATED] or step[TRUNCATED] else next_state
        self.planned[1] = next_action

    def q_values(self) -> Floats:
        return self.table.q.copy()
