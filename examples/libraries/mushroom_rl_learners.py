"""MushroomRL's agents: hcb check examples/libraries/mushroom_rl_learners.py:q_learning --as q-learning"""

import numpy as np
from mushroom_rl.algorithms.value import SARSA, ExpectedSARSA, QLearning
from mushroom_rl.core import MDPInfo
from mushroom_rl.policy import EpsGreedy
from mushroom_rl.utils.parameters import Parameter
from mushroom_rl.utils.spaces import Discrete


class Mushroom:
    """It makes the calls that the library's own `Core` makes."""

    def __init__(self, spec, rng, kind):
        np.random.seed(rng.integers(2**32))  # noqa: NPY002 (it draws from NumPy's global generator)
        info = MDPInfo(Discrete(spec.states), Discrete(spec.actions), spec.discount, horizon=np.inf)
        self.agent = kind(info, EpsGreedy(Parameter(spec.epsilon)), Parameter(spec.step_size))
        self.agent.Q.table[:] = spec.initial

    def select(self, state):
        return self.agent.draw_action(np.array([state]))[0]

    def update(self, state, action, feedback):
        next_state, reward, terminated, truncated = feedback
        last = terminated or truncated
        self.agent.fit(
            [(np.array([state]), np.array([action]), reward, np.array([next_state]), terminated, last)]
        )
        if last:
            self.agent.episode_start()
            self.agent.next_action = None

    def q_values(self):
        return self.agent.Q.table


def q_learning(spec, rng):
    return Mushroom(spec, rng, QLearning)


def sarsa(spec, rng):
    return Mushroom(spec, rng, SARSA)


def expected_sarsa(spec, rng):
    return Mushroom(spec, rng, ExpectedSARSA)
