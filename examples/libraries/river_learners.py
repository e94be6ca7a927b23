"""river's UCB as a learner: hcb check examples/libraries/river_learners.py:ucb1 --as ucb1"""

from river import bandit, proba


class RiverUcb:
    def __init__(self, spec, rng, **options):
        self.arms = list(range(spec.arms))
        self.policy = bandit.UCB(delta=1, seed=int(rng.integers(2**32)), **options)

    def select(self, context):
        return self.policy.pull(self.arms)

    def update(self, context, arm, reward):
        self.policy.update(arm, reward)


def ucb1(spec, rng):
    return RiverUcb(spec, rng)


def ucb1_gaussian(spec, rng):
    return RiverUcb(spec, rng, reward_obj=proba.Gaussian())
