"""table-rl's learners: hcb check examples/libraries/table_rl_learners.py:q_learning --as q-learning"""

import numpy as np
from table_rl import explorers, learners, step_size_schedulers


class TableRl:
    def __init__(self, spec, rng, kind):
        np.random.seed(rng.integers(2**32))  # noqa: NPY002 (it draws from NumPy's global generator)
        schedule = step_size_schedulers.ConstantStepSize(spec.step_size)
        explorer = explorers.ConstantEpsilonGreedy(spec.epsilon, spec.actions)
        self.agent = kind(spec.states, spec.actions, schedule, explorer, spec.discount, spec.initial)

    def select(self, state):
        return self.agent.act(state, train=True)

    def update(self, state, action, feedback):
        self.agent.observe(*feedback, training_mode=True)

    def q_values(self):
        return self.agent.q


def q_learning(spec, rng):
    return TableRl(spec, rng, learners.QLearning)


def sarsa(spec, rng):
    return TableRl(spec, rng, learners.SARSA)


def expected_sarsa(spec, rng):
    return TableRl(spec, rng, learners.ExpectedSarsa)
