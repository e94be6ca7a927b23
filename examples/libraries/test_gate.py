"""Gate a library's UCB1 in pytest: pytest examples/libraries/test_gate.py"""

from river import bandit

import verify


class Learner:
    def __init__(self, spec, rng):
        self.arms = list(range(spec.arms))
        self.policy = bandit.UCB(delta=1, seed=int(rng.integers(2**32)))

    def select(self, context):
        return self.policy.pull(self.arms)

    def update(self, context, arm, reward):
        self.policy.update(arm, reward)


def test_it_is_ucb1():
    verify.check(Learner, "ucb1").require()
