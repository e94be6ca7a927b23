"""UCBVI: value iteration with a Hoeffding bonus."""

from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.estimates import Transitions, new_transitions
from hcb.algorithms.parts.planning import known_rewards, union_log
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints, argmax
from hcb.problems.episodic_environment import episodic_interface
from hcb.protocol.inputs import real
from hcb.protocol.online import UPPER, Online
from hcb.protocol.spec import Spec


def ucbvi(spec: Spec, rng: np.random.Generator, *, c: float = 1.0) -> Online:
    """UCBVI, for episodic MDPs. After each of the T episodes it plans anew, and it plays greedily on

        Q = min(its last value, H, r + p.U + 7 c H L / sqrt(N)),    L = log(5 SAHT / delta)

    U is the next step's largest Q. N counts the visits to a step, state and action, and p is its empirical
    distribution. An unseen pair has Q = H. `c`, at least 0, scales the bonus, and `delta` is a setting.
    Source: Azar, Osband and Munos, "Minimax Regret Bounds for Reinforcement Learning", with a count per step.
    """
    rewards, (steps, states) = known_rewards(spec), (spec.steps, spec.states)
    bonus = 7 * real("c", c, 0) * steps * union_log(spec, events=5)
    q, values = np.full(rewards.shape, float(steps)), np.zeros((1, steps + 1, states))
    values[UPPER, :-1] = steps
    seen, policy = new_transitions(rewards.size, states), np.zeros((steps, states), np.int64)
    return Online(Ucbvi(rewards, bonus, seen, q, values, policy), spec, episodic_interface(spec), exposes=1)


@jit
class Ucbvi(NamedTuple):
    rewards: Floats
    bonus: float  # 7 c H L
    seen: Transitions
    q: Floats  # It starts at H and only falls.
    values: Floats
    policy: Ints

    def select(self, start: int) -> Ints:
        return self.policy

    def bounds(self, start: int) -> Floats:
        return self.values[:, :-1]

    def update(self, start: int, policy: Ints, visited: Ints) -> None:
        _, states, actions = self.q.shape
        for h in range(len(policy)):
            self.seen.observe((h * states + visited[h]) * actions + policy[h, visited[h]], visited[h + 1])
        value_iteration(self)


@jit
def value_iteration(learner: Ucbvi) -> None:
    rewards, bonus, seen, q, values, policy = learner
    steps, states, actions = q.shape
    for h in range(steps - 1, -1, -1):
        for s in range(states):
            for a in range(actions):
                arm = (h * states + s) * actions + a
                if seen.counts[arm] > 0:
                    ahead = empirical_mean(seen, arm, values[UPPER, h + 1])
                    q[h, s, a] = min(q[h, s, a], rewards[h, s, a] + ahead + bonus * seen.widths[arm])
            policy[h, s] = argmax(q[h, s])
            values[UPPER, h, s] = q[h, s, policy[h, s]]


@jit
def empirical_mean(seen: Transitions, arm: int, upper: Floats) -> float:
    """p.U"""
    total = 0.0
    for j in range(seen.sizes[arm]):
        total += seen.times[j, arm] * upper[seen.states[j, arm]]
    return float(total / seen.counts[arm])
